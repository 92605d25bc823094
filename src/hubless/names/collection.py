"""Records as the methods see them: blocks of one abbreviated name, and their words."""

import re
from collections.abc import Container, Iterable
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl
from scipy import sparse

from hubless.errors import InputError
from hubless.names.people import Person, fold, parse_name, signatures

MAX_RECORDS_PER_NAME = 5000
MAX_COAUTHORS = 50
_WORD = re.compile(r"\w\w+")
STOP_WORDS = frozenset(
    _WORD.findall(
        "about across after against all among an and any are as at be before between but by can "
        "do does during for from has have how in into is it its more most no not of off on one or "
        "other our out over some than that the their them then there these this through to toward "
        "towards two under up upon via was we what when where which while who why with within "
        "without you your"
    )
)


class Collection:
    """The records of a `fields` frame. `blocks` holds the rows that have a name and some text."""

    def __init__(self, fields: pl.DataFrame) -> None:
        self.fields = fields
        self.people = [parse_name(name or "") for name in fields["name"]]
        self.names = rows_by_name(self.people)
        for name, rows in self.names.items():
            if len(rows) > MAX_RECORDS_PER_NAME:
                raise InputError(
                    f"the name {name} has {len(rows):,} records, and the limit is "
                    f"{MAX_RECORDS_PER_NAME:,}. Split them, by full name or by subject."
                )
        self.signatures = signatures(self.people)
        self.coauthors = [
            _others(byline or "", person)
            for byline, person in zip(fields["coauthors"], self.people, strict=True)
        ]
        self.titles, self.venues = _words(fields["title"]), _words(fields["venue"])
        texts = zip(self.coauthors, self.titles, self.venues, strict=True)
        self.has_text = np.array([any(text) for text in texts], bool)
        usable = {name: rows[self.has_text[rows]] for name, rows in self.names.items()}
        self.blocks = {name: rows for name, rows in usable.items() if len(rows)}

    @cached_property
    def words(self) -> sparse.csr_array:
        """The slides' features: which words a record has, in any field."""
        bylines = (
            [word for person in people for word in (*person.given, person.surname) if len(word) > 1]
            for people in self.coauthors
        )
        return count_matrix(map(chain, bylines, self.titles, self.venues)).sign()

    @cached_property
    def terms(self) -> sparse.csr_array:
        """For TF-IDF: counts of whole co-author names, and of all title and venue words."""
        titles, venues = (_words(self.fields[field], ()) for field in ("title", "venue"))
        return count_matrix(map(chain, self.coauthors, titles, venues))


def rows_by_name(people: list[Person]) -> dict[str, np.ndarray]:
    """The rows of each abbreviated name, such as `J. Smith`, in order of first appearance."""
    rows: dict[str, list[int]] = {}
    for row, person in enumerate(people):
        if person.surname:
            rows.setdefault(person.block.title(), []).append(row)
    return {name: np.array(members) for name, members in rows.items()}


def count_matrix(documents: Iterable[Iterable]) -> sparse.csr_array:
    """A row for each document, and a column for each distinct token."""
    vocabulary: dict[object, int] = {}
    columns: list[int] = []
    ends = [0]
    for tokens in documents:
        columns.extend(vocabulary.setdefault(token, len(vocabulary)) for token in tokens)
        ends.append(len(columns))
    counts = sparse.csr_array(
        (np.ones(len(columns)), np.array(columns, np.int64), ends),
        shape=(len(ends) - 1, max(len(vocabulary), 1)),
    )
    counts.sum_duplicates()
    return counts


def _others(byline: str, author: Person) -> list[Person]:
    """The co-authors without the ambiguous name itself, which every record of it would share."""
    own = author.block
    people = map(parse_name, byline.split(";", MAX_COAUTHORS)[:MAX_COAUTHORS])
    return [person for person in people if person.surname and person.block != own]


def _words(texts: pl.Series, left_out: Container[str] = STOP_WORDS) -> list[list[str]]:
    words = {
        text: [word for word in _WORD.findall(fold(text or "")) if word not in left_out]
        for text in set(texts)
    }
    return [words[text] for text in texts]
