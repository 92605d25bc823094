"""`Matcher`: a mapping, a correction and their tuning, as a scikit-learn estimator."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import as_count, as_float, as_matrix, is_flat, require_finite
from hubless.errors import InputError, unknown, warn
from hubless.index import recent
from hubless.index.labels import MappedLabels
from hubless.linking.one_to_one import assign
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.matching.embedding import Embedding, embed
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import REFERENCE_SIZE, Model
from hubless.matching.spelling import fit_with_spelling
from hubless.matching.storage import load_model, save_models
from hubless.search.blocks import gather
from hubless.search.corrections.registry import entry_of
from hubless.search.ranks import RankingTask, accuracy

Keys = Sequence[str] | None


class Matcher(TransformerMixin, BaseEstimator):
    """Rank labels for queries without hubs: across two vector spaces, or within one.

    Parameters
    ----------
    method : str
        `mapping` or `mapping+correction`, such as "ridge-yx" or "procrustes+csls". "auto" picks
        both by validation inside the training pairs.
    correction_settings : dict or None
        Settings of the correction that `method` names, such as {"k": 20}.
    reference_size : int
        The most source vectors that are kept to stand for all queries in a correction.
    random_state : int, RandomState or None
        Seeds the validation folds, and the search for pairs.
    same_space : bool
        One model made both the queries and the labels, so pairs are optional.
    spelling : bool
        Add the likeness of the keys' spelling to the score, if it helps on held-out pairs. `fit`
        then needs `source_keys` and `target_keys`, and the other methods `query_keys` and
        `label_keys`: a string for each row.

    Attributes
    ----------
    method_ : str
        What was fitted; after "auto", what it chose.
    settings_ : dict
        The mapping's settings, as tuned.
    selection_ : list of dict
        After "auto": each method's `outcome`, its validation `map` over the `folds` that it ran,
        and its `lead` over the winner on those.
    aligned_ : bool
        False, with a warning, if a fit to two spaces with no pairs found nothing. Its answers are
        then a guess.
    n_features_in_ : int
        The dimensions of the source space.

    Bad input raises `hubless.InputError`, a `ValueError`.
    """

    def __init__(
        self,
        method: str = AUTO,
        *,
        correction_settings: dict[str, float] | None = None,
        reference_size: int = REFERENCE_SIZE,
        random_state: int | np.random.RandomState | None = 0,
        same_space: bool = False,
        spelling: bool = False,
    ) -> None:
        self.method = method
        self.correction_settings = correction_settings
        self.reference_size = reference_size
        self.random_state = random_state
        self.same_space = same_space
        self.spelling = spelling

    def fit(
        self,
        X: ArrayLike | None = None,
        Y: ArrayLike | None = None,
        source_vocabulary: ArrayLike | None = None,
        target_vocabulary: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
        source_keys: Sequence[str] | None = None,
        target_keys: Sequence[str] | None = None,
    ) -> Self:
        """Row i of `X` goes with row i of `Y` (or `y`); equal rows are one query, or one label.

        The two vocabularies are the whole spaces, most frequent first and without answers. They
        serve whitening, self-learning and the corrections, and default to the pairs' own vectors.
        In one space they are enough: a sample of queries, and the labels.

        With two spaces and no pairs, pairs are sought by the keys that the vocabularies share, if
        their keys are given, and then by structure alone. See `aligned_`.
        """
        method = Method.parse(self.method)
        settings = _checked_settings(method.correction, self.correction_settings or {})
        reference_size = as_count(self.reference_size, "reference_size")
        for name in ("same_space", "spelling"):
            if not isinstance(flag := getattr(self, name), bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {flag!r}.")
        seed = seed_of(self.random_state)
        training = _checked_training(X, _either(Y, y), source_vocabulary, target_vocabulary)
        training = replace(
            training,
            seed=seed % 2**32,
            same_space=bool(self.same_space),
            source_keys=_checked_keys(source_keys, training.source_vocabulary, "source"),
            target_keys=_checked_keys(target_keys, training.target_vocabulary, "target"),
        )
        model = (fit_with_spelling if self.spelling else fit_model)(
            method, training, reference_size
        )
        parameters = self.get_params() | {
            "random_state": seed,
            "correction_settings": settings,
            "same_space": bool(self.same_space),
            "spelling": bool(self.spelling),
        }
        return self._adopt(
            replace(
                model,
                correction_settings=model.correction_settings | settings,
                notes=model.notes | {"parameters": parameters | {"reference_size": reference_size}},
            )
        )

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
        """The rows of the k best labels for each query, and their scores, best and highest first.

        `labels` may be memory-mapped. They are indexed for the next call, which still reads them
        once to see that they are the same: `hubless.Index` spares that.
        """
        asked = self._checked(queries, 0, query_keys)
        ranked = self.model_.keyed(labels, label_keys, 1, "labels")
        return recent.top_k(self.model_, asked, ranked, as_count(k, "k"))

    def assign(
        self,
        queries: ArrayLike,
        labels: ArrayLike,
        min_confidence: float = 0.5,
        *,
        query_keys: Keys = None,
        label_keys: Keys = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each query the row of a label that no other gets, and a confidence from 0 to 1.

        The row is -1 where the confidence is below `min_confidence`; at 0, all that can be are
        paired. Unlike `top_k`'s, an answer depends on what else is asked.
        """
        asked, offered = self._checked(queries, 0, query_keys), self._checked(labels, 1, label_keys)
        return assign(self.model_, asked, offered, min_confidence)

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
        x, y = _checked_pairs(self._features(X, query_keys), _either(Y, y))
        y = self._checked(y, 1, label_keys)
        query_ids, label_ids = row_ids(x), row_ids(y)
        answers = RankingTask.of(query_ids, label_ids).answers
        labels = MappedLabels.lazy(self.model_, y[first_rows(label_ids)])
        asked = self.model_.map_queries(x[first_rows(query_ids)])
        scored = labels.rank(self.model_, asked, 0, answers)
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
        """Vectors for an index such as faiss, and a function that maps queries to search it.

        By cosine, inner product or Euclidean distance they rank as `top_k` does, correction
        included; by inner product, so do the labels of several calls together. They have three
        dimensions more than the shared space, or `width`: for product quantisation, take one that
        adds a whole sub-vector or more, such as 400 for 384. Raises `InputError` for a correction
        that cannot be folded into vectors.
        """
        indexed = self._checked(labels, 1, label_keys)
        if not len(indexed):
            raise InputError("labels has no rows, so there is nothing to index.")
        return embed(self.model_, indexed, width)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one Parquet file, whole or not at all."""
        check_is_fitted(self)
        save_models(path, [self.model_])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model of `save`, `hubless fit` or the workflow. Nothing is unpickled."""
        model = load_model(path)
        asked = {"method": model.notes["asked"], "random_state": model.notes["seed"]}
        asked["same_space"] = model.notes.get("same_space", False)
        asked["spelling"] = "spelling" in model.notes
        parameters = model.notes.get("parameters", asked)
        settings = parameters.get("correction_settings") or None
        return cls(**parameters | {"correction_settings": settings})._adopt(model)

    @property
    def aligned_(self) -> bool:
        check_is_fitted(self)
        return self.model_.notes.get("aligned", True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = not self.same_space
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.method_ = str(model.method)
        self.settings_ = dict(model.mapping.settings)
        self.selection_: list[dict[str, Any]] = model.notes.get("selection", [])
        self.n_features_in_ = model.dimensions[0]
        return self

    def _features(self, X: ArrayLike, keys: Keys) -> np.ndarray:
        """Queries, with a wrong width told in the words that scikit-learn's tools expect."""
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
        return require_finite(self.model_.keyed(vectors, keys, side, name), name)


def seed_of(state: int | np.random.RandomState | None) -> int:
    """A number as it is, and else one drawn from the state."""
    return int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))


