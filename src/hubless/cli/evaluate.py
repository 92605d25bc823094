"""`hubless evaluate`: measure a model on pairs that it was not fitted to."""

import json
from enum import StrEnum
from typing import Annotated, Any

import typer

from hubless.cli.arguments import (
    AsJson,
    Encoding,
    KeyColumn,
    Limit,
    ModelPath,
    PairsPath,
    Source,
    Swap,
    Target,
    VectorColumn,
    check_inputs,
)
from hubless.cli.console import working


class Candidates(StrEnum):
    ALL = "all"
    TEST = "test"


def evaluate(
    model_path: ModelPath,
    source: Source,
    target: Target,
    pairs: PairsPath,
    candidates: Annotated[
        Candidates,
        typer.Option(help="Rank all of TARGET, as `match` does, or only those in PAIRS."),
    ] = Candidates.ALL,
    limit: Limit = None,
    swap: Swap = False,
    as_json: AsJson = False,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Measure accuracy and hubness on PAIRS that the model was not fitted to.

    \b
    Example:
      hubless evaluate de-en.parquet de.vec en.vec test.tsv
    """
    check_inputs(model_path, source, target, pairs)
    from hubless.cli.loading import Reading, keyed_pair, read_for
    from hubless.evaluation.measures import measure, measure_distinct
    from hubless.evaluation.protocol import score_pairs
    from hubless.formats.folds import PairRows
    from hubless.formats.pairs import read_pairs
    from hubless.matching.selection.saturation import warn_if_saturated
    from hubless.matching.storage import load_model

    with working():
        model, reading = load_model(model_path), Reading(limit, key_column, vector_column, encoding)
        sources, targets = read_for(model, {"source": source, "target": target}, reading)
        known = read_pairs(pairs, sources.keys, targets.keys, swap=swap, encoding=encoding)
        sources, targets = keyed_pair(model, sources, targets)
        test = PairRows(known.source, known.target)
        scores = score_pairs(model, sources.matrix, targets.matrix, test, candidates)
        measures = measure(scores)
        if model.uses_keys:
            measures |= measure_distinct(scores, sources.keys, targets.keys)
        warn_if_saturated(measures["map"])
    figures = {
        **measures,
        "coverage": 100 * len(scores.queries) / known.total_queries,
        "queries": len(scores.queries),
        "queries_in_file": known.total_queries,
        "pairs": len(known.source),
        "pairs_in_file": known.total,
        "candidates": scores.candidates,
        "method": str(model.method),
        "needs_all_queries": model.method.needs_all_queries,
        "spelling": model.uses_keys,
    }
    print(json.dumps(figures) if as_json else _as_text(figures))


def _as_text(figures: dict[str, Any]) -> str:
    mark = " (needs all queries at once)" if figures["needs_all_queries"] else ""
    mark += " with spelling" * figures["spelling"]
    distinct = (
        "\nwithout identical strings: MAP {map_distinct:.1f}%, Acc@1 {acc1_distinct:.1f}%"
        * ("map_distinct" in figures)
    )
    return (
        "{method}{mark}, ranking {candidates:,} candidates\n"
        "coverage  {coverage:5.1f}%  {queries:,} of {queries_in_file:,} queries, "
        "{pairs:,} of {pairs_in_file:,} pairs\n"
        "MAP       {map:5.1f}%\n"
        "Acc@1     {acc1:5.1f}%\n"
        "Acc@10    {acc10:5.1f}%\n"
        "hubness   N1 skewness {n1:.2f}, N10 skewness {n10:.2f}" + distinct
    ).format(mark=mark, **figures)
