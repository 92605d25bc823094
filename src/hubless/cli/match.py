"""`hubless match`: the best labels for some keys, or one partner for each."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hubless.cli.answers import (
    QUERIES_HELP,
    K,
    Output,
    Row,
    check_answers_output,
    give,
    ranked_rows,
)
from hubless.cli.arguments import (
    Encoding,
    KeyColumn,
    Limit,
    ModelPath,
    Target,
    VectorColumn,
    check_inputs,
)
from hubless.cli.console import working
from hubless.errors import InputError, warn
from hubless.progress import report

if TYPE_CHECKING:
    from hubless.formats.spaces import Space
    from hubless.matching.model import Model

MIN_CONFIDENCE = 0.5
PAIRS_WORTH_AN_INDEX = 10**9  # of a label and a reference query: some ten seconds


def match(
    model_path: ModelPath,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=QUERIES_HELP)],
    target: Target,
    keys: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY]...", help="Keys of SOURCE; without any, one a line on stdin."
        ),
    ] = None,
    k: K = 10,
    limit: Limit = None,
    output: Output = None,
    one_to_one: Annotated[
        bool,
        typer.Option(
            "--one-to-one",
            help="Give each query one label at most, and each label one query. With no keys, "
            "all of SOURCE is matched.",
        ),
    ] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="P",
            help=f"With --one-to-one, leave out matches less sure than this: {MIN_CONFIDENCE} by "
            "default, and 0 pairs as many as possible.",
        ),
    ] = None,
    candidates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only these keys of TARGET, one a line, may be answers."),
    ] = None,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Print the best labels for each key as TSV: query, rank, label and score, highest first.

    With --one-to-one the last column is a confidence, and a query with no partner has no row.

    \b
    Examples:
      hubless match de-en.parquet de.vec en.vec Hund Katze -k 5
      cut -f1 test.tsv | hubless match de-en.parquet de.vec en.vec | head
      hubless match model.parquet welsh.parquet english.parquet --one-to-one -o pairs.tsv
      hubless match de-en.parquet de.vec en.vec --one-to-one -o dictionary.tsv
    """
    if min_confidence is not None and not one_to_one:
        raise InputError("--min-confidence goes with --one-to-one. Add that, or leave it out.")
    check_inputs(model_path, target)
    check_answers_output(output, model_path, source, target, candidates)
    from hubless.cli import lookup
    from hubless.cli.loading import Reading, encoded_queries, keyed_pair, read_for
    from hubless.matching.origins import origin_of
    from hubless.matching.storage import load_model

    with working():
        model, reading = load_model(model_path), Reading(limit, key_column, vector_column, encoding)
        if not model.notes.get("aligned", True):
            warn(f"{model_path}: its fit found no alignment, so these answers are guesses.")
        allowed = lookup.read_candidates(candidates, encoding) if candidates else None
        queries = encoded_queries(model, source)
        asked = lookup.given_keys(keys or []) if keys or queries is None else []
        if queries is not None:
            [labels] = read_for(model, {"target": target}, reading)
        elif asked or one_to_one:
            queries, labels = read_for(model, {"source": Path(source), "target": target}, reading)
        else:
            raise InputError("no keys to match. Give them as arguments, or one a line on stdin.")
        if asked:
            asked = list(dict.fromkeys(asked)) if one_to_one else asked
            queries = lookup.queries_of(asked, queries, Path(source), origin_of(model))
        if allowed:
            labels = lookup.only(allowed, labels, target)
        queries, labels = keyed_pair(model, queries, labels)
        if one_to_one:
            least = MIN_CONFIDENCE if min_confidence is None else min_confidence
            rows = _partners(model, queries, labels, least)
        else:
            rows = _best(model, queries, labels, min(k, len(labels.keys)))
    give(rows, output, "confidence" if one_to_one else "score")


def _best(model: "Model", queries: "Space", labels: "Space", k: int) -> Iterable[Row]:
    from hubless.index.labels import MappedLabels

    if len(labels.keys) * len(model.reference) > PAIRS_WORTH_AN_INDEX:
        print("note: `hubless index` would correct these labels once for all.", file=sys.stderr)
    report("mapping the labels")
    mapped = MappedLabels.lazy(model, labels.matrix, one_pass=True)
    return ranked_rows(
        model,
        queries,
        k,
        lambda batch: mapped.rank(model, model.map_queries(batch), k)[:2],
        labels.keys.__getitem__,
    )


def _partners(model: "Model", queries: "Space", labels: "Space", least: float) -> Iterable[Row]:
    from hubless.linking.one_to_one import assign

    report("matching one to one")
    partners, confidence = assign(model, queries.matrix, labels.matrix, least)
    matches = zip(queries.keys, partners.tolist(), confidence.tolist(), strict=True)
    rows = [(query, 1, labels.keys[row], sure) for query, row, sure in matches if row >= 0]
    print(f"{len(rows):,} of {len(partners):,} queries have a partner.", file=sys.stderr)
    return rows