def _either(Y: ArrayLike | None, y: ArrayLike | None) -> ArrayLike | None:
    if Y is not None and y is not None:
        raise InputError("Y and y are two names for one argument. Give only one.")
    return y if Y is None else Y


def _checked_training(
    X: ArrayLike | None, Y: ArrayLike | None, sources: ArrayLike | None, targets: ArrayLike | None
) -> Training:
    if Y is None and targets is not None and (X is None or sources is None):
        labels = _checked_vocabulary(targets, "target_vocabulary")
        given, name = (sources, "source_vocabulary") if X is None else (X, "X")
        sample = labels if given is None else _checked_vocabulary(given, name)
        return Training.unpaired(sample, labels)
    x, y = (as_float(side) for side in _checked_pairs(X, Y))
    if sources is not None:
        sources = _checked_vocabulary(sources, "source_vocabulary", x.shape[1])
    if targets is not None:
        targets = _checked_vocabulary(targets, "target_vocabulary", y.shape[1])
    return Training.of(x, y, sources, targets)


def _checked_pairs(X: ArrayLike | None, Y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    if X is None or Y is None:
        lack = "pairs or labels" if X is None else "y to be passed, but the target y is None"
        raise InputError(
            f"Matcher requires {lack}. Give pairs as X and Y or, to fit without, "
            "source_vocabulary (a sample of queries) and target_vocabulary (the labels)."
        )
    if is_flat(Y):
        warn(
            "Y has one number a pair, and is taken as labels of one dimension. "
            "For classes, give each example's class as a vector, not as a number."
        )
        Y = np.asarray(Y)[:, None]
    x, y = require_finite(as_matrix(X, "X"), "X"), require_finite(as_matrix(Y, "Y"), "Y")
    if len(x) != len(y) or not len(x):
        raise InputError(
            f"X has {len(x)} rows and Y has {len(y)}. Give one of each for every pair."
        )
    return x, y


def _checked_vocabulary(vectors: ArrayLike, name: str, width: int | None = None) -> np.ndarray:
    vocabulary = require_finite(as_matrix(vectors, name, width), name)
    if len(vocabulary) < 2:
        raise InputError(f"{name} has {len(vocabulary)} rows. Give the whole space, or None.")
    return vocabulary


def _checked_keys(
    keys: Sequence[str] | None, vocabulary: np.ndarray | None, side: str
) -> list[str] | None:
    if keys is None:
        return None
    rows = 0 if vocabulary is None else len(vocabulary)
    if isinstance(keys, str) or len(keys) != rows:
        raise InputError(
            f"{side}_keys must be a list with one key for each of the {rows:,} rows of "
            f"{side}_vocabulary."
        )
    return list(map(str, keys))


def _checked_settings(correction: str | None, given: dict[str, float]) -> dict[str, float]:
    defaults = entry_of(correction).settings
    for name, value in given.items():
        if not defaults:
            raise InputError("correction_settings needs a method with a correction that has some.")
        if name not in defaults:
            raise InputError(unknown(f"setting of {correction}", name, defaults))
        if isinstance(defaults[name], int):
            as_count(value, name)
        elif not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}.")
    return {name: type(defaults[name])(value) for name, value in given.items()}
