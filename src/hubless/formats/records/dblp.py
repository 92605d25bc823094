"""DBLP's XML, as a stream of entries in constant memory."""

import io
import re
from collections.abc import Iterator
from html.entities import name2codepoint
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl
from lxml import etree

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.records.attribution import Values
from hubless.formats.records.papers import Keep, Paper, author_rows
from hubless.formats.records.xml_entries import elements, first_text, text_of
from hubless.formats.streams import StrPath, open_bytes, read_whole

PUBLICATIONS = ("article", "inproceedings", "proceedings", "book", "incollection", "data")
THESES = ("phdthesis", "mastersthesis")
PERSON_PAGES = ("www", "person")
VENUE_TAGS = ("journal", "booktitle", "school", "publisher")
_HOMONYM_NUMBER = re.compile(r" \d{4}$")


def read_dump(path: StrPath, stream: io.BufferedReader, keep: Keep | None) -> pl.DataFrame:
    """A row for each author that `keep` accepts, with the person's main name as `author_id`.

    A person's page lists their aliases after that name. A disambiguation page holds papers that
    DBLP has not yet assigned to people, so those get no id. A page may come before or after its
    papers.
    """
    people: dict[str, str | None] = {}
    rows = author_rows(path, _publications(path, stream, keep, people), keep)
    main_names = pl.Series(list(people.values()), dtype=pl.String)
    return rows.with_columns(pl.col("author_id").replace(list(people), main_names))


def _publications(
    path: StrPath, stream: io.BufferedReader, keep: Keep | None, people: dict[str, str | None]
) -> Iterator[Paper]:
    found = False
    for element in elements(path, stream, PUBLICATIONS + THESES + PERSON_PAGES, _OnlyTheDtd(path)):
        authors = [(text, one) for one in element.iterchildren("author") if (text := text_of(one))]
        if element.tag in PERSON_PAGES:
            if element.get("key", "").startswith("homepages/") and authors:
                is_ambiguous = "disambiguation" in element.get("publtype", "")
                for alias, _ in authors if is_ambiguous else authors[1:]:
                    people[alias] = None if is_ambiguous else authors[0][0]
            continue
        names = [_HOMONYM_NUMBER.sub("", text) for text, _ in authors]
        found = found or bool(names)
        if any(map(keep or bool, names)):
            shared = {
                "record_id": element.get("key"),
                "doi": " ".join(map(text_of, element.iterchildren("ee"))),
                "title": first_text(element, "title"),
                "venue": first_text(element, *VENUE_TAGS),
                "year": first_text(element, "year"),
            }
            author_ids: Values = [text for text, _ in authors]
            orcids = [one.get("orcid") for _, one in authors]
            yield Paper(names, shared, {"author_id": author_ids, "orcid": orcids})
    if not found:
        raise InputError(
            f"{path}: is XML, but has no DBLP publication with an author. "
            "Give DBLP's, PubMed's or EndNote's XML, or export the records as BibTeX, RIS or CSV."
        )


class _OnlyTheDtd(etree.Resolver):
    """Serves DBLP's DTD from beside the file, and lets the XML reach nothing else."""

    def __init__(self, path: StrPath) -> None:
        self._path = path

    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:
        name = PurePosixPath(url or "").name
        if not re.fullmatch(r"dblp[\w.-]*\.dtd", name):
            raise InputError(
                f"{self._path}: refers to {url!r}, and no file but dblp.dtd is ever read for it. "
                "Remove that declaration."
            )
        beside = Path(self._path).with_name(name)
        if not beside.is_file():
            # DBLP's entities are HTML's Latin-1 letters, so a missing DTD does no harm.
            letters = ((name, code) for name, code in name2codepoint.items() if code > 127)
            return self.resolve_string(
                "".join(f'<!ENTITY {n} "&#{c};">' for n, c in letters), context
            )
        with open_bytes(beside) as stream:
            return self.resolve_string(read_whole(beside, stream, limits.MAX_LINE_BYTES), context)
