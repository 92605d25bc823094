"""Examples that carry a class, and the vectors of classes."""

import os
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import webencodings

from hubless.errors import InputError, unknown, warn
from hubless.formats.items import CLASS_HEADINGS, KEY_HEADINGS, find_heading
from hubless.formats.keys import KeyIndex
from hubless.formats.parquet import reading_parquet
from hubless.formats.rows import cell_text, parts_in, typed_rows
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import StrPath, open_seekable
from hubless.formats.tables import read_headed
from hubless.formats.text import lines_of
from hubless.formats.vectors import read_rows
from hubless.formats.workbooks import open_content

NAME_HEADINGS = (*KEY_HEADINGS, "keys", "ids", "path", "file", "filename", "image")
_DECIMAL = re.compile(r" ?[-+]?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)


def read_examples(
    path: StrPath, limit: int | None = None, class_column: str | None = None, **options: Any
) -> Space:
    """Vectors with their `classes`, from a column or array such as `class` or `labels`.

    Without one, keys that mostly repeat are the classes. `options` go to `read_rows`.
    """
    headings = _headings(path)
    column = class_column or find_heading(headings, CLASS_HEADINGS)
    if column is None or column == options.get("key_column"):
        return with_classes(read_rows(path, limit, **options), are_keys=bool(column))

    key_column = options.pop("key_column", None) or find_heading(headings, NAME_HEADINGS)
    is_parquet = os.fspath(path).endswith(".parquet") and Path(path).is_file()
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


def _headings(path: StrPath) -> list[str]:
    """What may be the names of a file's columns or arrays."""
    if Path(path).is_dir():
        return [name for part in parts_in(Path(path))[:1] for name in _headings(part)]
    if not Path(path).is_file():  # a pipe can be read only once
        return []
    with suppress(InputError, zipfile.BadZipFile), open_content(path) as stream:
        if stream.peek().startswith(b"PK\x03\x04"):
            with open_seekable(path, stream) as file:
                return [n.removesuffix(".npy") for n in zipfile.ZipFile(file).namelist()]
        if rows := typed_rows(path, stream):
            return list(next(rows, {}))
        wanted = CLASS_HEADINGS + NAME_HEADINGS
        lines = lines_of(path, webencodings.decode(stream.peek(), "utf-8")[:1])
        header, _ = read_headed(path, lines, lambda cell: cell.lower() in wanted)
        return [] if any(map(_DECIMAL.fullmatch, header)) else [cell.strip() for cell in header]
    return []


def _parquet_column(path: StrPath, column: str, headings: list[str]) -> list[str | None]:
    if column not in headings:
        raise InputError(f"{path}: {unknown('column', column, headings)}")
    with reading_parquet(path) as parquet:
        return [cell_text(cell, ";") or None for cell in parquet.read([column])[column].to_pylist()]
