"""Every pair of rows within each block of a matrix, as one flat array for all blocks."""

import numba
import numpy as np
from scipy import sparse

from hubless.names.kernels import Rows


class BlockPairs:
    """The pairs (i, j), j < i, whose rows have the same entry in the sorted array `blocks`."""

    def __init__(self, blocks: np.ndarray) -> None:
        self._starts = np.searchsorted(blocks, blocks)
        earlier = np.arange(len(blocks)) - self._starts
        self._offsets = np.cumsum(earlier) - earlier - self._starts  # (i, j) is at offsets[i] + j
        self.i = np.repeat(np.arange(len(blocks), dtype=np.int32), earlier)
        self.j = (np.arange(len(self.i)) - self._offsets[self.i]).astype(np.int32)

    def products(self, X: Rows) -> np.ndarray:
        """⟨X[i], X[j]⟩ for each pair."""
        out = np.zeros(len(self.i))
        if isinstance(X, sparse.csr_array):
            columns = X.tocsc()
            starts, rows = columns.indptr.astype(np.int64), columns.indices.astype(np.int64)
            _sparse_products(starts, rows, columns.data, self._starts, self._offsets, out)
        else:
            _dense_products(np.ascontiguousarray(X), self.i, self.j, out)
        return out

    def both(self, values: np.ndarray) -> np.ndarray:
        """values[i] + values[j] for each pair."""
        return values[self.i] + values[self.j]

    def row_sums(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each row, Σ value · the other row's weight, over its pairs."""
        n = len(self._starts)
        sums = np.bincount(self.i, values * weights[self.j], n)
        return sums + np.bincount(self.j, values * weights[self.i], n)


@numba.njit(cache=True)
def _sparse_products(
    columns: np.ndarray,
    rows: np.ndarray,
    data: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
) -> None:
    for column in range(len(columns) - 1):
        for entry in range(columns[column], columns[column + 1]):
            i, other = rows[entry], entry - 1
            while other >= columns[column] and rows[other] >= starts[i]:
                out[offsets[i] + rows[other]] += data[entry] * data[other]
                other -= 1


@numba.njit(cache=True, fastmath={"contract", "reassoc"})
def _dense_products(X: np.ndarray, i: np.ndarray, j: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        total = 0.0
        for column in range(X.shape[1]):
            total += X[i[pair], column] * X[j[pair], column]
        out[pair] = total
