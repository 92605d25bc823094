"""Limits on the size of inputs. They are far above real files, and catch corrupt headers."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from hubless.errors import InputError

MAX_ROWS = 200_000_000
MAX_DIMENSIONS = 100_000
MAX_VALUES = 32_000_000_000
MAX_LINE_BYTES = 2**24
MAX_UNPACKED_BYTES = 2**38
# These files are held whole in memory: lists of pairs or names, and records other than DBLP's.
MAX_LIST_BYTES = 2**28
MAX_TABLE_BYTES = 2**31
MAX_RECORDS = 50_000_000
MAX_COLUMNS = 10_000  # of records
MAX_AUTHORS = 20_000
# Deflate reaches about 1,000 to 1, and only on one repeated byte; real text stays under 30 to 1.
MAX_PACKING_RATIO = 500
PACKING_GRACE_BYTES = 2**26
MAX_CONFIG_VALUES, MAX_CONFIG_LEVELS = 100_000, 12


def check_shape(place: str | os.PathLike[str], rows: int, width: int, limit: int | None) -> int:
    """Refuse a matrix past the limits before allocating it. Return how many rows to read."""
    if width > MAX_DIMENSIONS or rows > MAX_ROWS:
        raise InputError(
            f"{place}: claims {rows:,} vectors of {width:,} dimensions, past the limit of "
            f"{MAX_ROWS:,} vectors or {MAX_DIMENSIONS:,} dimensions. Check that the file is "
            "sound and has one vector a row."
        )
    wanted = rows if limit is None else min(rows, limit)
    if wanted * width > MAX_VALUES:
        raise InputError(
            f"{place}: claims {rows:,} vectors of {width:,} dimensions, past the limit of "
            f"{MAX_VALUES:,} values. Read only the first vectors, by setting a limit."
        )
    return wanted


def check_cells(path: str | os.PathLike[str], cells: Iterable[Any]) -> None:
    """Refuse a line or a cell past the limit."""
    for cell in cells:
        if isinstance(cell, str | bytes) and len(cell) > MAX_LINE_BYTES:
            raise InputError(
                f"{path}: has a line or a cell past the limit of {MAX_LINE_BYTES:,} characters, "
                f"which starts {cell[:20]!r}. Split or remove it."
            )
        if isinstance(cell, list | dict):
            check_cells(path, cell.values() if isinstance(cell, dict) else cell)


def check_count(path: str | os.PathLike[str], count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"{path}: has more than the limit of {most:,} {what}. Split it.")


def check_unpacked(path: str | os.PathLike[str], unpacked: int, packed: int) -> None:
    """Refuse an archive of `packed` bytes that holds, or claims to hold, `unpacked` bytes."""
    most = min(MAX_UNPACKED_BYTES, max(PACKING_GRACE_BYTES, MAX_PACKING_RATIO * packed))
    if unpacked > most:
        raise InputError(
            f"{path}: unpacks to more than {most:,} bytes, past the limit of {MAX_PACKING_RATIO} "
            f"times its size or {MAX_UNPACKED_BYTES >> 30} GiB. If you trust it, unpack it first."
        )


def check_config_size(given: Mapping[str, Any]) -> None:
    """Refuse YAML aliases that refer to themselves, or that multiply as they nest."""
    pending, count = [(str(key), value, 1) for key, value in given.items()], 0
    while pending:
        key, value, level = pending.pop()
        if (count := count + 1) > MAX_CONFIG_VALUES or level > MAX_CONFIG_LEVELS:
            raise InputError(
                f"config at {key}: has more than {MAX_CONFIG_VALUES:,} values or "
                f"{MAX_CONFIG_LEVELS} levels. Remove YAML aliases that nest or refer to themselves."
            )
        if isinstance(value, Mapping | list | tuple):
            parts = value.values() if isinstance(value, Mapping) else value
            pending += ((key, part, level + 1) for part in parts)
