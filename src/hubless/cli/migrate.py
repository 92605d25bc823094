"""`hubless migrate`: fit the way from a new model's queries to an old index, and report on it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hubless.cli.arguments import (
    VECTORS,
    AsJson,
    Encoding,
    KeyColumn,
    VectorColumn,
    check_output,
    read_spaces,
)
from hubless.cli.console import working
from hubless.cli.moving import NEW_HELP, Old, OldQueries, done_of
from hubless.errors import InputError

if TYPE_CHECKING:
    from hubless.migration.report import Report

NOT_YET = 1  # the status of a gate that stays shut; bad input has 2


def migrate(
    old: Old,
    new: Annotated[Path, typer.Argument(metavar="NEW", help=NEW_HELP)],
    queries: Annotated[
        Path,
        typer.Option(metavar="Q", help=f"A sample of real queries, by the new model: {VECTORS}."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ] = None,
    old_queries: OldQueries = None,
    qrels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Right answers to some of Q, to measure MRR and nDCG."),
    ] = None,
    order: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write the keys that NEW lacks, most useful first: .parquet, .csv or .tsv.",
        ),
    ] = None,
    min_recall: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            metavar="R",
            help="Exit with status 1 unless search as it is now surely finds so much of the new "
            "model's top 10: a share such as 0.8, or a percentage such as 80.",
        ),
    ] = None,
    method: Annotated[str, typer.Option(help="`mapping` or `mapping+correction`.")] = "auto",
    seed: Annotated[int, typer.Option(min=0, help="Seeds the validation folds.")] = 0,
    as_json: AsJson = False,
    key_column: KeyColumn = None,
    vector_column: VectorColumn = None,
    encoding: Encoding = None,
) -> None:
    """Search an old index with a new model's queries, and learn whether to switch yet.

    `hubless adapt` and `hubless halfway` then use MODEL.

    \b
    Example:
      hubless migrate old.parquet new.parquet --queries questions.parquet -o move.parquet
    """
    files = [old, new, queries, *filter(None, [old_queries])]
    _check_outputs(output, order, [*files, *filter(None, [qrels])])
    import numpy as np
    import polars as pl

    from hubless.datasets.pairing import in_order_of
    from hubless.formats.pairs import read_pairs
    from hubless.formats.spreadsheets import write_rows
    from hubless.matching.origins import with_origins
    from hubless.migration.migration import Migration
    from hubless.migration.storage import save_bridge

    with working():
        index, again, asked, *before = read_spaces(files, None, key_column, vector_column, encoding)
        rows, vectors = done_of(index, again, new)
        asked_before = in_order_of(asked, before[0], files[-1]) if before else None
        answers = read_pairs(qrels, asked.keys, index.keys, encoding=encoding) if qrels else None
        migration = Migration(method, random_state=seed).fit(
            vectors,
            index.matrix[rows],
            index.matrix,
            asked.matrix,
            old_queries=asked_before,
            rows=rows,
            answers=np.column_stack(answers[:2]) if answers else None,
        )
        if order:
            left = migration.order(index.matrix, asked.matrix, done=rows)
            write_rows(order, pl.DataFrame({"key": pl.Series(index.keys).gather(left)}))
        if output:
            bridge = migration.bridge_
            model = with_origins(bridge.model, queries, old)
            save_bridge(output, bridge.with_model(model), migration.report_)
    report, gate = migration.report_, _gate(migration.report_, min_recall)
    print(json.dumps(report | gate) if as_json else _as_text(report, gate))
    if not gate.get("passed", True):
        raise typer.Exit(NOT_YET)


def _check_outputs(output: Path | None, order: Path | None, inputs: list[Path]) -> None:
    from hubless.cli.answers import check_answers_output
    from hubless.cli.arguments import check_inputs

    check_inputs(*inputs)
    check_answers_output(order, *inputs)
    if output:
        check_output(output, *inputs)
    if output and order and output.resolve() == order.resolve():
        raise InputError(f"{output}: is both -o and --order. Give each its own file.")


def _gate(report: "Report", min_recall: float | None) -> dict[str, Any]:
    if min_recall is None:
        return {}
    least = min_recall if min_recall > 1 else 100 * min_recall
    return {"min_recall": least, "passed": report["now"]["low"] >= least}


def _as_text(report: "Report", gate: dict[str, Any]) -> str:
    is_measured = any("mrr10" in row for row in report["routes"])
    lines = [
        "{method}, from {pairs:,} of {documents:,} documents and {queries:,} queries\n".format(
            **report
        ),
        f"route      done  of the new top 10{'  MRR@10  nDCG@10' * is_measured}  switch",
    ]
    for row in report["routes"]:
        line = "{route:<9} {share:5.0%}  {overlap10:5.1f} ({low:3.0f} to {high:3.0f})".format(**row)
        if is_measured:
            line += f" {row['mrr10']:6.1f} {row['ndcg10']:8.1f}" if "mrr10" in row else " " * 16
        lines.append(f"{line}  {row['switch']}{'  <- now' * (row == report['now'])}".rstrip())
    lines += ["", report["verdict"]]
    if gate:
        lines.append(
            f"--min-recall {gate['min_recall']:g}% is {'' if gate['passed'] else 'not '}met: "
            f"the interval starts at {report['now']['low']:.1f}%."
        )
    return "\n".join(lines)
