"""The nearest neighbours of two sets in each other, from one matrix product.

This is for self-learning, where float32's rounding of near ties does no harm. Results for users
come from the exact engine, which would need one product for each direction.
"""

from typing import NamedTuple

import numpy as np

from hubless.search.blocks import allowed_threads, in_parallel, spans
from hubless.search.compiling import compiled

TILE = (512, 2048)


class Neighbours(NamedTuple):
    """For each vector, rows of the other set and their inner products with it, highest first."""

    rows: np.ndarray
    products: np.ndarray

    @classmethod
    def none(cls, count: int, k: int) -> "Neighbours":
        return cls(np.zeros((count, k), np.int64), np.full((count, k), -np.inf, np.float32))


def both_ways(x: np.ndarray, y: np.ndarray, k: int) -> tuple[Neighbours, Neighbours]:
    """The k rows of `y` with the highest product for each row of `x`, and the reverse."""
    x, y = (np.ascontiguousarray(side, np.float32) for side in (x, y))
    forward, blocks = Neighbours.none(len(x), min(k, len(y))), spans(len(x), TILE[0])

    def scan(share: np.ndarray) -> Neighbours:
        backward = Neighbours.none(len(y), min(k, len(x)))
        for rows in (blocks[index] for index in share):
            for columns in spans(len(y), TILE[1]):
                _scan_tile(x[rows] @ y[columns].T, rows.start, columns.start, *forward, *backward)
        return backward

    threads = min(allowed_threads(), len(blocks))
    shares = in_parallel(scan, np.array_split(np.arange(len(blocks)), threads), threads)
    rows, products = (np.hstack(parts) for parts in zip(*shares, strict=True))
    best = np.argsort(-products, axis=1, kind="stable")[:, : min(k, len(x))]
    return forward, Neighbours(*(np.take_along_axis(part, best, 1) for part in (rows, products)))


@compiled(nogil=True)
def _scan_tile(
    tile: np.ndarray,
    top: int,
    left: int,
    x_rows: np.ndarray,
    x_products: np.ndarray,
    y_rows: np.ndarray,
    y_products: np.ndarray,
) -> None:
    floors = y_products[left : left + tile.shape[1], -1].copy()
    for row in range(tile.shape[0]):
        floor = x_products[top + row, -1]
        for column in range(tile.shape[1]):
            product = tile[row, column]
            if product > floor:
                floor = _insert(x_rows, x_products, top + row, left + column, product)
            if product > floors[column]:
                floors[column] = _insert(y_rows, y_products, left + column, top + row, product)


@compiled(nogil=True, forceinline=True)
def _insert(rows: np.ndarray, products: np.ndarray, own: int, other: int, product: float) -> float:
    """Put a neighbour in its place, and return the product that the next must beat."""
    place = rows.shape[1] - 1
    while place and products[own, place - 1] < product:
        rows[own, place], products[own, place] = rows[own, place - 1], products[own, place - 1]
        place -= 1
    rows[own, place], products[own, place] = other, product
    return products[own, rows.shape[1] - 1]
