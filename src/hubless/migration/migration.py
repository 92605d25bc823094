"""`Migration`: search with a new embedding model before the documents are all embedded again."""

from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import as_count, as_matrix, as_seed, require_finite
from hubless.datasets.joining import require_one_model
from hubless.datasets.pairing import in_order_of
from hubless.encoding.queries import are_texts
from hubless.errors import InputError
from hubless.formats.inputs import Vectors, as_space, has_keys
from hubless.formats.paths import check_inputs
from hubless.formats.spaces import Space
from hubless.formats.spreadsheets import answers_table
from hubless.formats.streams import StrPath
from hubless.index.index import Index
from hubless.matcher import Matcher
from hubless.matching.inputs import check_origin, check_spaces, read_labels, read_queries
from hubless.matching.method import AUTO
from hubless.migration import checks
from hubless.migration.indexes import search_index
from hubless.migration.ordering import most_useful_first
from hubless.migration.report import Report, report_on, with_accuracy
from hubless.migration.searcher import Paired, Searcher
from hubless.migration.simulation import JudgedQueries
from hubless.migration.storage import load_migration, save_migration
from hubless.migration.validation import Samples, validate


class Migration(BaseEstimator):
    """Search an old model's index with a new model's queries, while the index is being replaced.

    It works on arrays; for files and keys, see `migrate`. Both models are taken to rank by cosine.

    Parameters
    ----------
    method : str
        As for `Matcher`. "auto" takes the method that best reproduces the new model's ranking.
    random_state : int, RandomState or None
        Seeds the validation folds.

    Attributes
    ----------
    method_ : str
        The method that was fitted.
    matcher_ : Matcher
        It matches the new model's queries with the old documents, and can build an `Index`.
    report_ : dict
        `routes` has a row for each `route` and `share` done: the expected `overlap10` with the
        new model's top 10, in percent, from `low` to `high`, and whether to `switch`. `now` is
        the row for the share that is done now, and `verdict` says it in words.

    Examples
    --------
    >>> migration = hubless.Migration().fit(X[:300], Y[:300], old_index=Y, queries=X[300:500])
    >>> migration.search(X[[700]], Y, k=1)[0]
    array([[700]])
    """

    order_: pl.DataFrame  # set by `migrate`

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
        """Learn the mapping, and forecast how well each route will search.

        Parameters
        ----------
        new_sample, old_sample : arrays
            Row i of both is one document, by each model. Draw the documents at random.
        old_index : array, optional
            All documents by the old model. It may be memory-mapped.
        queries, old_queries : arrays, optional
            Real queries by the new model, and the same queries by the old one.
        rows : array of int, optional
            Where the sample's documents are in `old_index`, to measure the half-way routes too.
        answers : array of shape (answers, 2), optional
            Rows of `queries` with their right rows of `old_index`, to add MRR and nDCG.
        """
        method = checks.checked_method(self.method)
        pairs = Paired(*checks.checked_sample(new_sample, old_sample))
        new, old = pairs.new.shape[1], pairs.old.shape[1]
        index = pairs.old if old_index is None else checks.checked_index(old_index, pairs.old)
        asked = checks.checked_sample_queries(queries, pairs.new)
        before = checks.checked_old_queries(old_queries, asked, old)
        if queries is None and (before is not None or answers is not None):
            raise InputError("old_queries and answers belong to `queries`. Give those too.")
        done = checks.checked_done(None if rows is None else (rows, pairs.new), len(index), new)
        known = None if answers is None else checks.checked_answers(answers, len(asked), len(index))
        seed = as_seed(self.random_state)

        samples = Samples.of(pairs, index, asked, before, seed % 2**32)
        validated = validate(method, samples)
        searcher = Searcher.of(validated.model, samples.anchors, samples.documents)
        report = report_on(searcher, validated, samples, has_queries=queries is not None)
        if known is not None:
            judged = JudgedQueries.of(asked, before, known)
            report = with_accuracy(report, searcher, judged, index, done, samples.queries)
        self._sample = samples.queries
        return self._set(searcher, report)

    def adapt(self, new_queries: Vectors) -> Any:
        """Turn the new model's queries into unit vectors that search the old index as it is.

        Returns
        -------
        array, or `(keys, matrix)` for a path, texts or vectors with keys
            To re-rank the top 100 that a database finds with them, pass those to `search`.
        """
        if not (has_keys(new_queries) or are_texts(new_queries)):
            queries = self._queries(new_queries)
            return self.searcher_.adapt(queries)
        keys, matrix = self._read_queries(new_queries)
        return Space(keys, self.searcher_.adapt(matrix))

    def search(
        self,
        new_queries: ArrayLike,
        old_index: ArrayLike | Index,
        k: int = 10,
        done: tuple[ArrayLike, ArrayLike] | None = None,
        old_queries: ArrayLike | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the `k` best documents for each of the new model's queries.

        Parameters
        ----------
        new_queries, old_queries : arrays
            The queries by the new model and, optionally, the same queries by the old one.
        old_index : array or Index
            The old vectors, or an `Index` of them that was built with `matcher_` or with the method
            "identity". Only the second kind of `Index` takes `old_queries`.
        done : (rows, vectors), optional
            The documents that are embedded again. For an `Index`, give keys in place of rows.

        Returns
        -------
        rows, scores : arrays of shape (queries, k)
            Rows or keys, best first. A score is in standard deviations above a typical document.
        """
        queries, k = self._queries(new_queries), as_count(k, "k")
        new_width, old_width = self.searcher_.model.dimensions
        before = checks.checked_old_queries(old_queries, queries, old_width)
        if isinstance(old_index, Index):
            by_key = None if done is None else checks.done_by_key(done, new_width)
            return search_index(self.searcher_, queries, old_index, k, by_key, before)
        index = as_matrix(old_index, "old_index", old_width)
        again = checks.checked_done(done, len(index), new_width)
        return self.searcher_.search(queries, index, k, again, before)

    def match(
        self,
        queries: Vectors,
        old: Vectors,
        new: Vectors | None = None,
        old_queries: Vectors | None = None,
        k: int = 10,
    ) -> pl.DataFrame:
        """`search` with vectors in any form, joined by their keys, as `hubless halfway` does.

        Returns
        -------
        polars.DataFrame
            The columns `query`, `rank`, `label` and `score`.
        """
        check_inputs(old, new, old_queries)
        space, done = self._read_queries(queries), None
        documents = read_labels(self.searcher_.model, old)
        if new is not None:
            require_one_model(space, again := as_space(new, "new").without_zeros())
            check_origin(self.searcher_.model, again, "new")
            done = checks.rows_done(documents, again)
        if old_queries is not None:
            require_one_model(before := as_space(old_queries, "old_queries"), documents)
            old_queries = in_order_of(space, before)
        rows, scores = self.search(space.matrix, documents.matrix, k, done, old_queries)
        return answers_table(space.keys, np.array(documents.keys, object)[rows], scores)

    def reaches(self, min_recall: float) -> bool:
        """Whether the lower bound of today's recall@10, in percent, is at least `min_recall`."""
        check_is_fitted(self)
        return self.report_["now"]["low"] >= min_recall

    def order(
        self, old_index: ArrayLike, queries: ArrayLike | None = None, done: ArrayLike = ()
    ) -> np.ndarray:
        """Return the rows of `old_index` that are not `done`, the most useful to embed first.

        `queries` are the new model's, the more the better. The default is those of the fit or, for
        a migration that was loaded, the coarser means that its file holds.
        """
        check_is_fitted(self)
        index = as_matrix(old_index, "old_index", self.searcher_.model.dimensions[1])
        sample = getattr(self, "_sample", self.searcher_.model.reference)
        asked = sample if queries is None else self._queries(queries)
        ordered = most_useful_first(self.searcher_, require_finite(index, "old_index"), asked)
        return ordered[~np.isin(ordered, checks.checked_rows(done, "done", len(index)))]

    def save(self, path: StrPath) -> None:
        """Write one Parquet file, whole or not at all. `Matcher.load` reads it too."""
        check_is_fitted(self)
        save_migration(path, self.searcher_, self.report_)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a file of `save` or `hubless migrate`. Nothing is unpickled."""
        searcher, report = load_migration(path)
        record = searcher.model.record
        return cls(record.asked, random_state=record.seed)._set(searcher, report)

    def __getstate__(self) -> dict[str, Any]:
        """Users' queries are never stored."""
        return {name: part for name, part in super().__getstate__().items() if name != "_sample"}

    def _set(self, searcher: Searcher, report: Report) -> Self:
        self.searcher_, self.report_ = searcher, report
        self.method_ = str(searcher.model.method)
        self.matcher_ = Matcher(self.method_)._set_model(searcher.model)
        return self

    def _read_queries(self, queries: Vectors) -> Space:
        check_is_fitted(self)
        check_spaces(self.searcher_.model, space := read_queries(self.searcher_.model, queries))
        return space

    def _queries(self, vectors: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return checks.finite(vectors, "new_queries", self.searcher_.model.dimensions[0])
