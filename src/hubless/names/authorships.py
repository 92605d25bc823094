"""The records of several files as one table, in which each authorship can be named and found."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from hubless.errors import InputError, warn
from hubless.formats.inputs import as_file, is_frame, is_path
from hubless.formats.items import find_heading
from hubless.formats.paths import check_inputs
from hubless.formats.records import Records, join_records, read_records
from hubless.formats.records.columns import tidy
from hubless.formats.records.papers import content_id
from hubless.formats.spreadsheets import as_text
from hubless.names.parsing import fold
from hubless.names.people import parse_name, parse_names
from hubless.names.spellings import Kind, agreement

RESULT_COLUMNS = ("cluster", "person", "confidence")
AMBIGUOUS = -1


class Authorships:
    """`rows` and `fields` are as in `Records`, but an export's repeats of a paper are left out.

    A table with a row for each author keeps all its rows. `firsts` gives each row the first that is
    the same author of the same paper, and `repeats` counts the papers that were there before.
    `twins` are the pairs of such rows that a decision cannot tell apart.
    """

    def __init__(
        self, records: Any, encoding: str | None = None, columns: Mapping[str, str] | None = None
    ) -> None:
        tables = list(records) if isinstance(records, list | tuple) else [records]
        if not tables or not all(is_path(table) or is_frame(table) for table in tables):
            raise InputError("records must be a path or a frame, or a list of them.")
        check_inputs(*tables)
        sources, parts = [], []
        for number, table in enumerate(tables):
            with as_file(table, f"records[{number}]") as file:
                sources.append(str(file))
                parts.append(
                    _named(str(file), read_records(file, encoding=encoding, columns=columns))
                )
        self.source = ", ".join(sources)
        rows, fields = join_records(sources, parts)
        files = np.repeat(np.arange(len(parts)), [len(part.fields) for part in parts])
        firsts, self.repeats = _first_mentions(fields, files)

        is_first = firsts == np.arange(len(firsts))
        kept = is_first | np.array(["position" not in part.fields for part in parts])[files]
        places = np.cumsum(kept) - 1
        keys = _keys(fields)
        is_twin = (keys.hash_rows() == keys[firsts].hash_rows()).to_numpy()
        named = np.where(kept & ~is_twin, places, places[firsts])
        self._all_keys = keys.with_columns(row=named)
        self.firsts, self.keys = places[firsts][kept], keys.filter(kept)
        self.twins = [(row, one) for row, one in enumerate(named[kept].tolist()) if row != one]
        if not kept.all():  # What only a repeat says, such as an ORCID or a given name, is kept.
            group = pl.Series(np.where(kept, np.arange(len(kept)), firsts))
            filled = pl.all().backward_fill().over(group)
            fullest = pl.col("name").get(pl.col("name").str.len_chars().arg_max()).over(group)
            rows, fields = rows.select(filled), fields.select(filled).with_columns(fullest)
        self.rows, self.fields = rows.filter(kept), fields.filter(kept)

    def find(self, record: str | None, name: str | None) -> int | None:
        """The row, or None, or `AMBIGUOUS`. The name may be spelt otherwise than in the records."""
        authors = self._authors.get(record, ())
        rows = {row for written, row in authors if written == name}
        if not rows and authors:
            block = parse_name(name or "").block
            rows = {row for written, row in authors if parse_name(written or "").block == block}
        return AMBIGUOUS if len(rows) > 1 else next(iter(rows), None)

    @cached_property
    def _authors(self) -> dict[str | None, list[tuple[str, int]]]:
        authors: dict[str | None, list[tuple[str, int]]] = {}
        for record, name, row in self._all_keys.iter_rows():
            authors.setdefault(record, []).append((name, row))
        return authors


def _keys(fields: pl.DataFrame) -> pl.DataFrame:
    return fields.select("record_id", pl.col("name").str.replace(r"^\{(.*)\}$", "$1"))


def _named(source: str, records: Records) -> Records:
    """Give the rows the `record_id` and `name` by which decisions and later runs know them."""
    rows, fields = records
    if fields["record_id"].has_nulls():
        seen: Counter[str] = Counter()
        content = fields.select("record_id", "name", "coauthors", "title", "venue", "year")
        made_up = [own or content_id(texts, seen) for own, *texts in content.iter_rows()]
        fields = fields.with_columns(record_id=pl.Series(made_up, dtype=pl.String))
    for key in _keys(fields):
        heading = find_heading(rows.columns, [key.name])
        if heading and tidy(as_text(rows[heading])).equals(tidy(key)):
            rows = rows.rename({heading: key.name})
        else:
            rows = _set_aside(source, rows, key.name).with_columns(key)
    for heading in RESULT_COLUMNS:
        rows = _set_aside(source, rows, heading)
    return Records(rows, fields)


def _set_aside(source: str, rows: pl.DataFrame, heading: str) -> pl.DataFrame:
    """Spreadsheets and databases take `Cluster` and `cluster` for one column."""
    for old in [column for column in rows.columns if column.lower() == heading]:
        kept = f"previous_{old}"
        while kept in rows.columns:
            kept = f"previous_{kept}"
        warn(f"{source} already has a column {old}, which is kept as {kept}.")
        rows = rows.rename({old: kept})
    return rows


def _first_mentions(fields: pl.DataFrame, files: np.ndarray) -> tuple[np.ndarray, int]:
    """For each row, the first with the same author and paper; and the count of repeated papers."""
    names = fields["name"].fill_null("")
    people = parse_names(names.unique(maintain_order=True))
    absent = [pl.lit(None, pl.String).alias(c) for c in ("doi", "position") if c not in fields]
    table = fields.with_columns(*absent, file=files, row=pl.int_range(pl.len())).with_columns(
        block=pl.Series([people[name].block for name in names], dtype=pl.String),
        again=(pl.col("position").cast(pl.Int64).diff() <= 0).fill_null(False).cum_sum(),
    )
    table = table.with_columns(entry=pl.struct("file", "record_id", "title", "again").rle_id())
    shared = pl.col("doi", "title", "year", "venue", "coauthors", "position").first()
    entries = table.group_by("entry", maintain_order=True).agg(shared, "block")

    papers: list[int] = []
    by_doi: dict[str, int] = {}
    by_content: dict[tuple, list[int]] = {}
    dois: dict[int, str] = {}
    for entry, doi, title, year, venue, coauthors, position, blocks in entries.iter_rows():
        if not position and coauthors:
            blocks = [*blocks, *(parse_name(name).block for name in coauthors.split(";"))]
        words = "".join(c if c.isalnum() else " " for c in fold(title or "")).split()
        # Editorials of one year in two journals are two.
        content = "".join(words), year, frozenset(blocks), len(words) == 1 and fold(venue or "")
        alike = by_content.setdefault(content, []) if words else []
        # Two DOIs are two papers.
        paper = by_doi.get(doi, next((p for p in alike if not (doi and p in dois)), entry))
        papers.append(paper)
        alike += [paper] * (paper not in alike)
        if doi:
            by_doi[doi], dois[paper] = paper, doi

    table = table.with_columns(
        paper=pl.Series(papers, dtype=pl.Int64).gather(table["entry"]),
        namesake=pl.int_range(pl.len()).over("entry", "block"),
    ).with_columns(first=pl.col("row").first().over("paper", "block", "namesake"))
    firsts = table["first"].to_numpy().astype(int)
    rows = np.flatnonzero(firsts != np.arange(len(firsts)))
    for row, *pair in zip(rows, names[rows], names[firsts[rows]], strict=True):
        if agreement(*map(people.__getitem__, pair)).kind == Kind.CONFLICTING:
            firsts[row] = row  # John Smith's "Book review" is not Jane Smith's
    return firsts, table.filter(firsts != np.arange(len(firsts)))["entry"].n_unique()
