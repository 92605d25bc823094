"""The lines of a list of pairs as cells, from the first pair on.

Two columns of words give little to go by, so the vocabulary settles what the layout leaves open.
"""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hubless.formats.pair_headers import header_columns

SEPARATORS = "\t;, "
SAMPLE_LINES = 2000
TITLE_LINES = 10
NOTE_LINES = 20

IsKnown = Callable[[str], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(lines: list[str], is_known: IsKnown) -> tuple[list[Row], tuple[int, int]]:
    """The rows below any title and header, and the columns of source and target."""
    separator = _choose_separator(lines[:SAMPLE_LINES], is_known)
    rows = list(_split(lines, separator))
    if separator == "\t":  # lists joined together may differ, as MUSE's do
        rows = [row if row.cells[1:] else _respace(row, is_known) for row in rows]
    start, columns = _find_start(rows, separator, is_known)
    return rows[start:], columns


def _choose_separator(lines: list[str], is_known: IsKnown) -> str:
    """The one that splits the most lines into known words; failing that, into any."""

    def fit(separator: str) -> tuple[int, int]:
        rows = [row.cells for row in _split(lines, separator) if row.cells[1:]]
        # Spaces also split titles and phrases, so they count for less.
        weight = 1 if separator == " " else 2
        return weight * sum(any(map(is_known, cells[:3])) for cells in rows), weight * len(rows)

    return max(SEPARATORS, key=fit)


def _respace(row: Row, is_known: IsKnown) -> Row:
    words = _cells(row.cells[0], " ")
    may_be_title = row.line <= TITLE_LINES and not all(map(is_known, words))
    return Row(row.line, words) if len(words) == 2 and not may_be_title else row


def _find_start(rows: list[Row], separator: str, is_known: IsKnown) -> tuple[int, tuple[int, int]]:
    titles = _count_titles(rows, separator)
    for index, row in enumerate(rows[titles:TITLE_LINES], titles):
        if columns := header_columns(row.cells):
            return index + 1, columns
        if any(map(is_known, row.cells[:2])):
            break
    return titles, (0, 1)


def _count_titles(rows: list[Row], separator: str) -> int:
    """Titles are the first rows that fill one cell; or, split at spaces, unlike any row below."""
    widths = [sum(map(bool, row.cells)) for row in rows[:SAMPLE_LINES]]
    below = set(widths[min(TITLE_LINES, len(widths) // 2) :])
    for index, width in enumerate(widths[:TITLE_LINES]):
        if width > 1 and (separator != " " or width in below or width == 2):
            return index
    return 0


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    start = 0
    while start < len(lines):
        end = _row_end(lines, start, separator)
        cells = _cells("\n".join(lines[start:end]), separator)
        if any(cells):
            yield Row(start + 1, cells)
        start = end


def _row_end(lines: list[str], start: int, separator: str) -> int:
    """A row is one line, unless a quoted note after the pair runs on."""
    line = lines[start]
    if line.count('"') % 2 and separator != " ":
        before, opening, _ = line.rpartition(f'{separator}"')
        if opening and separator in before and not before.count('"') % 2:
            for end in range(start + 1, min(start + NOTE_LINES, len(lines))):
                if lines[end].count('"') % 2:
                    return end + 1
    return start + 1


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.findall(r"[^ \t]+", line)
    cells = line.split(separator)
    # A quotation mark may also be a word, written as it is.
    if '"' in line and cells[:2] != ['"', '"']:
        with suppress(csv.Error):
            [cells] = csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
    return [cell.strip(" \t") for cell in cells]
