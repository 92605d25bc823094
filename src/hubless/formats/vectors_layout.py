"""How a text file of vectors is laid out, as told from its first lines."""

import re
from collections import Counter
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from hubless.errors import InputError, warn
from hubless.formats import limits, word2vec
from hubless.formats.streams import StrPath

SAMPLE_LINES = 24
# In a tie, as with vectors of one dimension, the earlier wins.
_DIALECTS = [(b"\t", False), (b"\t", True), (b";", False), (b";", True), (b",", False)]
_DIALECTS += [(b" ", False)]
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_QUOTED = re.compile(rb'"((?:[^"]|"")*)"')
_KEY_HEADINGS = {b"", b"key", b"word", b"token", b"id", b"label", b"name", b"index"}


class Layout(NamedTuple):
    separator: bytes
    decimal_comma: bool
    width: int = 0
    claimed: int | None = None  # the rows that a word2vec header promises
    skipped: int = 0  # the lines above the first vector

    @property
    def is_table(self) -> bool:
        return self.separator != b" "

    def cells(self, line: bytes) -> list[bytes]:
        if not self.is_table:
            return list(filter(None, line.rstrip(b"\r").replace(b"\t", b" ").split(b" ")))
        return line.rstrip(b" \r" + self.separator).split(self.separator)

    def number(self, cell: bytes) -> float | None:
        cell = cell.strip(b' "')
        if self.decimal_comma:
            cell = cell.replace(b",", b".")
        return float(cell) if _NUMBER.fullmatch(cell) else None

    def numbers(self, cells: list[bytes]) -> list[float | None]:
        if b"_" not in b"".join(cells):  # which Python would allow in a number
            with suppress(ValueError):
                return list(map(float, cells))
        return [self.number(cell) for cell in cells]

    def count_values(self, line: bytes) -> int:
        """How many numbers end `line`, the key aside."""
        cells = self.cells(line)[: -limits.MAX_DIMENSIONS - 2 : -1]
        numbers = takewhile(lambda cell: self.number(cell) is not None, cells[:-1])
        return sum(1 for _ in numbers)


def unquote(key: bytes) -> bytes:
    """Undo a spreadsheet's quoting. A lone quotation mark is a key like any other."""
    quoted = key.startswith(b'"') and _QUOTED.fullmatch(key)
    return quoted[1].replace(b'""', b'"') if quoted else key


def find_layout(path: StrPath, head: bytes, limit: int | None) -> Layout:
    """The layout of the file that starts with the whole lines `head`."""
    lines = head.split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES]
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    layout = max(
        (Layout(*dialect) for dialect in _DIALECTS),
        key=lambda layout: sum(layout.count_values(line) for line in lines),
    )
    if header := word2vec.HEADER.fullmatch(lines[first]):
        claimed, width = word2vec.check_header(path, header, limit)
        return layout._replace(width=width, claimed=claimed, skipped=first + 1)
    widths = Counter(width for line in lines if (width := layout.count_values(line)))
    if not widths:
        raise InputError(
            f"{path}, line {first + 1}: is not a key followed by numbers, but starts "
            f"{lines[first][:40].decode(errors='replace')!r}. Give a file of vectors."
        )
    layout = layout._replace(width=widths.most_common(1)[0][0])
    limits.check_shape(f"{path}, line {first + 1}", 1, layout.width, None)
    if layout.is_table:
        layout = layout._replace(skipped=_count_headings(path, lines, layout))
    _check_keys(path, lines[layout.skipped :], layout)
    return layout


def _count_headings(path: StrPath, lines: list[bytes], layout: Layout) -> int:
    """The lines of a table down to its header row, or its title if it has no header."""
    for number, line in enumerate(lines):
        cells = [cell.strip(b' "') for cell in layout.cells(line)]
        if _is_header(cells, b"".join(lines[number + 1 :]), layout):
            return number + 1
        if any(layout.number(cell) is not None for cell in cells[1:]):
            break
    titles = [line for line in lines[:number] if any(layout.cells(line))]
    if any(len(layout.cells(title)) > 1 for title in titles):
        return 0  # these may be faulty vectors, which must not go unseen
    if titles:
        warn(f"{path}: {len(titles)} lines above the first vector are taken for a title.")
    return number


def _is_header(cells: list[bytes], below: bytes, layout: Layout) -> bool:
    names = cells[-layout.width :]
    if len(cells) - layout.width not in (0, 1) or len(set(names)) < len(names) or len(cells) < 2:
        return False
    counting = [b"%d" % number for number in range(layout.width + 1)]
    if names in (counting[:-1], counting[1:]):  # as pandas names columns
        return cells[0].lower() in _KEY_HEADINGS or (layout.width > 2 and b"." in below)
    return all(layout.number(name) is None for name in names)


def _check_keys(path: StrPath, lines: list[bytes], layout: Layout) -> None:
    keys = [cells[0] for line in lines if any(cells := layout.cells(line))]
    decimals = [key for key in keys if layout.number(key) is not None and not key.isdigit()]
    if len(keys) > 1 and len(decimals) == len(keys):
        raise InputError(
            f"{path}, line {layout.skipped + 1}: starts with the number {keys[0].decode()}, as "
            "if the rows had no keys. Put a key first in each row, or save the matrix as .npy."
        )
