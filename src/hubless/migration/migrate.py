"""`migrate`: a `Migration` fitted to vectors that are joined by their keys."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hubless.datasets.joining import require_one_model, require_queries_first
from hubless.datasets.pairing import in_order_of
from hubless.formats.inputs import Vectors, as_space
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.matching.inputs import origins_of
from hubless.matching.method import AUTO
from hubless.migration.checks import rows_done
from hubless.migration.migration import Migration


def migrate(
    old: Vectors,
    new: Vectors,
    queries: Vectors,
    old_queries: Vectors | None = None,
    qrels: Any = None,
    *,
    method: str = AUTO,
    random_state: int = 0,
    order: bool = False,
    encoding: str | None = None,
) -> Migration:
    """Fit a `Migration` as `hubless migrate` does.

    `method` and `random_state` are as for `Migration`.

    Parameters
    ----------
    old, new : vectors in any form
        All documents by the old model, and those that the new model has embedded so far.
    queries, old_queries : vectors in any form
        Real queries by the new model and, optionally, the same queries by the old one.
    qrels : path, frame or list of pairs, optional
        Right answers to some of the queries, in `encoding`, to measure MRR and nDCG.
    order : bool
        Also set the result's `order_`: a table of the keys that `new` lacks, most useful first.

    Returns
    -------
    Migration

    Examples
    --------
    >>> hubless.migrate(old=Y, new=X[:300], queries=X[300:500]).report_["share"]
    0.3
    """
    check_inputs(old, new, queries, old_queries, qrels)
    documents, again = as_space(old, "old").without_zeros(), as_space(new, "new").without_zeros()
    require_one_model(sample := as_space(queries, "queries"), again)
    require_queries_first(sample, again)
    rows, vectors = rows_done(documents, again)
    if old_queries is not None:
        require_one_model(before := as_space(old_queries, "old_queries"), documents)
        old_queries = in_order_of(sample, before)
    if qrels is not None:
        headings = sample.key_heading, documents.key_heading
        known = pair_rows(qrels, sample.keys, documents.keys, headings, encoding=encoding)
        qrels = np.column_stack([known.source, known.target])
    index, migration = documents.matrix, Migration(method, random_state=random_state)
    migration.fit(vectors, index[rows], index, sample.matrix, old_queries, rows=rows, answers=qrels)
    if order:
        left = migration.order(index, sample.matrix, rows)
        migration.order_ = pl.DataFrame({"key": pl.Series(documents.keys).gather(left)})
    origins = origins_of(sample, documents) | ({"new": again.origin} if again.origin else {})
    model = migration.searcher_.model.with_record(origins=origins)
    return migration._set(replace(migration.searcher_, model=model), migration.report_)
