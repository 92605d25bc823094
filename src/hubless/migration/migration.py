"""`Migration`: search with a new embedding model before the documents are all embedded again."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import as_count, as_matrix, evenly_spaced, require_finite
from hubless.errors import InputError, warn
from hubless.mappings.registry import MAPPINGS
from hubless.matcher import Matcher, seed_of
from hubless.matching.method import AUTO, Method
from hubless.migration.bridge import CrossModelSearch, Paired, Reembedded
from hubless.migration.ordering import most_useful_first
from hubless.migration.report import Report, report_on, with_accuracy
from hubless.migration.simulation import JudgedQueries
from hubless.migration.storage import load_bridge, save_bridge
from hubless.migration.validation import Evidence, validate
from hubless.search.corrections.registry import make_correction

FEWEST_PAIRS = 20
FEWEST_QUERIES = 20


class Migration(BaseEstimator):
    """Search an old model's index with a new model's queries, and on while it is replaced.

    Parameters
    ----------
    method : str
        As `Matcher`'s. "auto" takes the one that best finds what the new model itself finds.
    random_state : int, RandomState or None
        Seeds the validation folds.

    Attributes
    ----------
    method_ : str
        What was fitted.
    matcher_ : Matcher
        From the new model's queries to the old documents, for an `Index` of them all.
    report_ : dict
        `routes` has a row for each `route` and `share` done: the expected `overlap10` with the
        new model's top 10, in percent, from `low` to `high`, and whether to `switch`. `now` is
        the row for the share that the sample makes, and `verdict` says it in words.

    Both models are taken to rank by cosine. Bad input raises `hubless.InputError`.
    """

    def __init__(
        self, method: str = AUTO, *, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        self.method = method
        self.random_state = random_state

    def fit(
        self,
        new_sample: ArrayLike,
        old_sample: ArrayLike,
        old_index: ArrayLike | None = None,
        queries: ArrayLike | None = None,
        old_queries: ArrayLike | None = None,
        *,
        rows: ArrayLike | None = None,
        answers: ArrayLike | None = None,
    ) -> Self:
        """Row i of both samples is one document, by each model. Draw them at random.

        `old_index` is all documents by the old model, and may be memory-mapped. `queries` are
        real ones by the new model, and `old_queries` the same by the old. `answers` has rows of
        (row of `queries`, row of `old_index`), and adds MRR and nDCG to the report: half-way too,
        if `rows` says where the sample's documents are in `old_index`.
        """
        method = _checked_method(self.method)
        pairs = Paired(*_checked_sample(new_sample, old_sample))
        widths = pairs.new.shape[1], pairs.old.shape[1]
        index = pairs.old if old_index is None else _checked_index(old_index, pairs.old)
        asked = _checked_sample_queries(queries, pairs.new)
        before = _checked_old_queries(old_queries, asked, widths[1])
        if queries is None and (before is not None or answers is not None):
            raise InputError("old_queries and answers belong to `queries`. Give those too.")
        done = None if rows is None else _checked_done((rows, pairs.new), len(index), widths[0])
        known = None if answers is None else _checked_answers(answers, len(asked), len(index))
        seed = seed_of(self.random_state)

        evidence = Evidence.of(pairs, index, asked, before, seed % 2**32)
        validated = validate(method, evidence)
        bridge = CrossModelSearch.of(validated.model, evidence.anchors, evidence.documents)
        report = report_on(bridge, validated, evidence)
        if known is not None:
            report = with_accuracy(
                report, bridge, JudgedQueries.of(asked, before, known), index, done
            )
        return self._adopt(bridge, report)

    def adapt(self, new_queries: ArrayLike) -> np.ndarray:
        """Unit vectors to search the old index with, as it stands, by cosine.

        Among unit vectors, inner product and Euclidean distance rank the same. To re-rank a
        database's top 100, give `search` their vectors as the index.
        """
        return self.bridge_.adapt(self._queries(new_queries))

    def search(
        self,
        new_queries: ArrayLike,
        old_index: ArrayLike,
        k: int = 10,
        done: tuple[ArrayLike, ArrayLike] | None = None,
        old_queries: ArrayLike | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `old_index` that are best for each query, and their scores, highest first.

        `done` is the rows that are embedded again, and their new vectors. `old_queries` are the
        same queries by the old model. A score is in standard deviations above a typical document.
        """
        asked = self._queries(new_queries)
        new_width, old_width = self.bridge_.model.dimensions
        index = as_matrix(old_index, "old_index", old_width)
        again = None if done is None else _checked_done(done, len(index), new_width)
        before = _checked_old_queries(old_queries, asked, old_width)
        return self.bridge_.search(asked, index, as_count(k, "k"), again, before)

    def order(
        self, old_index: ArrayLike, queries: ArrayLike | None = None, done: ArrayLike = ()
    ) -> np.ndarray:
        """The rows of `old_index` that are not `done`, in the order in which to embed them again.

        `queries` are the new model's, the more the better; by default, those of the fit.
        """
        check_is_fitted(self)
        index = as_matrix(old_index, "old_index", self.bridge_.model.dimensions[1])
        asked = self.bridge_.model.reference if queries is None else self._queries(queries)
        ordered = most_useful_first(self.bridge_, require_finite(index, "old_index"), asked)
        return ordered[~np.isin(ordered, _checked_rows(done, "done", len(index)))]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one Parquet file, whole or not at all. `Matcher.load` reads it too."""
        check_is_fitted(self)
        save_bridge(path, self.bridge_, self.report_)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file of `save` or `hubless migrate`. Nothing is unpickled."""
        bridge, report = load_bridge(path)
        notes = bridge.model.notes
        return cls(notes["asked"], random_state=notes["seed"])._adopt(bridge, report)

    def _adopt(self, bridge: CrossModelSearch, report: Report) -> Self:
        self.bridge_, self.report_ = bridge, report
        self.method_ = str(bridge.model.method)
        self.matcher_ = Matcher(self.method_)._adopt(bridge.model)
        return self

    def _queries(self, vectors: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return _finite(vectors, "new_queries", self.bridge_.model.dimensions[0])


def _finite(vectors: ArrayLike, name: str, width: int | None = None) -> np.ndarray:
    return require_finite(as_matrix(vectors, name, width), name)


def _checked_method(name: str) -> Method:
    method = Method.parse(name)
    if method.mapping not in (AUTO, *MAPPINGS):
        raise InputError(f"{method.mapping} uses no pairs, but a migration has them. Use auto.")
    if method.needs_all_queries or not make_correction(method.correction, {}).linear:
        raise InputError(
            f"{method.correction} cannot correct one document at a time, as a migration must. "
            "Use csls, nicdm, nnn or inverted-softmax."
        )
    return method


def _checked_sample(new_sample: ArrayLike, old_sample: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    new, old = _finite(new_sample, "new_sample"), _finite(old_sample, "old_sample")
    if len(new) != len(old):
        raise InputError(
            f"new_sample has {len(new):,} rows and old_sample has {len(old):,}. "
            "Give the same documents by both models, in the same order."
        )
    if len(new) < FEWEST_PAIRS:
        raise InputError(
            f"only {len(new)} documents are embedded by both models. Embed {FEWEST_PAIRS} at the "
            "least, and a few thousand if there are so many."
        )
    return new, old


def _checked_index(old_index: ArrayLike, sample: np.ndarray) -> np.ndarray:
    index = as_matrix(old_index, "old_index", sample.shape[1])
    if len(index) < FEWEST_PAIRS:
        raise InputError(f"old_index has {len(index)} rows. Give all documents, or None.")
    return require_finite(index, "old_index")


def _checked_sample_queries(queries: ArrayLike | None, documents: np.ndarray) -> np.ndarray:
    if queries is None:
        warn(
            "no queries are given, so documents stand in for them. They are easier than real "
            "queries: the report is too hopeful, and search is worse than it could be."
        )
        return documents[evenly_spaced(len(documents), 2000)]
    asked = _finite(queries, "queries", documents.shape[1])
    if len(asked) < FEWEST_QUERIES:
        raise InputError(
            f"there are only {len(asked)} sample queries. Give {FEWEST_QUERIES} at the least, and "
            "a thousand if you can: they need no answers."
        )
    return asked


def _checked_old_queries(
    old_queries: ArrayLike | None, asked: np.ndarray, width: int
) -> np.ndarray | None:
    if old_queries is None:
        return None
    before = _finite(old_queries, "old_queries", width)
    if len(before) != len(asked):
        raise InputError(
            f"old_queries has {len(before):,} rows, for {len(asked):,} queries. "
            "Give the same queries by both models, in the same order."
        )
    return before


def _checked_rows(rows: ArrayLike, name: str, count: int) -> np.ndarray:
    given = np.asarray(rows)
    if given.dtype == bool and given.shape == (count,):
        return np.flatnonzero(given)
    if given.ndim != 1 or (len(given) and given.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a list of row numbers, not {given.dtype} {given.shape}.")
    if len(outside := given[(given < 0) | (given >= count)]):
        raise InputError(f"{name} names row {outside[0]}, but the rows are 0 to {count - 1}.")
    return given.astype(np.int64)


def _checked_done(done: tuple[ArrayLike, ArrayLike], count: int, width: int) -> Reembedded | None:
    if not isinstance(done, tuple | list) or len(done) != 2:
        raise InputError("done must be two arrays: rows of old_index, and their new vectors.")
    rows = _checked_rows(done[0], "done", count)
    if not len(rows) and not np.size(done[1]):
        return None
    vectors = as_matrix(done[1], "the matrix of done", width)
    if len(vectors) != len(rows):
        raise InputError(
            f"done has {len(rows):,} rows and {len(vectors):,} vectors. Give one each."
        )
    if len(repeated := np.flatnonzero(np.bincount(rows) > 1)):
        raise InputError(f"done names row {repeated[0]} twice. Give each document once.")
    return Reembedded(rows, vectors)


def _checked_answers(answers: ArrayLike, queries: int, documents: int) -> np.ndarray:
    pairs = np.asarray(answers)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(f"answers has shape {pairs.shape}. Give rows of (query, document).")
    sides = zip(pairs.T, (queries, documents), strict=True)
    return np.column_stack([_checked_rows(rows, "answers", count) for rows, count in sides])
