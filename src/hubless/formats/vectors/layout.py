"""How a text file of vectors is laid out, as told from its first lines."""

import re
from itertools import pairwise, takewhile
from statistics import mode
from typing import NamedTuple

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.tables import Row, choose_separator
from hubless.formats.vectors import word2vec
from hubless.formats.vectors.columns import SAMPLE_ROWS, Column, Kind, names_keys
from hubless.formats.vectors.request import Request

NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.I | re.A)
WHOLE = re.compile(r"[-+]?\d{1,30}", re.A)
# As JSON, Python, NumPy, PyTorch and PostgreSQL print a vector; or bare, with a decimal point.
_LIST = re.compile(r"(?:array\(|tensor\()?[\[({]+\s*(?=[-+.\d]|np\.|nan)([^\]}]*)[\])}].*", re.S)
_BARE_LIST = re.compile(r"(?=.*\.)[-+.\de]+([, ] *[-+.\de]+)+", re.I)
_QUOTED_LIST = re.compile(r'"\[[-+\d.\s][^"]*\]"[^\n]*')
_GAPS = {"", "na", "n/a", "#n/a", "null", "none"}


class Layout(NamedTuple):
    separator: str
    decimal_comma: bool = False
    skipped: int = 0  # the lines above the first vector
    width: int = 0  # the cells of a row, less one for the key
    claimed: int | None = None  # the rows that a word2vec header promises
    words: int = 1  # this and the next are as `split_rows` takes them
    padded: bool = False


def list_items(cell: str) -> list[str]:
    """The numbers of a cell that holds a whole vector. Empty for any other, such as (1.5)."""
    inside = listed[1] if (listed := _LIST.fullmatch(cell)) else cell
    if not (listed or _BARE_LIST.fullmatch(cell)) or re.fullmatch(r"\([^ ,]*\)", cell):
        return []
    inside = re.sub(r"np\.\w+\(", "", inside) if "np." in inside else inside
    return inside.replace(")", " ").replace(",", " ").split()


def is_printed_list(cell: str) -> bool:
    """For typed formats, in which a database may have left a vector as text."""
    return cell.startswith("[") and len(list_items(cell)) > 1 and is_list(cell)


def is_list(cell: str) -> bool:
    return any(map(NUMBER.fullmatch, list_items(cell)[:1]))


def find_layout(request: Request, head: bytes) -> tuple[Layout, list[Column]]:
    """The layout of the file that starts with the whole lines `head`, and its columns.

    Under a word2vec header there is nothing to choose, and so no columns are given.
    """
    path, text = request.path, head.decode(errors="surrogateescape")
    # Where lists are quoted, any cell may run over many lines: NumPy wraps them, and texts do.
    ends = [end.end() for end in _QUOTED_LIST.finditer(text)]
    top = text[: ends[-1]].split("\n") if ends else text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    lines, words = [f"{line}\n" for line in top], int(not ends)
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    separator, rows = choose_separator(lines, "\t ;,|", _merit, words=words)
    rows = _without_empty_columns(rows[:SAMPLE_ROWS])
    filled = [row for row in rows if _count_values(separator, row.cells)]
    numbers = (cell for row in filled for cell in row.cells[1:] if "," in cell)
    layout = Layout(separator, any(map(NUMBER.fullmatch, numbers)), words=words)
    if header := word2vec.HEADER.fullmatch(lines[first].encode(errors="surrogateescape")):
        claimed, width = word2vec.check_header(path, header, request.limit)
        return layout._replace(skipped=first + 1, width=width, claimed=claimed), []
    if not filled:
        raise InputError(
            f"{path}, line {first + 1}: starts {lines[first][:40].rstrip()!r}, and no line near "
            "it is a vector. Give a key first in each row, then only numbers."
        )
    if separator == " ":  # a key may hold spaces too
        width = mode(_count_values(" ", cells) for _, cells in filled)
        filled = [Row(line, [" ".join(c[:-width]), *c[-width:]]) for line, c in filled if c[width:]]
    size = mode(len(cells) for _, cells in filled)
    limits.check_shape(f"{path}, line {first + 1}", 1, size - 1, None)
    names, skipped = _find_header(request, rows, filled, size, separator)
    sample = [cells for line, cells in filled if line > skipped and len(cells) == size]
    columns = _describe(names, sample or [filled[0].cells])
    keys = [cells[0] for cells in sample]
    joined = [key for key in keys if re.search(r"\s-?\d*[.,]\d+(e[-+]?\d+)?$", key[-40:])]
    if len(joined) == len(keys) > 1 and not names and not request.key_column:
        raise InputError(
            f"{path}, line {skipped + 1}: has {keys[0][:40]!r} where its key should be. Put the "
            "same separator after the key as between the numbers, or give --key-column 1."
        )
    padded = all(lines[line - 1].partition(separator)[2][:1] == " " for line, _ in filled)
    return layout._replace(skipped=skipped, width=size - 1, padded=padded), columns


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    """A line may end in a separator, and a spreadsheet pads each row to the length of all."""
    usual = mode([len(cells) for _, cells in rows] or [0])
    size = max((len(_tidy(cells)) for _, cells in rows if len(cells) == usual), default=0)
    return [Row(n, _tidy(c) + [""] * (min(size, len(c)) - len(_tidy(c)))) for n, c in rows]


