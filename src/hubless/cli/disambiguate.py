"""`hubless disambiguate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import printable, show_table, working
from hubless.errors import InputError
from hubless.names.registry import DEFAULT_METHOD, LABEL_FREE

METHOD_NAMES = ", ".join(LABEL_FREE)
PEOPLE_HEADINGS = {"cluster", "name", "records", "name_forms"}
SHOWN_NAMES = 50
Records = Annotated[
    list[Path],
    argument(
        "RECORDS...",
        "Bibliographies: CSV, TSV, Parquet, a database's export, RIS, MEDLINE, BibTeX or DBLP XML.",
    ),
]
Columns = Annotated[
    list[str] | None,
    option("FIELD=HEADING", "Say which column of a table holds a field, as in authors=Writers."),
]
Model = Annotated[
    str | None, option("NAME", "Also compare the titles by this pretrained text model.")
]
TrustIds = Annotated[
    bool, option(None, "Take records with one author id for one person.", "--trust-ids")
]


def disambiguate(
    records: Records,
    output: Annotated[
        Path, args.output_option("FILE", "The .csv, .tsv or .parquet file to write.")
    ],
    method: Annotated[str, option("NAME", f"How to cluster: {METHOD_NAMES}.")] = DEFAULT_METHOD,
    seed: args.Seed = 0,
    as_json: args.AsJson = False,
    name: Annotated[
        list[str] | None, option("TEXT", "Write only the authors of this name, such as 'W. Wang'.")
    ] = None,
    people: Annotated[
        Path | None,
        option("FILE", "Where to write a row for each person. For a.csv it is a.people.csv."),
    ] = None,
    decisions: Annotated[
        Path | None, option("FILE", "Answers from `hubless review`, which are obeyed.")
    ] = None,
    previous: Annotated[
        Path | None, option("FILE", "An earlier output, whose people keep their ids.")
    ] = None,
    trust_ids: TrustIds = False,
    column: Columns = None,
    model: Model = None,
    encoding: args.Encoding = None,
) -> None:
    """Tell apart the authors who share a name in a bibliography.

    It writes a row for each author of each paper, with its `person` and a `confidence`. A second
    file describes each person and lists the rows to check. Without --trust-ids, author ids in the
    records are used only to score the result.

    \b
    Examples:
      hubless disambiguate examples/export.csv -o authors.csv
      hubless disambiguate scopus.csv pubmed.nbib -o wang.csv --name "W. Wang"
      hubless disambiguate all.csv -o new.csv --decisions decisions.csv --previous old.csv
    """
    args.check_table_output(output, *records, decisions, previous)
    if people is None:
        people = output.with_suffix(f".people{output.suffix}")
        _refuse_to_replace_other_data(people)
    args.check_table_output(people, *records, decisions, previous)
    if people.resolve() == output.resolve():
        raise InputError(f"{people}: is also the output. Give --people another file.")
    how: dict[str, Any] = {"method": method, "random_state": seed, "model": model}
    how |= {"names": name or (), "columns": named_columns(column), "trust_ids": trust_ids}
    with working():
        result = hubless.disambiguate(records, decisions, previous, encoding=encoding, **how)
        show_table(result.records, output)
        show_table(result.people, people)
    print(json.dumps(result.summary) if as_json else _as_text(result.summary))


def _refuse_to_replace_other_data(people: Path) -> None:
    from hubless.formats.spreadsheets import written_headings

    if people.is_file() and not set(written_headings(people)) >= PEOPLE_HEADINGS:
        raise InputError(
            f"{people}: is not a table of people that hubless wrote, and would be lost. "
            "Name another file with --people."
        )


def named_columns(options: list[str] | None) -> dict[str, str]:
    return dict(map(_field_and_heading, options or ()))


def _field_and_heading(option: str) -> tuple[str, str]:
    field, _, heading = option.partition("=")
    if not heading:
        raise InputError(f"--column {option}: give a field and a heading, as in authors=Writers.")
    return field.strip().lower(), heading


def _as_text(summary: dict[str, Any]) -> str:
    names = summary["names"]
    shown = names[:SHOWN_NAMES]
    scores = [score for score in ("precision", "recall", "f", "max_f") if score in summary]
    width = max([len("name"), *(len(row["name"]) for row in shown)])

    def line(label: str, row: dict[str, Any]) -> str:
        cells = [f"{row[count]:,}" for count in ("records", "clusters")]
        cells += ["-" if row[score] is None else f"{row[score]:.3f}" for score in scores]
        return label.ljust(width) + "".join(cell.rjust(11) for cell in cells)

    header = "".join(column.rjust(11) for column in ("records", "clusters", *scores))
    lines = ["name".ljust(width) + header, *(line(row["name"], row) for row in shown)]
    if len(names) > len(shown):
        lines.append(f"... and {len(names) - len(shown):,} smaller names, which --json lists")
    lines.append(line("all", summary))
    for key, title in (("pooled", "All pairs, pooled"), ("b_cubed", "B-cubed")):
        if figures := summary.get(key):
            lines.append(f"{title}: " + ", ".join(f"{k} {v:.3f}" for k, v in figures.items()))
    if summary["decisions"] or summary["decisions_on_absent_records"]:
        lines.append(
            f"Decisions: {summary['decisions']:,} obeyed, "
            f"{summary['decisions_on_absent_records']:,} on records that are absent."
        )
    lines += [
        f"{one['change']}: {one['records']:,} records of {one['previous']} are now {one['person']}"
        for one in summary["changes"][:SHOWN_NAMES]
    ]
    if (more := len(summary["changes"]) - SHOWN_NAMES) > 0:
        lines.append(f"... and {more:,} smaller changes, which the file of people lists")
    return "\n".join(map(printable, lines))
