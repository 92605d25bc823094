"""`hubless disambiguate`: tell apart the authors who share a name."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from hubless.cli.arguments import AsJson, Encoding, check_output
from hubless.cli.console import working
from hubless.errors import InputError, unknown, warn
from hubless.names.registry import DEFAULT_METHOD, METHODS

LABEL_FREE = [name for name, method in METHODS.items() if not method.uses_labels]
SHOWN_NAMES = 50
SCORES = ("precision", "recall", "f", "max_f")


def disambiguate(
    records: Annotated[
        list[Path],
        typer.Argument(
            metavar="RECORDS...",
            help="CSV, TSV or Parquet; a database's export; RIS, MEDLINE, BibTeX or DBLP XML.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Where to write: .csv, .tsv or .parquet.")
    ],
    method: Annotated[str, typer.Option(help=f"One of {', '.join(LABEL_FREE)}.")] = DEFAULT_METHOD,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the random choices.")] = 0,
    as_json: AsJson = False,
    name: Annotated[
        list[str] | None,
        typer.Option(help="Write only this name, such as 'W. Wang'. The others are evidence."),
    ] = None,
    people: Annotated[
        Path | None,
        typer.Option(help="Where to write a line a person. By default OUT.people.csv for OUT.csv."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADING", help="Name a table's column, as in authors=Writers."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Also compare titles by this pretrained text model."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Tell apart the authors who share a name.

    Writes a row for each author of each paper, with its `name` and `cluster`: a number for each
    person found. A table with a column `name` keeps its own rows. Author ids are used to score the
    result, never to cluster. A second file sums up each person, and lists the doubtful rows.

    \b
    Examples:
      hubless disambiguate examples/export.csv -o authors.csv
      hubless disambiguate scopus.csv pubmed.nbib -o wang.csv --name "W. Wang"
    """
    if method not in LABEL_FREE:
        raise InputError(
            f"the method {method} learns from author_id, so only the workflow runs it. "
            f"Choose from: {', '.join(LABEL_FREE)}."
            if method in METHODS
            else unknown("method", method, LABEL_FREE)
        )
    if model and method != DEFAULT_METHOD:
        raise InputError(f"only the method {DEFAULT_METHOD} uses a model. Leave out one of them.")
    columns = dict(map(_field_and_heading, column or ()))
    from hubless.formats.records import join_records, read_records
    from hubless.formats.spreadsheets import check_ending, write_rows
    from hubless.names.profiles import DOUBTFUL
    from hubless.names.protocol import cluster_records, summarise_clusters
    from hubless.names.summary import doubtful_rows, summarise_people

    source = ", ".join(map(str, records))
    with working():
        check_ending(output)
        people = people or output.with_suffix(f".people{output.suffix}")
        check_ending(people)
        if people.resolve() == output.resolve():
            raise InputError(f"{people}: is also the output. Give --people another file.")
        for path in (output, people):
            check_output(path, *records)
        parts = [read_records(path, encoding=encoding, columns=columns) for path in records]
        rows, fields = join_records(records, parts)
        embed = _embedding(model) if model else None
        try:
            clusters = cluster_records(fields, method, seed, name or (), embed)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        # Spreadsheets and databases take `Cluster` and `cluster` for one column.
        for old in [heading for heading in rows.columns if heading.lower() == "cluster"]:
            kept = f"previous_{old}"
            while kept in rows.columns:
                kept = f"previous_{kept}"
            warn(f"{source} already has a column {old}, which is kept as {kept}.")
            rows = rows.rename({old: kept})
        # Only the default's heights are probabilities.
        doubtful = doubtful_rows(clusters, DOUBTFUL) if method == DEFAULT_METHOD else None
        found = summarise_people(fields, clusters, doubtful)
        in_order = clusters.sort("row")
        write_rows(output, rows[in_order["row"]].with_columns(in_order["cluster"]))
        write_rows(people, found)
        names = summarise_clusters(fields, clusters)

    summary: dict[str, Any] = {
        "method": method,
        "records": clusters.height,
        "clusters": clusters["cluster"].n_unique(),
        **{score: names[score].mean() for score in SCORES if score in names.columns},
        "names": names.to_dicts(),
    }
    print(json.dumps(summary) if as_json else _as_text(summary))


def _embedding(model: str) -> Callable[[list[str]], Any]:
    from hubless.encoding.encoders import encode_texts, load_encoder
    from hubless.formats.encoded import TEXTS

    return partial(encode_texts, load_encoder(model, TEXTS))


def _field_and_heading(option: str) -> tuple[str, str]:
    field, _, heading = option.partition("=")
    if not heading:
        raise InputError(f"--column {option}: give a field and a heading, as in authors=Writers.")
    return field.strip().lower(), heading


def _as_text(summary: dict[str, Any]) -> str:
    names = summary["names"]
    shown = names[:SHOWN_NAMES]
    scores = [score for score in SCORES if score in summary]
    width = max([len("name"), *(len(row["name"]) for row in shown)])

    def line(label: str, row: dict[str, Any]) -> str:
        cells = [f"{row[count]:,}" for count in ("records", "clusters")]
        cells += ["-" if row[score] is None else f"{row[score]:.3f}" for score in scores]
        return label.ljust(width) + "".join(cell.rjust(11) for cell in cells)

    header = "".join(column.rjust(11) for column in ("records", "clusters", *scores))
    lines = ["name".ljust(width) + header, *(line(row["name"], row) for row in shown)]
    if len(names) > len(shown):
        lines.append(f"... and {len(names) - len(shown):,} smaller names, which --json lists")
    return "\n".join([*lines, line("all", summary)])
