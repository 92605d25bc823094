"""`hubless migrate`, `hubless adapt` and `hubless halfway`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import show_table, working
from hubless.errors import InputError
from hubless.formats.paths import check_output

NEW_HELP = "The documents that the new model has embedded so far, with the keys that OLD has."
MigrationPath = Annotated[Path, argument("MODEL", "A model saved by `hubless migrate`.")]
Old = Annotated[Path, argument("OLD", "The vectors of all documents, by the old embedding model.")]
OldQueries = Annotated[Path | None, option("FILE", "The same queries, embedded by the old model.")]


def migrate(
    reading: args.Reading,
    old: Old,
    new: Annotated[Path, argument("NEW", NEW_HELP)],
    queries: Annotated[Path, option("FILE", "Real queries, embedded by the new model.")],
    output: Annotated[
        Path | None, args.output_option("MODEL", "Save the model, for `adapt` and `halfway`.")
    ] = None,
    old_queries: OldQueries = None,
    qrels: Annotated[
        Path | None,
        option("FILE", "Right answers to some of the queries, to measure MRR and nDCG."),
    ] = None,
    order: Annotated[
        Path | None,
        option("FILE", "Write the keys that NEW lacks, the most useful first, to this table."),
    ] = None,
    min_recall: Annotated[
        float | None,
        option(
            "R",
            "Exit with status 1 if the lower bound of recall@10, against the new model's own top "
            "10, is below this value. Give a share such as 0.8, or a percentage such as 80.",
            min=0,
            max=100,
        ),
    ] = None,
    method: Annotated[str, option("NAME", "The method, as for `hubless fit`.")] = "auto",
    seed: args.Seed = 0,
    as_json: args.AsJson = False,
) -> None:
    """Learn to search an old index with a new model's queries, and report when to switch.

    \b
    Example:
      hubless migrate old.parquet new.parquet --queries questions.parquet -o move.parquet
    """
    paths = [old, new, queries, old_queries]
    args.check_table_output(order, *paths, qrels)
    if output:
        check_output(output, *paths, qrels, kind="a model")
    if output and order and output.resolve() == order.resolve():
        raise InputError(f"{output}: is both -o and --order. Give each its own file.")
    files = [*reading.files(*paths), qrels]
    how: dict[str, Any] = {"method": method, "random_state": seed, "encoding": reading.encoding}
    with working():
        migration = hubless.migrate(*files, order=bool(order), **how)
        if order:
            show_table(migration.order_, order)
        if output:
            migration.save(output)
    report, gate = migration.report_, {}
    if min_recall is not None:
        percent = min_recall if min_recall > 1 else 100 * min_recall
        gate = {"min_recall": percent, "passed": migration.reaches(percent)}
    print(json.dumps(report | gate) if as_json else _as_text(report, gate))
    if not gate.get("passed", True):
        raise typer.Exit(1)  # bad input has status 2


def adapt(
    reading: args.Reading,
    model: MigrationPath,
    queries: args.Queries,
    output: Annotated[Path, args.output_option("FILE", "The Parquet file of vectors to write.")],
) -> None:
    """Convert the new model's queries into vectors that can search the old index.

    \b
    Example:
      hubless adapt move.parquet questions.parquet -o adapted.parquet
    """
    check_output(output, model, queries, kind="vectors")
    from hubless.formats.spaces import write_space

    [file] = reading.files(queries)
    with working():
        adapted = hubless.Migration.load(model).adapt(file)
        write_space(output, adapted)
    print(f"Wrote {output}: {len(adapted.keys):,} vectors for the old index.")


def halfway(
    reading: args.Reading,
    model: MigrationPath,
    old: Old,
    queries: args.Queries,
    new: Annotated[Path | None, option("FILE", NEW_HELP)] = None,
    old_queries: OldQueries = None,
    k: args.K = 10,
    output: args.Answers = None,
    texts: args.Texts = None,
) -> None:
    """Search the old and the new vectors together, while documents are embedded again.

    QUERIES are by the new model. It prints TSV with the columns query, rank, label and score.

    \b
    Example:
      hubless halfway move.parquet old.parquet questions.parquet --new new.parquet
    """
    paths = [old, queries, new, old_queries]
    args.check_table_output(output, model, *paths, of_answers=True)
    files = reading.files(*paths)
    files[1] = replace(files[1], texts=texts)
    with working():
        answers = hubless.Migration.load(model).match(files[1], files[0], files[2], files[3], k)
    show_table(answers, output)


def _as_text(report: dict[str, Any], gate: dict[str, Any]) -> str:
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
