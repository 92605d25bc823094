"""Which columns of two tables are compared, and whether they hold text or numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hubless.errors import InputError, listed, unknown
from hubless.formats.cells import Table
from hubless.formats.items import find_heading, simplify
from hubless.lexical.tfidf import plain

Pairing = Mapping[str, str] | Sequence[str] | str
MOSTLY = 0.9
EMPTY = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N"}
_SIGN = r"(?:[$€£¥%]|(?i:usd|eur|gbp|jpy|chf|cad|aud))?\s*"
_NUMBER = re.compile(rf"{_SIGN}([-+]?\d[\d.,'\u00a0\u202f]*(?:[eE][-+]\d+)?)\s*{_SIGN}")
_DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})$")


class Column(NamedTuple):
    """The cells of the left table, and then those of the right. An empty number is NaN."""

    name: str
    cells: list[str]
    numbers: np.ndarray | None


def pair_headings(left: Table, right: Table, given: Pairing | None) -> list[tuple[str, str]]:
    """The pairs that are given, as `left=right` or as one heading, or else equal headings."""
    if given:
        asked = given.items() if isinstance(given, Mapping) else _parse(given, left)
        return list(dict.fromkeys((_find(left, one), _find(right, other)) for one, other in asked))
    spelt = {simplify(heading): heading for heading in right.columns}
    pairs = [
        (one, one if one in right.columns else spelt[simplify(one)])
        for one in left.columns
        if simplify(one) in spelt
    ]
    # A heading of keys shows that the first row is a header, and not a record.
    if all(table.key_heading and len(table.columns) == 1 for table in (left, right)):
        return list(zip(left.columns, right.columns, strict=True))
    if not pairs:
        raise InputError(
            f"{left.name} and {right.name} share no heading: one has {listed([*left.columns])}, "
            f"and the other {listed([*right.columns])}. Give each a header, or pair the "
            "columns with --columns LEFT=RIGHT."
        )
    return pairs


def _parse(given: Sequence[str], left: Table) -> Iterator[tuple[str, str]]:
    for text in [given] if isinstance(given, str) else given:
        first = text.partition("=")[0]
        for name in [text] if "," in first and first in left.columns else text.split(","):
            yield name.partition("=")[0], name.rpartition("=")[2]


def _find(table: Table, name: str) -> str:
    if (heading := find_heading(list(table.columns), [name])) is None:
        raise InputError(f"{table.name}: {unknown('column', name, table.columns)}")
    return heading


def row_texts(tables: tuple[Table, Table], given: Pairing | None) -> Iterator[list[str]]:
    """For each table, all the text of each row: of the given columns, or even of unpaired ones."""
    for table, paired in zip(tables, zip(*pair_headings(*tables, given), strict=True), strict=True):
        headings = dict.fromkeys(paired) if given else table.columns
        columns = (joined_column(heading, table.columns[heading]) for heading in headings)
        texts = [column.cells for column in columns if column.numbers is None]
        rows = [" ".join(filter(None, cells)) for cells in zip(*texts, strict=True)]
        if not any(map(plain, rows)):
            raise InputError(
                f"{table.name}: has no text to compare, and quantities alone do not identify a "
                "row. Include a column such as a name or a title."
            )
        yield rows


def joined_column(name: str, *sides: list[str]) -> Column:
    filled = [["" if cell in EMPTY else cell for cell in side] for side in sides]
    numbers = [read for side in filled if (read := as_numbers(side)) is not None]
    cells = [cell for side in filled for cell in side]
    return Column(name, cells, np.concatenate(numbers) if len(numbers) == len(sides) else None)


def as_numbers(cells: list[str]) -> np.ndarray | None:
    """None unless nearly all the filled cells are quantities, such as `$1,299.00` or `12,50 €`.

    Five or more digits in every cell are a code, such as a postcode or a telephone number.
    """
    written = [found[1] if (found := _NUMBER.fullmatch(cell)) else "" for cell in cells]
    filled = sum(map(bool, cells))
    long = Counter(len(cell) for cell in cells if len(cell) >= 5 and cell.isdecimal())
    if sum(map(bool, written)) < MOSTLY * filled or max(long.values(), default=0) > MOSTLY * filled:
        return None
    point = "," if any(map(_DECIMAL_COMMA.search, written)) else "."
    bare = (re.sub(rf"[^\deE+{point}-]", "", number).replace(",", ".") for number in written)
    values = [float(one) if one and one.count(".") < 2 else np.nan for one in bare]
    return np.array(values) if np.isfinite(values).sum() >= MOSTLY * filled else None
