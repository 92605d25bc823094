"""Vectors as lines of text: word2vec, GloVe, fastText, CSV and TSV.

A columnar parser takes the file a block at a time. A block that it cannot take as it stands goes
line by line instead, which copes with what is merely untidy and names the line of what is wrong.
"""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, repeat, takewhile
from statistics import median

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.formats.tables import unquote
from hubless.formats.text import decode, decoded
from hubless.formats.vectors import projector, rows, word2vec
from hubless.formats.vectors.columns import Choice, choose_columns
from hubless.formats.vectors.layout import NUMBER, Layout, find_layout
from hubless.formats.vectors.matrices import (
    GrowingMatrix,
    first_non_finite,
    non_finite,
    refuse_summary_rows,
)
from hubless.formats.vectors.request import Request

BLOCK_BYTES = 2**24
FIRST_BLOCK_BYTES = 2**18

_ENDS_IN_NUMBER = re.compile(rb" [\d.]*\d$")
Rows = tuple[list[bytes], np.ndarray]


def read(request: Request, stream: io.BufferedReader) -> Space:
    blocks = _line_blocks(request, stream)
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    layout, columns = find_layout(request, head)
    body = b"".join(head.split(b"\n", layout.skipped)[layout.skipped :])
    blocks = chain([body], blocks)
    if layout.separator != " " and columns:  # a table, which unlike a vocabulary is all text
        blocks = _in_utf8(request, blocks, layout.skipped)
    if not columns:
        return _read_keyed(request, blocks, layout)
    lines = (
        line.decode(errors="backslashreplace") for block in blocks for line in io.BytesIO(block)
    )
    if metadata := projector.find_metadata(request, columns):
        every_column = Choice(None, list(range(len(columns))))
        matrix = rows.read_delimited(request, lines, layout, columns, every_column).matrix
        return Space(projector.read_keys(request, metadata, len(matrix)), matrix)
    choice = choose_columns(request, columns, typed=False)
    is_plain = choice == Choice(0, list(range(1, len(columns)))) and columns[1].kind != "list"
    # R quotes keys between spaces, and only quotes keep a decimal comma from a separator.
    has_quotes = {" ": columns[0].name is not None, ",": layout.decimal_comma}.get(layout.separator)
    if is_plain and not has_quotes:
        space = _read_keyed(request, blocks, layout)
    else:
        space = rows.read_delimited(request, lines, layout, columns, choice)
    space = space.replace(key_heading=None if choice.key is None else columns[choice.key].name)
    return space if layout.separator == " " else refuse_summary_rows(request.path, space)


def _in_utf8(request: Request, blocks: Iterator[bytes], line: int) -> Iterator[bytes]:
    """What is UTF-8 stays so, as --encoding may be meant for another of a command's files."""
    for block in blocks:
        try:
            block.decode()
        except UnicodeDecodeError:
            block = decode(request.path, b"\n" * line + block, request.encoding)[line:].encode()
        line += block.count(b"\n")
        yield block


def _read_keyed(request: Request, blocks: Iterator[bytes], layout: Layout) -> Space:
    """Lines of a key and then only its numbers, which is how large files come."""
    path, limit = request.path, request.limit
    expected = min(filter(None, (layout.claimed, limit)), default=None)
    matrix = GrowingMatrix(path, layout.width, expected)
    keys: list[bytes] = []
    line = layout.skipped + 1
    for block in blocks:
        if limit:
            block = _first_lines(block, limit - len(keys), layout)
        line_ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        # Short lines would make polars fill every column with nulls, far past the block's size.
        parsed = _parse_columns(block, layout) if line_ends * layout.width < len(block) else None
        new_keys, values = parsed or _parse_lines(path, block, line, layout)
        matrix.append(values)
        keys += new_keys
        line += line_ends
        if len(keys) == limit:
            break
    if layout.claimed is not None:
        if len(keys) < layout.claimed and block[-1:].strip():  # `head` leaves whole lines
            raise _cut_off(f"{path}, line {line}")
        word2vec.check_count(path, len(keys), layout.claimed, limit)
    if layout.separator == " " and (unsure := list(filter(_ENDS_IN_NUMBER.search, keys))):
        example = unsure[0].decode(errors="replace")
        warn(
            f"{path}: {len(unsure):,} keys end in a number, as {example!r} does. "
            "If that is rather a value too many, mend the row."
        )
    if layout.separator != " " and layout.claimed is None:
        return Space([unquote(key.decode()) for key in keys], matrix.finish())
    return word2vec.as_vocabulary(request, keys, matrix.finish())


