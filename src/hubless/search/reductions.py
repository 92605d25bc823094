"""Sums over all distances from each of some vectors to a set of others, in blocks."""

from collections.abc import Callable, Iterator

import numpy as np

from hubless.search.blocks import Rows, allowed_threads, in_parallel, spans

BLOCK = 512
Tiles = Iterator[tuple[slice, np.ndarray]]


def distance_moments(vectors: Rows, others: Rows) -> np.ndarray:
    """The mean and the standard deviation of each vector's distances, with shape (2, vectors)."""

    def moments(tiles: Tiles) -> np.ndarray:
        total = total_squared = np.zeros(1)
        for _, squared in tiles:
            total_squared = total_squared + squared.sum(axis=1)
            total = total + np.sqrt(squared, out=squared).sum(axis=1)
        mean = total / len(others)
        return np.stack([mean, np.sqrt(np.maximum(total_squared / len(others) - mean**2, 0))])

    return _reduce(moments, vectors, others, np.float64)


def soft_minimum(
    vectors: Rows, others: Rows, temperature: float, offsets: np.ndarray | None = None
) -> np.ndarray:
    """−t log Σ exp(−(d² + offset) / t) for each vector, over the others and their offsets."""

    def log_sum_exp(tiles: Tiles) -> np.ndarray:
        log_total = np.full(1, -np.inf)
        for span, costs in tiles:
            if offsets is not None:
                costs += offsets[span].astype(costs.dtype)
            lowest = costs.min(axis=1, keepdims=True)
            costs -= lowest
            costs *= -1 / temperature
            # Denormal results would make the exponential many times slower.
            mass = np.exp(np.maximum(costs, -80, out=costs), out=costs).sum(axis=1)
            log_mass = np.log(mass) - lowest[:, 0] / np.float64(temperature)
            log_total = np.logaddexp(log_total, log_mass)
        return -temperature * log_total

    return _reduce(log_sum_exp, vectors, others, np.result_type(vectors[:1], np.float32).type)


def _reduce(
    reduction: Callable[[Tiles], np.ndarray], vectors: Rows, others: Rows, dtype: type
) -> np.ndarray:
    # Centring avoids cancellation in ‖x‖² + ‖y‖² − 2 x · y.
    centre = others[:BLOCK].mean(axis=0, dtype=np.float64).astype(dtype)

    def tiles(rows: slice) -> Tiles:
        block = (vectors[rows] - centre).astype(dtype, copy=False)
        norms = np.einsum("ij,ij->i", block, block)[:, None]
        block *= -2
        for span in spans(len(others), 2 * BLOCK):
            other = (others[span] - centre).astype(dtype, copy=False)
            squared = block @ other.T
            squared += norms
            squared += np.einsum("ij,ij->i", other, other)
            yield span, np.maximum(squared, 0, out=squared)

    blocks = spans(len(vectors), BLOCK)
    parts = in_parallel(lambda rows: reduction(tiles(rows)), blocks, allowed_threads())
    return np.concatenate(parts, axis=-1)
