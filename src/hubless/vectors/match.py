"""`match`: the best labels for each query, or one partner for each, by key."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from hubless import progress
from hubless.arrays import as_count
from hubless.errors import InputError, warn
from hubless.formats.inputs import Vectors
from hubless.formats.paths import check_inputs
from hubless.formats.spreadsheets import answers_table
from hubless.index.labels import MappedLabels
from hubless.linking.one_to_one import assign
from hubless.matching import inputs
from hubless.vectors import lookup

PAIRS_WORTH_AN_INDEX = 10**9  # of a label and a reference query, which take about ten seconds


def match(
    matcher: Any,
    queries: Vectors,
    labels: Vectors,
    keys: Sequence[str] | str | None = None,
    k: int = 10,
    *,
    one_to_one: bool = False,
    min_confidence: float = 0.5,
    candidates: Any = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Find the best labels for each query, as `hubless match` does.

    Parameters
    ----------
    matcher : Matcher or path
        A fitted matcher, or its file.
    queries, labels : vectors in any form
        If the matcher was fitted to the output of `encode`, the queries may be texts or photos.
    keys : list of str, optional
        Match only the queries with these keys.
    k : int
        How many labels to give each query.
    one_to_one : bool
        Use each label at most once, as `Matcher.assign` does with its `min_confidence`.
    candidates : list of str or path, optional
        Only the labels with these keys may be answers. A file has one a line, in `encoding`.

    Returns
    -------
    polars.DataFrame
        The columns `query`, `rank`, `label` and `score`. With `one_to_one` the last is
        `confidence`, and the label of a query with no partner is null.

    Examples
    --------
    >>> words = "examples/words/de.vec", "examples/words/en.vec"
    >>> hubless.match(matcher, *words, ["Hund", "Katze"], k=1)["label"].to_list()
    ['dog', 'cat']
    """
    check_inputs(labels, candidates)
    model, k = inputs.as_model(matcher).require_aligned(), as_count(k, "k")
    allowed = None if candidates is None else lookup.read_candidates(candidates, encoding)
    sources = inputs.read_queries(model, queries)
    targets = inputs.read_labels(model, labels, sources)
    sources = sources.without_zeros()
    if keys is not None:
        if not (wanted := [keys] if isinstance(keys, str) else list(map(str, keys))):
            raise InputError("no keys to match. Give one or more.")
        wanted = list(dict.fromkeys(wanted)) if one_to_one else wanted
        sources = lookup.queries_of(wanted, sources, inputs.query_origin(model))
    targets = lookup.only(allowed, targets) if allowed else targets
    inputs.refuse_mixed_classes(model, targets)
    x, y = inputs.with_spelling(model, sources, targets)
    names = np.array(targets.keys, object)

    if one_to_one:
        progress.report("matching one to one")
        rows, confidence = assign(model, x, y, min_confidence)
        table = answers_table(sources.keys, names[rows, None], confidence[:, None])
        partner = pl.when(pl.Series(rows >= 0)).then("label").alias("label")
        return table.with_columns(partner).rename({"score": "confidence"})

    if len(y) * len(model.reference) > PAIRS_WORTH_AN_INDEX:
        warn("an index (`hubless index`) would correct these labels once, not for every call.")
    inputs.warn_if_transductive(model)
    progress.report("mapping the labels")
    mapped = MappedLabels.lazy(model, y, one_pass=True)
    rows, scores = mapped.rank(model, model.map_queries(x), min(k, len(y)))[:2]
    return answers_table(sources.keys, names[rows], scores)
