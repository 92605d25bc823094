"""`Matcher`: a mapping, a correction and their tuning, as a scikit-learn estimator."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import as_count, as_matrix, as_seed, refuse_zero_rows, require_finite
from hubless.errors import InputError, unknown, warn
from hubless.formats.streams import StrPath
from hubless.index import recent
from hubless.index.labels import MappedLabels
from hubless.linking.one_to_one import assign
from hubless.mappings.registry import Grids, checked_grids
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.matching.embedding import Embedding, embed
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model
from hubless.matching.pairs import Keys, as_training, checked_pairs
from hubless.matching.plugins import by_name
from hubless.matching.reference import REFERENCE_SIZE
from hubless.matching.spelling import fit_with_spelling
from hubless.matching.storage import load_model, save_models
from hubless.plugin import Plugin
from hubless.search.blocks import gather
from hubless.search.corrections.registry import entry_of
from hubless.search.ranks import RankingTask, accuracy

PLUGIN = "plugin"  # the name of an object that is given as the method


class Matcher(TransformerMixin, BaseEstimator):
    """Rank labels for queries without hubs, across two vector spaces or within one.

    It is a scikit-learn transformer on arrays. For files and keys, see `fit` and `match`.

    Parameters
    ----------
    method : str or plugin
        `mapping` or `mapping+correction`, such as "ridge-yx" or "procrustes+csls". "auto" chooses
        both by cross-validation inside the training pairs. A mapping of your own, or a scikit-learn
        regressor, may stand here itself.
    correction_settings : dict or None
        Settings of the correction that `method` names, such as {"k": 20}.
    reference_size : int
        The most source vectors that a correction keeps as its sample of queries.
    random_state : int, RandomState or None
        Seeds the validation folds, and the search for pairs.
    same_space : bool
        One model made both the queries and the labels, so pairs are optional.
    spelling : bool
        Add the similarity of the keys' spelling to the score, if it helps on held-out pairs. `fit`
        then needs `source_keys` and `target_keys`, and the other methods need `query_keys` and
        `label_keys`: a string for each row.
    grids : dict or None
        By mapping and setting, the values that tuning chooses among, such as
        {"ridge-yx": {"penalty": [0, 0.1, 1]}}. One value fixes the setting.
    plugins : dict or None
        Your own mappings, regressors and corrections, by the names that `method` uses. With
        {"forest": RandomForestRegressor()}, the mappings are "forest-xy" and "forest-yx".

    Attributes
    ----------
    method_ : str
        The method that was fitted. After "auto", it is the one that was chosen.
    settings_ : dict
        The mapping's settings, as tuned.
    selection_ : list of dict
        After "auto": each method's `outcome`, its validation `map` over the `folds` that it ran,
        and its `lead` over the chosen method on those folds.
    aligned_ : bool
        False only for a saved model whose fit found no alignment. It refuses to match.
    record_ : FitRecord
        All else that `hubless fit` reports, such as `pairs`, `seeder` and `spelling_gain`.

    Examples
    --------
    >>> matcher = hubless.Matcher("ridge-yx").fit(X[:800], Y[:800])
    >>> rows, scores = matcher.top_k(X[800:803], Y, k=1)
    >>> rows.ravel()
    array([800, 801, 802])
    """

    def __init__(
        self,
        method: Any = AUTO,
        *,
        correction_settings: dict[str, float] | None = None,
        reference_size: int = REFERENCE_SIZE,
        random_state: int | np.random.RandomState | None = 0,
        same_space: bool = False,
        spelling: bool = False,
        grids: Grids | None = None,
        plugins: dict[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.correction_settings = correction_settings
        self.reference_size = reference_size
        self.random_state = random_state
        self.same_space = same_space
        self.spelling = spelling
        self.grids = grids
        self.plugins = plugins

    def fit(
        self,
        X: ArrayLike | None = None,
        Y: ArrayLike | None = None,
        source_vocabulary: ArrayLike | None = None,
        target_vocabulary: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
        source_keys: Keys = None,
        target_keys: Keys = None,
    ) -> Self:
        """Tune the method by cross-validation, and fit it.

        It raises `InputError` if it finds no alignment, or held-out pairs only by chance.

        Parameters
        ----------
        X, Y : arrays of shape (pairs, dimensions), optional
            Row i of `X` goes with row i of `Y`, which may also be passed as `y`. Equal rows count
            as one query, or one label. With two spaces and no pairs, the fit searches for pairs.
        source_vocabulary, target_vocabulary : arrays, optional
            The whole spaces, most frequent first. Whitening, self-learning and the corrections
            learn from them. In one space they are enough: a sample of queries, and the labels.
        source_keys, target_keys : lists of str, optional
            The keys of the vocabularies' rows, for spelling and for the search for pairs.
        """
        vocabularies = source_vocabulary, target_vocabulary, source_keys, target_keys
        return self._fit(as_training(X, _either(Y, y), *vocabularies))

    def fit_transform(
        self,
        X: ArrayLike,
        Y: ArrayLike | None = None,
        source_vocabulary: ArrayLike | None = None,
        target_vocabulary: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
    ) -> np.ndarray:
        """`fit`, then `X` in the shared space."""
        return self.fit(X, Y, source_vocabulary, target_vocabulary, y=y).transform(X)

    def top_k(
        self,
        queries: ArrayLike,
        labels: ArrayLike,
        k: int = 10,
        *,
        query_keys: Keys = None,
        label_keys: Keys = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the `k` best labels for each query.

        `labels` may be memory-mapped. They are indexed for the next call, which still reads them
        once to see that they have not changed. An `Index` saves that time.

        Returns
        -------
        rows, scores : arrays of shape (queries, min(k, labels))
            The rows of `labels` and their scores, the best and highest first. A label of only
            zeros is never an answer, and does not count.
        """
        checked = self._checked(queries, 0, query_keys)
        ranked = self.model_.with_keys(labels, label_keys, 1, "labels")
        return recent.top_k(self.model_.require_aligned(), checked, ranked, as_count(k, "k"))

    def assign(
        self,
        queries: ArrayLike,
        labels: ArrayLike,
        min_confidence: float = 0.5,
        *,
        query_keys: Keys = None,
        label_keys: Keys = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Match one to one. Unlike in `top_k`, an answer depends on the other queries.

        Returns
        -------
        rows, confidence : arrays of shape (queries,)
            The row of a label that no other query gets, and a confidence from 0 to 1. The row is
            -1 where the confidence is below `min_confidence`. At 0, as many as possible are paired.
        """
        x, y = self._checked(queries, 0, query_keys), self._checked(labels, 1, label_keys)
        return assign(self.model_.require_aligned(), x, y, min_confidence)

    def score(
        self,
        X: ArrayLike,
        Y: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
        query_keys: Keys = None,
        label_keys: Keys = None,
    ) -> float:
        """MAP on these pairs, from 0 to 1, with the distinct rows of `Y` as the candidates."""
        x, y = checked_pairs(self._features(X, query_keys), _either(Y, y))
        y = self._checked(y, 1, label_keys)
        query_ids, label_ids = row_ids(x), row_ids(y)
        answers = RankingTask.of(query_ids, label_ids).answers
        labels = MappedLabels.lazy(self.model_, y[first_rows(label_ids)])
        queries = self.model_.map_queries(x[first_rows(query_ids)])
        scored = labels.rank(self.model_, queries, 0, answers)
        return accuracy(answers, scored.ranks)["map"] / 100

    def transform(self, X: ArrayLike, *, query_keys: Keys = None) -> np.ndarray:
        """Source vectors in the shared space, where Euclidean distance ranks before correction."""
        queries = self._features(X, query_keys)
        return self.model_.map_queries(queries)

    def transform_labels(self, Y: ArrayLike, *, label_keys: Keys = None) -> np.ndarray:
        """Target vectors in the shared space."""
        labels = self._checked(Y, 1, label_keys)
        return gather(self.model_.map_labels(labels))

    def embed(
        self, labels: ArrayLike, width: int | None = None, *, label_keys: Keys = None
    ) -> Embedding:
        """Fold the mapping and the correction into vectors for another index, such as faiss.

        Parameters
        ----------
        labels : array of shape (labels, dimensions)
        width : int, optional
            Pad the vectors to this width. The default is three more than the shared space. For
            product quantisation, add a whole sub-vector or more, as 400 does to 384.

        Returns
        -------
        labels : array
            Vectors that rank as `top_k` does, by cosine, inner product or Euclidean distance. By
            inner product, the vectors of several calls can share one index.
        queries : function
            It maps source vectors to queries for that index. Both results pickle.
        """
        indexed = self._checked(labels, 1, label_keys)
        if not len(indexed):
            raise InputError("labels has no rows, so there is nothing to index.")
        refuse_zero_rows(indexed[:, : self.model_.dimensions[1]], "labels")
        return embed(self.model_.require_aligned(), indexed, width)

    def save(self, path: StrPath) -> None:
        """Write one Parquet file, whole or not at all."""
        check_is_fitted(self)
        save_models(path, [self.model_])

    @classmethod
    def load(cls, path: StrPath, plugins: dict[str, Any] | None = None) -> Self:
        """Read a model of `save`, `hubless fit` or the workflow. Nothing is unpickled or imported.

        A model with a regressor, a step or a correction of your own needs its `plugins` again.
        """
        model = load_model(Path(path), by_name(plugins))
        if (record := model.record).calibration:
            warn(
                "this is a model of classes, and matching ignores its calibration, which favours "
                "the seen classes. Use hubless.ZeroShotClassifier."
            )
        parameters: dict[str, Any] = record.parameters or {
            "method": record.asked,
            "random_state": record.seed,
            "same_space": record.same_space,
            "spelling": record.spelling_gain is not None,
        }
        matcher = cls(**parameters, plugins=plugins)
        matcher.correction_settings = matcher.correction_settings or None
        return matcher._set_model(model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = not self.same_space
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _fit(self, training: Training, strict: bool = True) -> Self:
        is_named = isinstance(self.method, str) or not _could_be_a_plugin(self.method)
        plugins = by_name(self.plugins if is_named else {PLUGIN: self.method})
        method = Method.parse(self.method if is_named else PLUGIN, plugins)
        parameters: dict[str, Any] = {
            "method": str(method),
            "correction_settings": _checked_settings(method, self.correction_settings or {}),
            "reference_size": as_count(self.reference_size, "reference_size"),
            "random_state": as_seed(self.random_state),
        }
        for name in ("same_space", "spelling"):
            if not isinstance(flag := getattr(self, name), bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {flag!r}.")
            parameters[name] = bool(flag)
        seed, size = parameters["random_state"] % 2**32, parameters["reference_size"]
        if grids := checked_grids(self.grids or {}, plugins):
            parameters["grids"] = grids
        training = replace(training, seed=seed, same_space=bool(self.same_space), grids=grids)
        fit = fit_with_spelling if self.spelling else fit_model
        model = fit(method, training, size, strict=strict)
        settings = model.correction_settings | parameters["correction_settings"]
        model = replace(model, correction_settings=settings)
        return self._set_model(model.with_record(parameters=parameters))

    def _set_model(self, model: Model) -> Self:
        self.model_, self.record_, self.method_ = model, model.record, str(model.method)
        self.settings_ = dict(model.mapping.settings)
        self.selection_, self.aligned_ = model.record.selection, model.record.aligned
        self.n_features_in_ = model.dimensions[0]
        return self

    def _features(self, X: ArrayLike, keys: Keys) -> np.ndarray:
        """Checked queries. scikit-learn's tools expect this message for a wrong width."""
        check_is_fitted(self)
        if (width := as_matrix(X, "X").shape[1]) != self.n_features_in_:
            raise InputError(
                f"X has {width} features, but Matcher is expecting {self.n_features_in_} features "
                "as input. Check that it comes from the right space."
            )
        return self._checked(X, 0, keys)

    def _checked(self, vectors: ArrayLike, side: int, keys: Keys) -> np.ndarray:
        check_is_fitted(self)
        name = ("queries", "labels")[side]
        return require_finite(self.model_.with_keys(vectors, keys, side, name), name)


def _could_be_a_plugin(method: Any) -> bool:
    return callable(method) or hasattr(method, "predict") or hasattr(method, "grid")


def _either(Y: ArrayLike | None, y: ArrayLike | None) -> ArrayLike | None:
    if Y is not None and y is not None:
        raise InputError("Y and y are two names for one argument. Give only one.")
    return y if Y is None else Y


def _checked_settings(method: Method, given: dict[str, float]) -> dict[str, float]:
    defaults = entry_of(method.correction).settings
    for name, value in given.items():
        if not defaults:
            raise InputError("correction_settings needs a method with a correction that has some.")
        if name not in defaults:
            raise InputError(unknown(f"setting of {method.correction}", name, defaults))
        if isinstance(method.correction, Plugin):  # whose own code judges them
            return given
        if isinstance(defaults[name], int):
            as_count(value, name)
        elif not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}.")
    return {name: type(defaults[name])(value) for name, value in given.items()}
