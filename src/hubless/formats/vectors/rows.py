"""Tables of vectors that are read a row at a time: any that is not just a key and its numbers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from hubless.errors import InputError
from hubless.formats.spaces import Space
from hubless.formats.tables import fit_row, split_rows
from hubless.formats.vectors.columns import Choice, Column
from hubless.formats.vectors.layout import NUMBER, Layout, list_items
from hubless.formats.vectors.matrices import GrowingMatrix, first_non_finite, non_finite
from hubless.formats.vectors.request import Request

BATCH_ROWS = 256


def read_delimited(
    request: Request, lines: Iterable[str], layout: Layout, columns: list[Column], choice: Choice
) -> Space:
    """`lines` start at the first vector."""

    def vectors() -> Iterator[tuple[str, str | None, Any]]:
        path, start, listed = request.path, layout.skipped + 1, columns[choice.values[0]].kind
        how: dict[str, Any] = {"words": layout.words, "padded": layout.padded}
        rows = split_rows(path, lines, layout.separator, first_line=start, **how)
        for row in rows:
            cells = fit_row(path, row, len(columns))
            values = [cells[place] for place in choice.values]
            if listed == "list":
                values = list_items(values[0].strip()) or values
            elif layout.decimal_comma:
                values = [value.replace(",", ".") for value in values]
            yield f"line {row.line}", None if choice.key is None else cells[choice.key], values

    return gather(request, vectors())


def gather(request: Request, vectors: Iterator[tuple[str, str | None, Any]]) -> Space:
    """Each row comes as its place in the file, its key if it has one, and its values."""
    keys: list[str] = []
    matrix, width = None, 0
    vectors = islice(vectors, request.limit and min(request.limit, 2**62))
    while batch := list(islice(vectors, BATCH_ROWS)):
        rows = []
        for place, key, values in batch:
            keys.append(str(len(keys)) if key is None else key)
            rows.append(_numbers(f"{request.path}, {place}", values, width))
            width = len(rows[0])
        matrix = matrix or GrowingMatrix(request.path, width, None)
        if (bad := first_non_finite(matrix.append(np.stack(rows)))) is not None:
            raise non_finite(f"{request.path}, {batch[bad][0]}", keys[bad - len(batch)])
    return Space(keys, matrix.finish() if matrix else np.empty((0, 0), np.float32))


def _numbers(place: str, values: Any, width: int) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            row = np.array(values, np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        cells = map(str, values if isinstance(values, list) else [values])
        cell = next((cell for cell in cells if not NUMBER.fullmatch(cell.strip())), "")
        remedy = "Mend or remove that row."
        if cell == "...":
            remedy = "NumPy printed the vector with its middle left out: save it with `.tolist()`."
        raise InputError(f"{place}: {cell[:40]!r} is not a number. {remedy}") from error
    if not row.size or row.shape[-1:] != (width or row.size,) or row.size != row.shape[-1]:
        expected = f"the first row has {width:,}" if width else "one vector should be"
        raise InputError(
            f"{place}: has {row.size if row.ndim else 0:,} values, where {expected}. "
            "Mend or remove that row."
        )
    return row.ravel()
