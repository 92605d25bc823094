"""One float32 matrix, gathered block by block with no second copy."""

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.progress import report

BLOCK_VALUES = 2**21
REPORT_VALUES = 2**24


def block_rows(width: int) -> int:
    return max(1, BLOCK_VALUES // width)


def first_non_finite(block: np.ndarray) -> int | None:
    """The first row that holds NaN or infinity, if any does."""
    finite = np.isfinite(block)
    return None if finite.all() else int(finite.all(axis=1).argmin())


def non_finite(place: StrPath, key: str) -> InputError:
    return InputError(
        f"{place}: the vector of {key[:40]!r} holds NaN, infinity, a gap or a number too large "
        "for float32. Remove that row, or make the vectors again."
    )


def without_repeats(path: StrPath, space: Space, first_wins: bool = False) -> Space:
    """Keep a repeated row once. In word2vec's formats, as in gensim, a key's `first_wins`."""
    keys, matrix = space
    if len(set(keys)) == len(keys):
        return space
    first: dict[str, int] = {}
    repeats = [row for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    for row in () if first_wins else repeats:
        if (matrix[row] != matrix[first[keys[row]]]).any():
            raise InputError(
                f"{path}: the key {keys[row][:40]!r} has different vectors, in rows "
                f"{first[keys[row]] + 1:,} and {row + 1:,}. Remove one, or name other keys with "
                "--key-column."
            )
    warn(
        f"{path}: {len(repeats):,} of {len(keys):,} rows repeat an earlier key, "
        f"such as {keys[repeats[0]]!r}. The first of each is kept."
    )
    kept = np.delete(np.arange(len(keys)), repeats)
    step = block_rows(matrix.shape[1])
    for start in range(repeats[0], len(kept), step):  # in place, as a copy may not fit
        rows = kept[start : start + step]
        matrix[start : start + len(rows)] = matrix[rows]
    return space.replace(keys=list(first), matrix=matrix[: len(kept)])


def refuse_summary_rows(path: StrPath, space: Space) -> Space:
    """A spreadsheet's first or last rows may be the sum or the mean of the others."""
    keys, matrix = space
    if len(keys) < 4 or matrix.shape[1] < 2:
        return space
    total, spread = matrix.sum(axis=0, dtype=np.float64), matrix[:1000].std(axis=0)
    for row in [0, *range(max(3, len(keys) - 5), len(keys))]:
        outside = matrix[row:] if row else matrix[:1]
        sums, count = total - outside.sum(axis=0, dtype=np.float64), len(keys) - len(outside)
        rounding = np.minimum(0.0051, spread / 10)  # to two decimals
        for name, summary in (("sum", sums), ("mean", sums / count)):
            if (np.abs(matrix[row] - summary) <= rounding + spread / 50 * (count > 9)).all():
                raise InputError(
                    f"{path}: the row {keys[row][:40]!r} is the {name} of the others. Remove it "
                    "or, if it is a vector, move it in among them."
                )
    return space


class GrowingMatrix:
    """Rows are appended in place. Growing remaps the pages, and so copies nothing."""

    def __init__(self, path: StrPath, width: int, expected: int | None) -> None:
        self._path, self._expected = path, expected
        try:
            # Pages that are never written cost nothing, so a header may promise too much.
            self._matrix = np.empty((min(expected or 1, limits.MAX_ROWS), width), np.float32)
        except MemoryError:
            self._matrix = np.empty((1, width), np.float32)
        self.rows = 0

    def append(self, block: np.ndarray) -> np.ndarray:
        """Add rows, and return them as float32: a view that holds until the next call."""
        start, width = self.rows, self._matrix.shape[1]
        self.rows += len(block)
        limits.check_shape(self._path, self.rows, width, None)
        if self.rows > len(self._matrix):
            self._matrix.resize((self.rows, width), refcheck=False)
        with np.errstate(over="ignore", invalid="ignore"):
            self._matrix[start : self.rows] = block
        if start * width // REPORT_VALUES != self.rows * width // REPORT_VALUES:
            report(f"Reading {self._path}", self.rows, self._expected)
        return self._matrix[start : self.rows]

    def finish(self) -> np.ndarray:
        self._matrix.resize((self.rows, self._matrix.shape[1]), refcheck=False)
        return self._matrix
