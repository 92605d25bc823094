"""Examples that carry a class, and the vectors of classes."""

import re
import zipfile
from collections.abc import Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from hubless.errors import InputError, unknown, warn
from hubless.formats.items import CLASS_HEADINGS, KEY_HEADINGS, find_heading
from hubless.formats.keys import KeyIndex
from hubless.formats.parquet import reading_parquet
from hubless.formats.spaces import Space, number_rows
from hubless.formats.spreadsheets import as_text
from hubless.formats.streams import StrPath, open_bytes, open_seekable, reporting_damage
from hubless.formats.tables import TITLE_LINES, Row, choose_separator, lines_of
from hubless.formats.vectors import read_rows

NAME_HEADINGS = (*KEY_HEADINGS, "keys", "ids", "path", "file", "filename", "image")
_DECIMAL = re.compile(r" ?[-+]?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)


def read_examples(
    path: StrPath, limit: int | None = None, class_column: str | None = None, **options: Any
) -> Space:
    """Vectors with their `classes`, from a column or array such as `class` or `labels`.

    Without one, keys that mostly repeat are the classes. `options` go to `read_rows`.
    """
    headings, is_parquet = _headings(path)
    column = class_column or find_heading(headings, CLASS_HEADINGS)
    if column is None or column == options.get("key_column"):
        return with_classes(read_rows(path, limit, **options), are_keys=bool(column))

    key_column = options.pop("key_column", None) or find_heading(headings, NAME_HEADINGS)
    if is_parquet and key_column and not options.get("vector_column") and "vector" in headings:
        space = read_rows(path, limit, key_column=key_column, **options)
        # Read apart from the vectors, because a class may be null and a key may not.
        return space.replace(classes=_parquet_column(path, column, headings)[: len(space.keys)])
    space = read_rows(path, limit, key_column=column, **options)
    named = key_column and read_rows(path, limit, key_column=key_column, **options)
    keys = named.keys if named else number_rows(len(space.keys))
    return space.replace(keys=keys, classes=space.keys)


def with_classes(space: Space, are_keys: bool = False) -> Space:
    """`space` with a class or None for each row. Keys that mostly repeat are taken as classes."""
    if space.classes:
        return space
    if are_keys or 2 * len(set(space.keys)) <= len(space.keys):
        return space.replace(keys=number_rows(len(space.keys)), classes=space.keys)
    return space.replace(classes=[None] * len(space.keys))


def one_row_per_class(space: Space, names: Sequence[str]) -> Space:
    """A vector for each class, named by its key or its class, whichever has more of `names`.

    A class with several rows, such as several descriptions, gets their mean.
    """
    keys, matrix = space
    if None not in space.classes:
        by_class = [str(name) for name in space.classes]
        keys = max(by_class, keys, key=lambda found: (class_rows(names, found) >= 0).sum())
    rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
    if len(rows) < len(keys):
        of_row = np.array([rows[key] for key in keys])
        sums = np.zeros((len(rows), matrix.shape[1]))
        np.add.at(sums, of_row, matrix)
        matrix = (sums / np.bincount(of_row)[:, None]).astype(np.float32)
    return space.replace(keys=list(rows), matrix=matrix, classes=())


def class_rows(classes: Sequence[str | None], names: Sequence[str]) -> np.ndarray:
    """The row among `names` of each of `classes`, or −1."""
    index = KeyIndex(names)
    found = {name: index.find(name) for name in dict.fromkeys(classes) if name is not None}
    rows = {name: row for name, row in found.items() if row is not None}
    return np.array([rows.get(name or "", -1) for name in classes], np.int64)


def warn_of_unknown_classes(examples: Space, classes: Space, outcome: str) -> None:
    """Warn of the examples whose class has no vector, and say what happens to them."""
    rows = class_rows(examples.classes, classes.keys)
    missing = [name for name, row in zip(examples.classes, rows, strict=True) if name and row < 0]
    if missing:
        hint = unknown("class", missing[0], classes.keys).partition(" Choose from")[0]
        warn(
            f"{classes.name}: lacks {len(set(missing)):,} of the examples' classes, so "
            f"{len(missing):,} of {len(rows):,} examples {outcome}. The first: {hint}"
        )


def _headings(path: StrPath) -> tuple[list[str], bool]:
    """What may be the names of a file's columns or arrays, and whether it is Parquet."""
    if Path(path).is_dir():
        first = min(Path(path).rglob("*.parquet"), default=None)
        return (_headings(first)[0] if first else []), False
    if not Path(path).is_file():  # a pipe can be read only once
        return [], False
    with open_bytes(path) as stream:
        head = stream.peek()
        if head.startswith(b"PAR1") and b"\0" in head:
            with open_seekable(path, stream) as file, reading_parquet(path, file) as parquet:
                return parquet.schema_arrow.names, True
        if head.startswith(b"PK\x03\x04"):
            with open_seekable(path, stream) as file, reporting_damage(path):
                return [n.removesuffix(".npy") for n in zipfile.ZipFile(file).namelist()], False
    text = head.decode(
        "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace"
    )
    if text.lstrip().startswith(("{", "[")):
        return re.findall(r'"([^"]+)"\s*:', text), False
    return _header(list(islice(lines_of(text), TITLE_LINES))), False


def _header(lines: list[str]) -> list[str]:
    """Above the first row of numbers, the row with most of the headings that are looked for."""

    def best(rows: list[Row]) -> tuple[int, list[str]]:
        above = takewhile(lambda row: not any(map(_DECIMAL.fullmatch, row.cells)), rows)
        headers = [[cell.strip() for cell in row.cells] for row in above if len(row.cells) > 1]
        wanted = CLASS_HEADINGS + NAME_HEADINGS
        return max(((sum(c.lower() in wanted for c in h), h) for h in headers), default=(0, []))

    return best(choose_separator(lines, "\t,;|", lambda _, rows: best(rows)[0])[1])[1]


def _parquet_column(path: StrPath, column: str, headings: list[str]) -> list[str | None]:
    import polars as pl

    if column not in headings:
        raise InputError(f"{path}: {unknown('column', column, headings)}")
    with reading_parquet(path) as parquet:
        return as_text(pl.Series(parquet.read([column])[column])).to_list()
