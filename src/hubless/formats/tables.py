"""The one reader of delimited text, as spreadsheets and scripts write it. Every cell stays text.

Vectors, pairs and records differ only in what tells them that a line was split rightly: numbers,
known words or known headings. Each gives that as the `merit` of `choose_separator`.
"""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.streams import StrPath

TITLE_LINES = 30
SAMPLE_LINES = 2000
# What pandas, R and polars call the column of row labels that they add.
INDEX_HEADING = re.compile(r"|index|unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1", re.I)
FORMULA = r"^'*(\s*[-=+@＝＋－＠]|[\t\r])"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Row(NamedTuple):
    line: int
    cells: list[str]


def unquote(cell: str) -> str:
    """Undo a spreadsheet's quoting. A lone quotation mark is a word like any other."""
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def unguard(cell: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA, cell) else cell


def choose_separator(
    lines: list[str], separators: str, merit: Callable[[str, list[Row]], Any], *, words: int = 2
) -> tuple[str, list[Row]]:
    """The first of the `separators` with the greatest merit, and `lines` as it splits them."""
    splits: list[tuple[str, list[Row]]] = [(separator, []) for separator in separators]
    for separator, rows in splits:
        with suppress(InputError):  # with the wrong separator, quotation marks make no sense
            rows.extend(split_rows("", lines, separator, words=words, padded=True))
    return max(splits, key=lambda split: merit(*split))


def split_rows(
    path: StrPath,
    lines: Iterable[str],
    separator: str,
    *,
    first_line: int = 1,
    words: int = 0,
    quoted: bool = True,
    padded: bool = False,
) -> Iterator[Row]:
    """The rows that are not blank. A space as `separator` stands for any run of spaces and tabs.

    The first `words` cells are words, which lie on one line and may be a stray quotation mark.
    Cells are `padded` where a space may follow the separator.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    unread, given_back = iter(lines), deque[str]()
    taken: list[str] = []

    def take() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(unread, ""):
            taken.append(line)
            yield line

    def parse_quotes() -> list[str] | None:
        given_back.appendleft(taken.pop())
        skip = padded or separator == " "
        try:
            cells = next(
                csv.reader(take(), delimiter=separator, strict=True, skipinitialspace=skip)
            )
        except csv.Error:
            return None
        ran_on = len(taken) > 1 and any(taken[0][-1] in cell for cell in cells[:words])
        return None if len(cells) < words or ran_on else cells

    number = first_line
    for line in take():
        has_quotes = quoted and '"' in line
        if not has_quotes or (cells := parse_quotes()) is None:
            given_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            line = line.rstrip("\r\n")
            if has_quotes and not words:
                cells = _split_undoubled(f"{path}, line {number}", line, separator)
            else:
                cells = re.findall(r"[^ \t]+", line) if separator == " " else line.split(separator)
        if any(cell.strip(" \t") for cell in cells):
            yield Row(number, [cell.lstrip(" ") for cell in cells] if padded else cells)
        number += len(taken)
        taken.clear()


def _split_undoubled(place: str, line: str, separator: str) -> list[str]:
    """IEEE and others quote a cell without doubling the quotation marks inside it."""
    mark = re.escape(separator)
    cells = re.findall(rf'{mark}(?:(")(.*?)("(?={mark}(?! )|$)|$)|([^{mark}]*))', separator + line)
    if any(opening and not closing for opening, _, closing, _ in cells):
        raise InputError(
            f"{place}: has a quotation mark that is not closed as it should be, or is cut off. "
            "Close it, and double any that stand inside the cell."
        )
    return [inside + bare for _, inside, _, bare in cells]


def read_headed(
    path: StrPath, lines: Iterator[str], is_heading: Callable[[str], bool]
) -> tuple[list[str], Iterator[list[str]]]:
    """The distinct headings of a table, and its rows, each with a cell for each.

    The header is the line near the top with the most cells that pass `is_heading`, and whatever
    stands above that is a title.
    """

    def merit(row: Row) -> tuple[int, bool, int]:
        cells = [cell for cell in (cell.strip(' "') for cell in row.cells) if cell]
        return sum(map(is_heading, cells)), len(cells) > 1, -row.line

    top = list(islice(lines, SAMPLE_LINES))
    if re.match(r"\s*(<[\w?!][^<>]*>\s*(<|$)|[\[{]\s*[\[{\"]\s*\n)", "".join(top[:3])):
        raise InputError(f"{path}: is markup or JSON, and not a table. Export it as CSV.")
    separator, rows = choose_separator(
        top[:TITLE_LINES], "\t,;|", lambda _, rows: max(map(merit, rows), default=())
    )
    if not rows:
        return [], iter(())
    start = max(rows, key=merit).line - 1
    latest = "\n"  # only the last line of a file can lack its end, as when it was cut off
    body = split_rows(
        path,
        ((latest := line) for line in chain(top[start:], lines)),
        separator,
        first_line=start + 1,
        quoted=separator != "\t" or _quotes_cells(iter(top[start:])),
        padded=f"{separator} " in top[start],
    )
    header = next(body, Row(0, [])).cells
    while header and not header[-1].strip():
        header.pop()
    # In Scopus's older exports, a row has as many of these cells as it has texts.
    ragged = [at for at, name in enumerate(header) if re.fullmatch(r"Funding Text \d+", name)]

    def fit(row: Row) -> list[str]:
        cells, may_be_cut = row.cells, latest[-1] not in "\r\n"
        if ragged and (end := len(cells) - len(header) + ragged[-1] + 1) >= ragged[0]:
            cells[ragged[0] : end] = (cells[ragged[0] : end] + [""] * len(ragged))[: len(ragged)]
        return fit_row(path, Row(row.line, cells), len(header), may_be_cut)

    return _distinct(header), map(fit, body)


def fit_row(path: StrPath, row: Row, width: int, may_be_cut: bool = False) -> list[str]:
    """Exactly `width` cells. Empty ones beyond them are dropped."""
    line, cells = row
    if len(cells) >= width and not any(map(str.strip, cells[width:])):
        return cells[:width]
    cause = f"has {len(cells)} cells, where the table has {width} columns"
    raise InputError(
        f"{path}, line {line}: {'is cut off' if may_be_cut and len(cells) < width else cause}. "
        "Give every column a heading and a cell, and quote any cell that holds the separator."
    )


def _quotes_cells(lines: Iterator[str]) -> bool:
    """Whether a TSV quotes cells, as a spreadsheet does. In most, quotation marks are just text."""
    header = next(lines)
    tabs = header.rstrip().count("\t")
    whole = needed = None
    for line in (line for line in lines if '"' in line):
        if not line.rstrip().count("\t") <= tabs <= line.count("\t"):
            return True
        for cell in (cell for cell in line.rstrip("\r\n").split("\t") if '"' in cell):
            whole = whole is not False and unquote(cell) != cell
            needed = needed or cell == '""' or bool(set(cell[1:-1]) & set('",;'))
    return header.startswith('"') or bool(whole and needed)


def _distinct(header: list[str]) -> list[str]:
    """The headings, with a number after any that repeats."""
    names: dict[str, None] = {}
    for column, heading in enumerate(header, 1):
        while heading in names:
            heading += f"_{column}"
        names[heading] = None
    return list(names)