def _tidy(cells: list[str]) -> list[str]:
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count_values(separator: str, cells: list[str]) -> int:
    if separator == " ":
        return sum(1 for _ in takewhile(NUMBER.fullmatch, cells[:0:-1]))
    # White space inside a cell is rather a key with one kind of it after, and the rest another.
    lists = [
        c for c in cells if "," in c or c[:1] in "[({" or (separator != "\t" and len(cells) > 1)
    ]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells[1:])
    return numbers + sum(len(list_items(cell)) for cell in lists if not NUMBER.fullmatch(cell))


def _merit(separator: str, rows: list[Row]) -> int:
    # A table may also split at white space, but then loses the end of a key such as "class 1".
    weight = 1 if separator == " " else 2
    split = [cells for _, cells in rows[:SAMPLE_ROWS] if cells[1:] or cells[0][:1] == "["]
    return weight * sum(_count_values(separator, _tidy(cells)) for cells in split)


def _find_header(
    request: Request, rows: list[Row], filled: list[Row], size: int, separator: str
) -> tuple[list[str] | None, int]:
    """The headings, and the lines down to them, or down to the end of a title with none below."""
    above = [row for row in rows if row.line <= filled[0].line]
    for line, cells in above:
        below = [cell for row in filled if row.line > line for cell in row.cells[size > 1 :]]
        # R gives its row names no heading.
        names = [""] * (len(cells) == size - 1 > 1) + cells
        fits = len(names) == size and below and any(names[size > 1 :])
        if fits and _is_header(request, names, below, separator):
            return [names[0].removeprefix("# "), *names[1:]], line
    titles = [_tidy(cells) or [""] for _, cells in above[:-1]]
    unmarked = [cells for cells in titles if not cells[0].startswith("#")]  # as `savetxt` marks
    if any(separator == " " or cells[1:] or cells[0].count('"') % 2 for cells in unmarked):
        return None, 0  # these may be faulty vectors, which must not go unseen
    if titles:
        warn(f"{request.path}: {len(titles)} lines above the first vector are taken for a title.")
    return None, filled[0].line - 1


def _is_header(request: Request, names: list[str], below: list[str], separator: str) -> bool:
    numbers = [name for name in names if NUMBER.fullmatch(name)]
    if not numbers:
        return len(set(names[1:])) == len(names[1:]) and not any(map(list_items, names))
    # pandas heads columns with their numbers, and people with years. Either could be a vector.
    values = [int(number) for number in numbers if WHOLE.fullmatch(number)]
    steps = {after - before for before, after in pairwise(values)}
    counts = values[:1] in ([0], [1]) and steps <= {1}
    are_years = bool(steps) and 0 not in steps and all(1500 < value < 2200 for value in values)
    if len(values) < len(numbers) or not (counts or are_years):
        return False
    decimals = any(NUMBER.fullmatch(cell) and not WHOLE.fullmatch(cell) for cell in below)
    if names_keys(names[0]) or (names[0] == request.key_column and names[0] not in numbers):
        return decimals or separator != " "
    if separator == " " or len(numbers) < (3 if numbers[0] == "1" else 2):
        return False
    if not decimals and (are_years or len(numbers) > 4):
        raise InputError(
            f"{request.path}: the row {separator.join(names)[:40]!r} may be a header or a vector. "
            f"Give --key-column {names[0]} if it is a header, and otherwise write decimals in it."
        )
    return decimals


def _describe(names: list[str] | None, rows: list[list[str]]) -> list[Column]:
    samples = [list(cells) for cells in zip(*rows, strict=True)]
    kinds = [_kind(cells) for cells in samples]
    for place, name in enumerate(names or ()):  # identifiers that have been through floats
        if names_keys(name) and all(re.fullmatch(r"\d{1,30}\.0+", c) for c in samples[place]):
            kinds[place] = "whole"
    # Keys may be numbers as well as words, and `007` is none.
    plain = all(NUMBER.fullmatch(key) and not re.match(r"0\d", key) for key in samples[0])
    if kinds[0] != "list" and (not plain or (kinds[0] == "real" and names_keys((names or "?")[0]))):
        kinds[0] = "text"
    if not names and "list" not in kinds:  # text amid the numbers is a fault, not a column
        start = kinds.index("real") if "real" in kinds else 2
        kinds[start:-1] = ["real" if kind == "text" else kind for kind in kinds[start:-1]]
    return [Column(names[n] if names else None, kinds[n], samples[n]) for n in range(len(kinds))]


def _kind(cells: list[str]) -> Kind:
    """That of most cells, so that a faulty one is refused with its line and not passed over."""
    cells = [cell for cell in cells if cell.lower() not in _GAPS]
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    if 2 * len(numbers) >= len(cells):
        return "whole" if numbers and all(map(WHOLE.fullmatch, numbers)) else "real"
    return "list" if 2 * sum(map(is_list, cells)) >= len(cells) else "text"
