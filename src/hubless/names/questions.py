"""What to ask a person next, and what to show them with it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from hubless.names.authorships import AMBIGUOUS, Authorships
from hubless.names.decisions import HEADINGS
from hubless.names.register import People

SHOWN = 5
ASPECTS = {
    "name": "names",
    "title": "papers",
    "coauthors": "coauthors",
    "affiliation": "addresses",
    "email": "emails",
    "venue": "venues",
    "year": "years",
}


class Question(NamedTuple):
    """`decision` lacks only `same`. `aspects` has the texts of each side, and those they share."""

    decision: dict[str, str]
    records: tuple[int, int]  # how many each side has
    aspects: dict[str, tuple[list[str], list[str], list[str]]]

    def as_row(self) -> dict[str, str | None]:
        """For a spreadsheet."""
        described = {
            f"{aspect}_{side}": "; ".join(texts)
            for aspect, sides in self.aspects.items()
            for side, texts in zip(("a", "b", "shared"), sides, strict=True)
        }
        sizes = {"records_a": str(self.records[0]), "records_b": str(self.records[1])}
        return {**self.decision, "same": None, **sizes, **described}


def open_questions(authorships: Authorships, people: People) -> Iterator[tuple[int, int]]:
    """The pairs of rows, but for those that a decision could not name."""
    for first, second in map(np.ndarray.tolist, people.questions):
        keys = [authorships.keys.row(row) for row in (first, second)]
        rows = [authorships.find(*key) if key[1] else AMBIGUOUS for key in keys]
        if AMBIGUOUS not in rows and rows[0] != rows[1]:
            yield first, second


def as_decision(authorships: Authorships, pair: tuple[int, int]) -> dict[str, str]:
    cells = [cell for row in pair for cell in authorships.keys.row(row)]
    return dict(zip(HEADINGS, cells, strict=False))


def describe(authorships: Authorships, people: People, pair: tuple[int, int]) -> Question:
    """On each side, the record that is asked about comes first."""
    sides = [authorships.fields[rows] for rows in people.sides(*pair)]
    aspects = {}
    for field in filter(authorships.fields.columns.__contains__, ASPECTS):
        ours, theirs = (_commonest(side[field]) for side in sides)
        shared = ours.filter(ours.is_in(theirs.implode()))
        aspects[ASPECTS[field]] = (
            ours[:SHOWN].to_list(),
            theirs[:SHOWN].to_list(),
            shared[:SHOWN].to_list(),
        )
    return Question(as_decision(authorships, pair), (len(sides[0]), len(sides[1])), aspects)


def _commonest(texts: pl.Series) -> pl.Series:
    texts = texts.drop_nulls()
    if texts.name == "coauthors":
        texts = pl.Series(texts.name, [one for text in texts for one in text.split(";")], pl.String)
    counts = texts.to_frame().group_by(texts.name, maintain_order=True).len()
    return counts.sort("len", descending=True, maintain_order=True)[texts.name]
