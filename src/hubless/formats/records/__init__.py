"""Bibliographic records, from a table, a database's export, BibTeX, JSON or XML."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.items import simplify
from hubless.formats.parquet import is_parquet, reading_parquet
from hubless.formats.records import columns as table
from hubless.formats.records import tagged
from hubless.formats.records.papers import PAPER_FIELDS, Keep, Paper, author_rows
from hubless.formats.rows import typed_rows
from hubless.formats.spreadsheets import as_text
from hubless.formats.streams import StrPath, content_ending, read_whole
from hubless.formats.tables import read_headed, unguard
from hubless.formats.text import decode, lines_of
from hubless.formats.workbooks import open_content

BATCH_ROWS = 4096
HEAD_CHARACTERS = 2**14
_XML = re.compile(rb"\W*<(\?xml|!DOCTYPE|dblp|xml|Pubmed)")
_BIBTEX = re.compile(r"(\s|(%|Scopus\b|EXPORT DATE)[^\n]*\n)*@\w+\s*[{(]")
_TAGGED = {
    re.compile(r"(^|\r)%0\s\w", re.MULTILINE): tagged.read_refer,
    re.compile(r"(^|\r)TY\s{1,3}[-–]\s", re.MULTILINE): tagged.read_ris,
    re.compile(r"(^|\r)PMID[-–]\s", re.MULTILINE): tagged.read_medline,
    re.compile(r"(^|\r)PT \w+ *[\r\n]+[A-Z]{2} ", re.MULTILINE): tagged.read_web_of_science,
}
_EMBASE_BY_ROW = re.compile(r'^"?TITLE"?,.*^"?AUTHOR NAMES"?,', re.MULTILINE | re.DOTALL)


class Records(NamedTuple):
    """`rows` is the input as given, or a row for each author of each paper.

    `fields` has the same rows as text: `FIELDS`, then any other evidence that the input holds.
    """

    rows: pl.DataFrame
    fields: pl.DataFrame


def read_records(
    path: StrPath,
    keep: Keep | None = None,
    *,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Records:
    """Read the records whose names `keep` accepts. `columns` maps fields to table headings."""
    named = columns or {}
    with open_content(path) as stream:
        head, ending = stream.peek(), content_ending(path)
        if ending == ".xml" or _XML.match(head):
            return _from_papers(_read_xml(path, stream, keep))
        text = _table_or_text(path, stream, encoding)
    if not isinstance(text, str):
        return _from_table(path, text, keep, named)
    if (papers := _read_entries(path, text, ending)) is not None:
        return _from_papers(author_rows(path, papers, keep))
    if _EMBASE_BY_ROW.search(text[:HEAD_CHARACTERS]):
        return _from_table(path, table.transpose_embase(path, _lines(path, text)), keep, named)
    return _from_table(path, _delimited(path, text, {*table.KNOWN, *named.values()}), keep, named)


def read_columns(
    path: StrPath, headings: Sequence[str], encoding: str | None = None
) -> pl.DataFrame:
    """A table that must have these `headings`, which it gets as they are spelt here, as text."""
    with open_content(path) as stream:
        read = _table_or_text(path, stream, encoding)
    rows = _delimited(path, read, headings) if isinstance(read, str) else read
    present = {simplify(column): column for column in reversed(rows.columns)}
    found = {h: h if h in rows.columns else present.get(simplify(h)) for h in headings}
    if missing := [heading for heading in headings if not found[heading]]:
        raise InputError(
            f"{path}: has no column called {missing[0]}. It needs {', '.join(headings)}."
        )
    rows = rows.rename({str(written): heading for heading, written in found.items()})
    return rows.with_columns(table.tidy(as_text(rows[heading])) for heading in headings)


def _table_or_text(
    path: StrPath, stream: io.BufferedReader, encoding: str | None
) -> pl.DataFrame | str:
    if is_parquet(stream.peek()):
        return _read_parquet(path, stream)
    if entries := typed_rows(path, stream, encoding):
        cells = list(map(table.flattened, entries))
        header = list(dict.fromkeys(chain(*cells)))
        return _as_frame(path, header, ([row.get(name, "") for name in header] for row in cells))
    return decode(path, read_whole(path, stream, limits.MAX_TABLE_BYTES), encoding)


def _lines(path: StrPath, text: str) -> Iterator[str]:
    return lines_of(path, (text[at : at + 2**20] for at in range(0, len(text), 2**20)))


def _delimited(path: StrPath, text: str, headings: Iterable[str]) -> pl.DataFrame:
    known = set(map(simplify, headings))
    return _as_frame(
        path, *read_headed(path, _lines(path, text), lambda cell: simplify(cell[:200]) in known)
    )


def _read_xml(path: StrPath, stream: io.BufferedReader, keep: Keep | None) -> pl.DataFrame:
    from hubless.formats.records import dblp, xml_entries

    for mark, read in (
        (b"<Pubmed", xml_entries.read_pubmed),
        (b"<records>", xml_entries.read_endnote),
    ):
        if mark in stream.peek()[:HEAD_CHARACTERS]:
            return author_rows(path, read(path, stream), keep)
    return dblp.read_dump(path, stream, keep)


def _as_frame(path: StrPath, header: list[str], rows: Iterator[list[str]]) -> pl.DataFrame:
    """Columns of strings, with null for an empty cell."""
    limits.check_count(path, len(header), limits.MAX_COLUMNS, "columns")
    frames = [pl.DataFrame(schema=(schema := dict.fromkeys(header, pl.String)))]
    while batch := list(islice(rows, BATCH_ROWS)):
        columns = [
            [unguard(cell) or None for cell in column] for column in zip(*batch, strict=True)
        ]
        frames.append(pl.DataFrame(columns, schema=schema, orient="col"))
    return pl.concat(frames, rechunk=True)


def join_records(paths: Sequence[StrPath], parts: Sequence[Records]) -> Records:
    """Several files as one, with a column that says which file each row is from."""
    if len(parts) == 1:
        return parts[0]
    source = "file"
    while any(source == column.lower() for part in parts for column in part.rows.columns):
        source = f"source_{source}"
    frames = [
        part.rows.with_columns(pl.lit(os.fspath(path)).alias(source))
        for path, part in zip(paths, parts, strict=True)
    ]
    # Files disagree on a column's type where one is Parquet and another is text.
    types = {column.name: column.dtype for frame in frames for column in frame}
    mixed = {c.name for frame in frames for c in frame if c.dtype != types[c.name]}
    frames = [f.with_columns(as_text(c) for c in f if c.name in mixed) for f in frames]
    fields = pl.concat([part.fields for part in parts], how="diagonal")
    return Records(pl.concat(frames, how="diagonal"), fields)


def _read_entries(path: StrPath, text: str, ending: str) -> Iterator[Paper] | None:
    """Read BibTeX or tagged text, or return None. The content decides, as many end in .txt."""
    head = text[:HEAD_CHARACTERS]
    if ending in (".bib", ".bibtex") or _BIBTEX.match(head):
        from hubless.formats.records import bibtex

        return bibtex.read_entries(path, text)
    found = [(mark.start(), read) for form, read in _TAGGED.items() if (mark := form.search(head))]
    lines = (line.rstrip("\r\n") for line in lines_of(path, [text])) if found else ()
    return min(found, key=lambda one: one[0])[1](path, list(lines)) if found else None


def _from_table(
    path: StrPath, rows: pl.DataFrame, keep: Keep | None, named: Mapping[str, str]
) -> Records:
    fields = table.select_fields(path, rows, named)
    if "name" not in fields.columns:
        return _from_papers(author_rows(path, table.read_papers(fields), keep))
    fields = table.author_records(fields)
    if keep is None:
        return Records(rows, fields)
    names = [name for name in fields["name"].drop_nulls().unique() if keep(name)]
    kept = fields["name"].is_in(names)
    return Records(rows.filter(kept), fields.filter(kept))


def _from_papers(fields: pl.DataFrame) -> Records:
    short = [column.name for column in fields if column.name not in PAPER_FIELDS]
    fields = fields.with_columns(table.tidy(fields[field]) for field in ("name", "title", "venue"))
    # The braces that mark an organisation are no part of its name.
    unmarked = pl.col("name", "coauthors").str.replace_all(r"\{([^{};]*)\}", "$1")
    rows = fields.select(short).with_columns(unmarked, pl.col("^position$").cast(pl.Int64))
    return Records(rows, fields)


def _read_parquet(path: StrPath, stream: io.BufferedReader) -> pl.DataFrame:
    with reading_parquet(path, stream) as parquet:
        limits.check_count(path, parquet.metadata.num_rows, limits.MAX_RECORDS, "records")
        read = parquet.read()
        read.validate(full=True)
        try:
            # polars would panic, aloud, at metadata that is not UTF-8.
            rows = pl.DataFrame(read.replace_schema_metadata())
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(
                f"{path}: has a column that cannot be read ({error}). Write it without that one."
            ) from error
    texts = (column for column in rows if column.dtype == pl.String and column.count())
    limits.check_cells(path, (column[column.str.len_bytes().arg_max() or 0] for column in texts))
    return rows
