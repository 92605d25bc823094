"""`ZeroShotClassifier`: name examples of any class that has a vector, seen in training or not."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from hubless.arrays import as_count, as_seed, validated
from hubless.classification.fitting import Labelled, fit_classes
from hubless.classification.ranking import Classified, classify
from hubless.datasets.joining import require_one_model
from hubless.encoding.queries import are_texts
from hubless.errors import InputError, require_choice, warn
from hubless.formats.examples import class_rows, one_row_per_class, warn_of_unknown_classes
from hubless.formats.inputs import Vectors, as_space, has_keys, is_frame
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import StrPath
from hubless.matching.inputs import check_spaces, origins_of, read_queries, warn_if_transductive
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model
from hubless.matching.storage import load_model, save_models

FLOATS = (np.float64, np.float32)


class Classification(NamedTuple):
    answers: pl.DataFrame
    summary: dict[str, Any]


class ZeroShotClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that can also predict classes which had no examples.

    It learns how a class's vector relates to its examples. Cross-validation then finds how far to
    lower the scores of the seen classes, which would otherwise win almost every example.
    Its `method`, `same_space` and `random_state` are as for `Matcher`, and so are the attributes
    `method_`, `settings_`, `selection_` and `record_`.

    Parameters
    ----------
    classes : dict of {name: vector}, or vectors in any form
        A vector for every class, the unseen ones too. With None, the classes are those of `y`, each
        with a one-hot vector, which makes an ordinary classifier to compare with.

    Attributes
    ----------
    classes_ : array
        The names of all classes, sorted. They are the columns of `predict_proba`.
    seen_ : array of bool
        Whether each of them had examples.

    Examples
    --------
    >>> classes = {f"class {row}": vector for row, vector in enumerate(Y[:100])}
    >>> names = [f"class {row}" for row in range(90)]  # ten classes have no example
    >>> classifier = hubless.ZeroShotClassifier(classes, "ridge-yx").fit(X[:90], names)
    >>> classifier.predict(X[[5, 95]]).tolist()
    ['class 5', 'class 95']
    """

    def __init__(
        self,
        classes: Vectors | None = None,
        method: str = AUTO,
        *,
        same_space: bool = False,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.classes = classes
        self.method = method
        self.same_space = same_space
        self.random_state = random_state

    def fit(self, X: Vectors, y: Any = None) -> Self:
        """Fit the method to the examples, and calibrate it.

        Parameters
        ----------
        X : vectors in any form
            The examples. They may carry their classes, as a folder of photos from `encode` does.
        y : list of names, optional
            The class of each example. One whose class has no vector is left out, with a warning.
        """
        method, seed = Method.parse(self.method), as_seed(self.random_state) % 2**32
        if has_keys(X) or (y is None and is_frame(X)):
            examples = as_space(X, "X", examples=True)
        else:
            examples = as_space(validated(self, X, dtype=FLOATS), "X", examples=True)
        if y is not None:
            y = _checked_names(y, len(examples.keys))
            examples = examples.replace(classes=list(map(_as_text, y.tolist())))
        if not (named := list(dict.fromkeys(filter(None, examples.classes)))):
            raise InputError("fit requires y to be passed, but the target y is None.")
        classes = Space(named, np.eye(len(named))) if self.classes is None else self._read(named)

        if self.same_space:
            require_one_model(examples, classes)
        right = class_rows(examples.classes, classes.keys)
        if (right < 0).all():
            raise InputError(
                f"{classes.name}: has none of the classes of {examples.name}, as {named[0]!r}; its "
                f"first key is {classes.keys[0]!r}. Key its vectors by class, as `hubless encode "
                "--key-column` does, or give PAIRS."
            )
        warn_of_unknown_classes(examples, classes, "are left out")
        if unnamed := sum(not name for name in examples.classes):
            counted = f"{unnamed:,} of {len(right):,} examples"
            warn(f"{examples.name}: {counted} have no class, and are left out.")
        known = Labelled(examples.matrix, right, classes.matrix).only(right >= 0)
        model = fit_classes(method, known, classes.keys, seed, bool(self.same_space))
        return self._set_model(model.with_record(origins=origins_of(examples, classes)), classes, y)

    def predict(self, X: Vectors) -> np.ndarray:
        """Return the name of each example's best class."""
        best = self._rank(self._examples(X), 1).classes[:, 0]
        return self.classes_[best]

    def predict_proba(self, X: Vectors) -> np.ndarray:
        """Return each example's probabilities, with a column for each of `classes_`."""
        examples = self._examples(X)
        if not self.record_.calibration:
            raise InputError("this model has no probabilities. Fit it to more examples of classes.")
        order, probabilities = self._rank(examples, len(self.classes_))
        return np.take_along_axis(probabilities, order.argsort(axis=1), axis=1)

    def classify(self, X: Vectors, k: int = 5, candidates: str = "all") -> Classification:
        """Rank the classes for each example, as `hubless classify` does.

        Parameters
        ----------
        X : vectors in any form
            If the classifier was fitted to the output of `encode`, they may be texts or photos.
        k : int
            How many classes to give each example.
        candidates : "all" or "unseen"
            Choose from all classes, or only from those that had no examples.

        Returns
        -------
        answers : polars.DataFrame
            `example`, `rank`, `class`, `probability`, `seen` and, if `X` has classes, `truth`.
        summary : dict
            What `--json` prints: the accuracies over the examples whose class is known.
        """
        require_choice("candidates", candidates, ("all", "unseen"))
        examples = self._examples(X)
        if not (offered := ~self.seen_ | (candidates == "all")).any():
            raise InputError(
                f"{self._classes.name}: all its classes had examples in training. Add the vectors "
                "of new ones, or choose from all classes."
            )
        warn_of_unknown_classes(examples, self._classes, "go unscored")
        found = self._rank(examples, as_count(k, "k"), offered)
        names, seen = pl.Series(self._classes.keys).filter(offered), self.seen_[offered]
        right = class_rows(examples.classes, names.to_list())
        summary: dict[str, Any] = found.measured(right, seen)
        if candidates == "unseen":
            summary = {name: summary[name] for name in ("macro_acc1", "ece")}
        summary |= {"examples": len(right), "scored": int((right >= 0).sum())}
        summary |= {"candidates": len(names), "method": self.method_}

        rows, ranks = np.indices(found.classes.shape).reshape(2, -1)
        answers = {
            "example": pl.Series(examples.keys).gather(rows),
            "rank": ranks + 1,
            "class": names.gather(found.classes.ravel()),
            "probability": pl.Series(found.probabilities.ravel()).fill_nan(None),
            "seen": seen[found.classes.ravel()],
        }
        if any(examples.classes):
            answers["truth"] = pl.Series(examples.classes, dtype=pl.String).gather(rows)
        return Classification(pl.DataFrame(answers), summary)

    def save(self, path: StrPath) -> None:
        """Write one Parquet file, whole or not at all. It does not hold the classes' vectors."""
        check_is_fitted(self)
        if self.classes is None:
            raise InputError("a classifier with no `classes` could not be loaded. Give them first.")
        save_models(path, [self.model_])

    @classmethod
    def load(cls, path: StrPath, classes: Vectors) -> Self:
        """Read a model of `save` or `hubless fit`, to choose among `classes`, which may be new."""
        record = (model := load_model(path)).record
        loaded = cls(classes, record.asked, same_space=record.same_space, random_state=record.seed)
        check_spaces(model, target=(space := loaded._read(record.seen or [])))
        if record.seen is None:
            warn(
                f"{path}: was not fitted to examples with classes, so all classes count as unseen "
                "and get no probabilities. For those, run `hubless fit EXAMPLES CLASSES`."
            )
        return loaded._set_model(model, space, None)

    def _read(self, seen: list[str]) -> Space:
        given = self.classes
        if isinstance(given, Mapping):
            given = {_as_text(name): vector for name, vector in given.items()}
        return one_row_per_class(as_space(given, "classes", examples=True), seen).without_zeros()

    def _set_model(self, model: Model, classes: Space, y: np.ndarray | None) -> Self:
        # Names are text inside, and are given back in the type in which they came.
        given: Any = self.classes if isinstance(self.classes, Mapping) else [] if y is None else y
        typed = {_as_text(name): name for name in given}
        is_numbered = y is not None and y.dtype.kind in "iuf"
        otherwise = _number if is_numbered else str
        names = np.array([typed.get(key, otherwise(key)) for key in classes.keys])
        order = np.argsort(names, kind="stable")
        keys = [classes.keys[row] for row in order]
        self._classes = classes.replace(keys=keys, matrix=classes.matrix[order])
        self.classes_ = names[order]
        self.seen_ = np.isin(np.arange(len(keys)), class_rows(model.record.seen or [], keys))
        self.model_, self.record_, self.method_ = model, model.record, str(model.method)
        self.settings_, self.selection_ = dict(model.mapping.settings), model.record.selection
        self.n_features_in_ = model.dimensions[0]
        return self

    def _examples(self, X: Vectors) -> Space:
        check_is_fitted(self)
        if not (has_keys(X) or are_texts(X)):
            X = validated(self, X, reset=False, dtype=FLOATS)
        examples = read_queries(self.model_, X, examples=True)
        check_spaces(self.model_, examples)
        # Keys may be classes without repeating, where each class has one example.
        keys = examples.keys
        if any(examples.classes) or keys == number_rows(len(keys)):
            return examples
        are_classes = (class_rows(keys, self._classes.keys) >= 0).all()
        return examples.replace(classes=keys) if are_classes else examples

    def _rank(self, examples: Space, k: int, offered: Any = slice(None)) -> Classified:
        warn_if_transductive(self.model_)
        labels, seen = self._classes.matrix[offered], self.seen_[offered]
        return classify(self.model_, self.record_.calibration, examples.matrix, labels, seen, k)


def _checked_names(y: Any, count: int) -> np.ndarray:
    try:
        names = column_or_1d(y, warn=True)
        check_classification_targets(names)
    except (ValueError, TypeError) as error:
        raise InputError(f"y must hold the name of each example's class. {error}") from error
    if len(names) != count:
        raise InputError(f"X has {count:,} rows and y has {len(names):,}. Give a class for each.")
    return names


def _as_text(name: Any) -> str:
    """The same text for 1 and 1.0."""
    return str(int(name) if isinstance(name, float | np.floating) and name % 1 == 0 else name)


def _number(key: str) -> int | str:
    return int(key) if key.removeprefix("-").isdecimal() else key