def _line_blocks(request: Request, stream: io.BufferedReader) -> Iterator[bytes]:
    """Whole lines that end in LF, few at first so that a small limit reads little."""
    head, rest = stream.peek(), b""
    sizes = (min(FIRST_BLOCK_BYTES * 4**step, BLOCK_BYTES) for step in chain(range(4), repeat(4)))
    blocks: Iterator[bytes] = takewhile(
        bool, (stream.read(n) + stream.readline(BLOCK_BYTES) for n in sizes)
    )
    if b"\0" in head:  # UTF-16
        blocks = map(str.encode, decoded(request.path, blocks, request.encoding))
    for block in blocks:
        is_old_mac = b"\r" in head and b"\n" not in head
        block = rest + (block.replace(b"\r", b"\n") if is_old_mac else block)
        end = block.rfind(b"\n") + 1
        limits.check_cells(request.path, [block[: max(0, block.find(b"\n"))], rest := block[end:]])
        yield from filter(None, [block[:end]])
    yield from filter(None, [rest])


def _first_lines(block: bytes, count: int, layout: Layout) -> bytes:
    """`block` down to its `count`th vector, so that faults past the limit do not matter."""
    filled_lines = re.finditer(rb"[^ \t\r\n%s].*\n?" % layout.separator.encode(), block)
    last = next(islice(filled_lines, min(count, len(block) + 1) - 1, None), None)
    return block[: last.end()] if last else block


def _parse_columns(block: bytes, layout: Layout) -> Rows | None:
    """The rows of `block`, one for each line, or None unless every line is in perfect order."""
    import polars as pl

    first = block[: block.find(b"\n")].rstrip(b"\r")
    columns = [str(column) for column in range(layout.width)]
    schema: dict[str, type[pl.DataType]] = {"key": pl.String, **dict.fromkeys(columns, pl.Float32)}
    if first.endswith(layout.separator.encode()):
        schema["end"] = pl.String
    if first.startswith(codecs.BOM_UTF8):  # part of a key, here, but polars would drop it
        return None
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            quote_char=None,
            schema=schema,
            raise_if_empty=False,
            decimal_comma=layout.decimal_comma,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    if frame["key"].null_count() or ("end" in schema and frame["end"].count()):
        return None
    values = frame[:, 1 : layout.width + 1].to_numpy()
    if first_non_finite(values) is not None:
        return None
    return frame["key"].cast(pl.Binary).to_list(), values


def _parse_lines(path: StrPath, block: bytes, first_line: int, layout: Layout) -> Rows:
    keys, vectors = [], []
    lines = block.decode(errors="surrogateescape").split("\n") if block.strip() else []
    for number, line in enumerate(lines):
        if not any(cells := _cells(line, layout)):
            continue
        place = f"{path}, line {first_line + number}"
        values = _numbers(cells[-layout.width :], layout)
        if number == len(lines) - 1 and (len(cells) <= layout.width or values[-1] is None):
            raise _cut_off(place)
        key = _key(place, cells, layout)
        keys.append(key.encode(errors="surrogateescape"))
        if None in values:
            cell = cells[values.index(None) - layout.width]
            raise InputError(f"{place}: {cell[:40]!r} is not a number. Mend or remove that row.")
        with np.errstate(over="ignore"):
            vectors.append(np.array([values], np.float32))
        if first_non_finite(vectors[-1]) is not None:
            raise non_finite(place, key)
    return keys, np.concatenate(vectors or [np.empty((0, layout.width), np.float32)])


def _cells(line: str, layout: Layout) -> list[str]:
    """Quotation marks are left alone: in a vocabulary they are words, or part of one."""
    if layout.separator != " ":
        return line.rstrip(" \r" + layout.separator).split(layout.separator)
    cells = list(filter(None, line.rstrip("\r").replace("\t", " ").split(" ")))
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    # The key may be white space itself.
    return [indent[:-1], *cells] if indent and len(cells) == layout.width else cells


def _numbers(cells: list[str], layout: Layout) -> list[float | None]:
    if (joined := "".join(cells)).isascii() and "_" not in joined:  # Python would allow either
        with suppress(ValueError):
            return list(map(float, cells))
    bare = (cell.strip(' "').replace(",", "." if layout.decimal_comma else "?") for cell in cells)
    return [float(cell) if NUMBER.fullmatch(cell) else None for cell in bare]


def _key(place: str, cells: list[str], layout: Layout) -> str:
    """What stands before the values: one cell, or a phrase that the separator has split."""
    parts, values = cells[: -layout.width], cells[-layout.width :]
    key = layout.separator.join(parts)
    if layout.separator != " ":
        whole = key == layout.separator or unquote(key) != key
    else:
        # A number in a key, as in "route 66", is written with fewer decimals than the values are.
        numbers = [part for part in parts[1:] if _numbers([part], layout) != [None]]
        usual = median(map(_decimals, values)) if numbers else 0
        whole = all(part[0].isdecimal() and 2 * _decimals(part) < usual for part in numbers)
    if len(parts) == 1 or (parts and whole):
        return key
    raise InputError(
        f"{place}: has {len(cells) - 1:,} values after its key, where "
        f"{'the other rows have' if layout.claimed is None else 'the header says'} "
        f"{layout.width:,}. Mend or remove that row."
    )


def _decimals(number: str) -> int:
    return len(number.partition(".")[2] or number.partition("e")[2])


def _cut_off(place: str) -> InputError:
    return InputError(
        f"{place}: is cut off inside this row. Download the file again, or remove the row."
    )
