"""Entries of a bibliography, as one record for each of their authors."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import polars as pl

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.records.attribution import Byline, Values
from hubless.formats.records.bylines import is_real_name
from hubless.formats.records.headings import CUMULATIVE, Headings
from hubless.formats.streams import StrPath

FIELDS = ("record_id", "name", "author_id", "coauthors", "title", "venue", "year")
# These are columns only where some record has them.
AUTHOR_FIELDS = ("affiliation", "email", "orcid")
PAPER_FIELDS = ("keywords", "abstract")
TEXT_FIELDS = ("coauthors", "title", "venue", *AUTHOR_FIELDS, *PAPER_FIELDS)
# More would make the rows of a collaboration's paper grow with the square of its authors.
MAX_COAUTHORS = 50
BATCH_PAPERS = 2000
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d")
_CITATION = re.compile(r" \(\d{4}\).*Date of Publication.*")

Keep = Callable[[str], bool]


class Paper(NamedTuple):
    names: list[str]
    shared: Mapping[str, str | None]  # record_id, doi, title, venue, year, and `PAPER_FIELDS`
    own: Mapping[str, Values]  # author_id and `AUTHOR_FIELDS`, an item for each name


def gather(tags: Mapping[str, str], headings: Headings) -> dict[str, str]:
    """An entry's fields, from the texts under its tags."""
    fields = {}
    for field, options in headings.items():
        if texts := list(filter(None, map(tags.get, options))):
            fields[field] = "; ".join(texts) if field in CUMULATIVE else texts[0]
    return fields


def make_paper(names: list[str], fields: Mapping[str, str | None]) -> Paper:
    """From an export's `fields`, each of which holds the items of all authors in one text."""
    byline, own = Byline(names), {}
    for field, assign in (
        ("author_id", byline.ids),
        ("affiliation", byline.affiliations),
        ("email", byline.emails),
        ("orcid", byline.orcids),
    ):
        if names and (text := fields.get(field)) and (values := assign(text)):
            own[field] = values
    year = _YEAR.search(fields.get("year") or "")
    venue = _CITATION.sub("", fields.get("venue") or "")
    return Paper(names, {**fields, "year": year and year[0], "venue": venue}, own)


def author_rows(path: StrPath, papers: Iterable[Paper], keep: Keep | None) -> pl.DataFrame:
    """A row for each author that `keep` accepts, with their `position` in the byline, from 1."""
    schema = dict.fromkeys((*FIELDS, "doi", "position", *AUTHOR_FIELDS, *PAPER_FIELDS), pl.String)
    shared = ("record_id", "title", "venue", "year", "doi", *PAPER_FIELDS)
    made_up: Counter[str] = Counter()
    frame, entries, anonymous, crowded = pl.DataFrame(schema=schema), enumerate(papers, 1), [], 0
    number = 0
    while batch := list(islice(entries, BATCH_PAPERS)):
        texts: list[list[str | None]] = []
        authors: dict[str, Values] = {field: [] for field in schema if field not in shared}
        of_paper: list[int] = []
        for number, paper in batch:
            cells = [paper.shared.get(field) or None for field in shared]
            key = cells[0] or f"entry {number}"
            limits.check_count(f"{path}, {key}", len(paper.names), limits.MAX_AUTHORS, "authors")
            places = [place for place, name in enumerate(paper.names) if is_real_name(name)]
            if not places:
                anonymous.append(key)
            crowded += len(places) > MAX_COAUTHORS + 1
            count = _add_authors(authors, paper, places, keep)
            of_paper += [len(texts)] * count
            texts.append([cells[0] or content_id([*paper.names, *cells[1:4]], made_up), *cells[1:]])
        # Gathered, not repeated, so that a paper's authors share one copy of its abstract.
        common = pl.DataFrame(texts, dict.fromkeys(shared, pl.String), orient="row")
        common = common.with_columns(bare_doi())[pl.Series(of_paper, dtype=pl.UInt32)]
        own = pl.DataFrame(authors, dict.fromkeys(authors, pl.String))
        frame.vstack(own.hstack(common).select(*schema), in_place=True)
        limits.check_count(path, len(frame), limits.MAX_RECORDS, "records")
    if len(anonymous) == number and (number or keep is None):
        raise InputError(f"{path}: holds no entry with an author. Export it again, with authors.")
    if anonymous:
        warn(
            f"{path}: {len(anonymous):,} of {number:,} entries have no author, "
            f"such as {anonymous[0]!r}, and give no records."
        )
    if crowded:
        warn(
            f"{path}: {crowded:,} of {number:,} entries have over {MAX_COAUTHORS + 1} authors. "
            f"Each author has a row, with the {MAX_COAUTHORS} nearest in the list as co-authors."
        )
    return without_empty(frame)


def content_id(texts: Iterable[str | None], seen: Counter[str]) -> str:
    """An id that stays the same wherever the record stands. An exact repeat is also numbered."""
    content = "\n".join(text or "" for text in texts).encode(errors="replace")
    seen[key := f"r{blake2b(content, digest_size=6).hexdigest()}"] += 1
    return key if seen[key] == 1 else f"{key}-{seen[key]}"


def bare_doi() -> pl.Expr:
    """The column `doi` in lower case, without the address or label that may stand around it."""
    text = pl.col("doi").str.to_lowercase().str.replace_all("%2f", "/")
    return text.str.extract(r"(10\.\d+(?:\.\d+)*/\S+)").str.strip_chars_end(".,;")


def without_empty(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(c.name for c in frame if c.name in FIELDS or c.null_count() < len(c))


def _add_authors(
    columns: dict[str, Values], paper: Paper, places: list[int], keep: Keep | None
) -> int:
    names = [paper.names[place] for place in places]
    kept = [at for at, name in enumerate(names) if keep is None or keep(name)]
    for at in kept:
        first = max(0, min(at - MAX_COAUTHORS // 2, len(names) - MAX_COAUTHORS - 1))
        others = names[first:at] + names[at + 1 : first + MAX_COAUTHORS + 1]
        columns["name"].append(names[at])
        columns["position"].append(str(places[at] + 1))
        columns["coauthors"].append(";".join(others) or None)
    for field in ("author_id", *AUTHOR_FIELDS):
        values = paper.own.get(field)
        columns[field] += [values[places[at]] for at in kept] if values else [None] * len(kept)
    return len(kept)
