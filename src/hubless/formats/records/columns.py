"""Records in a table: one row an author, or one row a paper as the databases export it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import polars as pl

from hubless.errors import InputError, unknown
from hubless.formats.items import simplify
from hubless.formats.records import bylines
from hubless.formats.records.headings import CUMULATIVE, PLAIN, TABLES, Headings
from hubless.formats.records.papers import (
    FIELDS,
    TEXT_FIELDS,
    Paper,
    bare_doi,
    make_paper,
    without_empty,
)
from hubless.formats.rows import cell_text
from hubless.formats.spreadsheets import as_text
from hubless.formats.streams import StrPath
from hubless.formats.tables import split_rows

KNOWN = frozenset(simplify(h) for table in TABLES.values() for h in chain(*table.values()))
UNREAD = ("abstract_inverted_index", "reference", "references")  # which would make many columns
_WITH_ID = re.compile(r"(.*?) ?\((\d{5,})\)")


def select_fields(path: StrPath, rows: pl.DataFrame, named: Mapping[str, str]) -> pl.DataFrame:
    """Return the fields as text, with `name` if each row is an author and `authors` if not."""
    found = _find_columns(path, rows.columns, named)
    fields: dict[str, pl.Series] = {}
    for field, columns in found.items():
        cells = [as_text(rows.get_column(column)) for column in columns]
        if field in ("authors", "coauthors"):
            cells = list(map(_lines_as_items, cells))
        texts = [pl.lit(tidy(column)) for column in cells]
        joined = pl.concat_str(texts, separator="; ", ignore_nulls=True).replace("", None)
        fields[field] = pl.select(joined if field in CUMULATIVE else pl.coalesce(texts)).to_series()
    if "authors" in fields and "coauthors" in fields:
        fields.setdefault("name", fields["authors"])
    # Embase has an empty column Name.
    if "name" in fields and "authors" in fields:
        filled = 2 * fields["name"].count() >= fields["authors"].count()
        if "name" in named or (filled and "authors" not in named):
            fields.setdefault("coauthors", fields.pop("authors"))
        else:
            del fields["name"]
    if not fields.keys() & (TEXT_FIELDS if "name" in fields else ["authors"]):
        missing, flag = "name", "authors=HEADING for a paper's list, or --column name"
        if "name" in fields:
            missing, flag = "title, coauthors or venue", "title"
        headings = ", ".join(repr(column[:40]) for column in rows.columns[:40])
        raise InputError(
            f"{path}: has no column called {missing}. The columns found are: {headings}. Add a "
            f"header row, or give --column {flag}=HEADING."
        )
    if rows.is_empty():
        raise InputError(f"{path}: has a header but no records. Export it again.")
    return pl.DataFrame(fields)


def tidy(text: pl.Series) -> pl.Series:
    spaced = text.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    return spaced.replace("", None)


def author_records(fields: pl.DataFrame) -> pl.DataFrame:
    """`FIELDS` and any others that are filled, with the co-authors joined by semicolons."""
    absent = {field: pl.lit(None, pl.String) for field in FIELDS if field not in fields.columns}
    fields = fields.with_columns(**absent)
    cells = fields["coauthors"].drop_nulls().unique()
    by_commas = bylines.commas_separate_authors(cells)
    joined = [
        ";".join(filter(bylines.is_real_name, bylines.split_byline(cell, by_commas))) or None
        for cell in cells
    ]
    others = [f for f in (*TEXT_FIELDS, "doi") if f in fields.columns and f not in FIELDS]
    if "doi" in others:
        fields = fields.with_columns(bare_doi())
    return without_empty(fields.select(*FIELDS, *others)).with_columns(
        pl.col("coauthors").replace(cells, pl.Series(joined, dtype=pl.String)),
        # pandas writes 1997 as 1997.0 when some years are missing.
        pl.col("year").str.replace(r"^(\d+)[.,]0+$", "$1"),
    )


def read_papers(fields: pl.DataFrame) -> Iterator[Paper]:
    by_commas = bylines.commas_separate_authors(fields["authors"].drop_nulls())
    for row in fields.iter_rows(named=True):
        if text := row.get("run_together"):
            names = bylines.split_run_together(text)
        else:
            names = bylines.split_byline(row["authors"] or "", by_commas)
        while names and not names[-1] and not (row["authors"] or "").endswith("|"):
            names.pop()
        # Scopus puts the id after a full name, which is surer than a second list.
        numbered = [_WITH_ID.fullmatch(name) for name in names]
        if any(numbered):
            names = [one[1] if one else name for one, name in zip(numbered, names, strict=True)]
            row["author_id"] = "|".join(one[2] if one else "" for one in numbered)
        groups = filter(None, map(str.strip, (row.get("organisations") or "").split(";")))
        yield make_paper([*names, *map(bylines.as_organisation, groups)], row)


def transpose_embase(path: StrPath, lines: Iterable[str]) -> pl.DataFrame:
    """Embase's export "by row": a line a field, with each of its items in a cell."""
    entries: list[dict[str, str]] = []
    for _, (heading, *cells) in split_rows(path, lines, ","):
        if heading == "TITLE":
            entries.append({})
        if entries and simplify(heading) in KNOWN:
            entries[-1][heading] = "; ".join(filter(None, map(str.strip, cells)))
    return pl.DataFrame(entries, dict.fromkeys(chain(*entries), pl.String))


def flattened(value: Any, name: str = "") -> dict[str, str]:
    """A JSON record as cells, under headings such as `author.name`."""
    if isinstance(value, dict):
        if value.keys() & {"family", "literal"} and name.startswith("author"):
            value = {"name": _csl_name(value)} | value
        parts = (
            flattened(part, f"{name}.{key}".lstrip("."))
            for key, part in value.items()
            if key not in UNREAD
        )
        return {heading: cell for part in parts for heading, cell in part.items()}
    if not (isinstance(value, list) and any(isinstance(part, dict) for part in value)):
        return {name: cell_text(value, "; ")}
    rows = [flattened(part, name) for part in value]
    lists = {key: [row.get(key, "") for row in rows] for key in chain(*rows)}
    is_byline = name in ("author", "authors", "authorships")
    return {
        key: json.dumps(cells, ensure_ascii=False) if is_byline else cell_text(cells, "; ")
        for key, cells in lists.items()
    }


def _csl_name(person: dict[str, Any]) -> str:
    if person.get("literal"):
        return bylines.as_organisation(cell_text(person["literal"]))
    family = cell_text(
        [person.get(part) for part in ("dropping-particle", "non-dropping-particle", "family")]
    )
    return cell_text([family.strip(), person.get("given"), person.get("suffix")], ", ")


def _lines_as_items(cells: pl.Series) -> pl.Series:
    """Treat line breaks as separators between names, unless the cell has another separator."""
    wrapped = cells.str.contains(r"[,;|]|\sand\s").fill_null(True)
    return cells.zip_with(wrapped, cells.str.strip_chars().str.replace_all(r"\s*\n\s*", "; "))


def _find_columns(
    path: StrPath, columns: list[str], named: Mapping[str, str]
) -> dict[str, list[str]]:
    """Find each field's columns, from the user's `named` headings or the likeliest vendor's."""
    present = {simplify(column): column for column in reversed(columns)}
    plain = {*map(simplify, chain(*PLAIN.values())), "publisher"}

    def distinctive_headings(headings: Headings) -> int:
        return len(set(map(simplify, chain(*headings.values()))) & present.keys() - plain)

    # A plain table may well have a column `source` or `ti`, which alone makes it no export.
    likely = [TABLES["plain"]] + [
        headings
        for headings in TABLES.values()
        if any(simplify(h) in present for h in headings.get("authors", PLAIN["authors"]))
    ]
    export = max(likely, key=distinctive_headings)
    found: dict[str, list[str]] = {}
    for field, heading in named.items():
        if field not in PLAIN:
            raise InputError(f"--column {field}={heading}: {unknown('field', field, PLAIN)}")
        if heading not in columns and simplify(heading) not in present:
            raise InputError(f"{path}: {unknown('column', heading, columns)}")
        found[field] = [heading if heading in columns else present[simplify(heading)]]
    taken = set(chain(*found.values()))
    for headings in (export, PLAIN):
        for field, options in headings.items():
            held = [present[key] for key in map(simplify, options) if key in present]
            if field not in found and (
                free := [c for c in held if c not in taken or field == "doi"]
            ):
                found[field] = free
        taken.update(*(found[field] for field in found if field != "run_together"))
    return found
