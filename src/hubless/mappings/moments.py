"""Means and scatter matrices: all that a linear mapping needs to know of its pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hubless.mappings.low_rank import Product, cross_product, is_thin
from hubless.search.blocks import spans

ROWS_AT_ONCE = 4096
NEGLIGIBLE = 1e-12  # relative to the largest eigenvalue; a little over float32's rounding, squared


class Spectrum(NamedTuple):
    """A scatter matrix's eigenvalues that are not zero, largest first, and their eigenvectors."""

    values: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, scatter: np.ndarray | Product) -> "Spectrum":
        if isinstance(scatter, Product):  # XᵀX has the eigenvalues of XXᵀ
            values, vectors = cls.of(scatter.right @ scatter.left)
            return cls(values, scatter.left @ (vectors / np.sqrt(values)))
        values, vectors = np.linalg.eigh(scatter)
        kept = np.flatnonzero(values > NEGLIGIBLE * max(values[-1], 0))[::-1]
        return cls(values[kept], vectors[:, kept])

    @classmethod
    def of_rows(cls, rows: np.ndarray) -> "Spectrum":
        return cls.of(cross_product(rows, rows))

    @property
    def mean(self) -> float:
        """The mean of all eigenvalues, which is the unit of every penalty."""
        return float(self.values.sum() / len(self.vectors))


@dataclass(frozen=True, eq=False)
class SideMoments:
    mean: np.ndarray
    scatter: Any

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum.of(self.scatter)


class Moments(NamedTuple):
    """With X and Y centred: XᵀX, YᵀY and `cross` XᵀY, in float64.

    Each is an array or, with fewer pairs than dimensions, a `Product` that acts as one.
    """

    x: SideMoments
    y: SideMoments
    cross: Any
    pairs: int

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, *, centre: bool = True) -> "Moments":
        x_mean, y_mean = (centre * side.mean(axis=0, dtype=np.float64) for side in (x, y))
        if are_dual(x, y):
            left, right = x - x_mean, y - y_mean
            xx, yy = cross_product(left, left), cross_product(right, right)
            return cls(
                SideMoments(x_mean, xx), SideMoments(y_mean, yy), cross_product(left, right), len(x)
            )
        xx, yy, xy = (np.zeros((a.shape[1], b.shape[1])) for a, b in ((x, x), (y, y), (x, y)))
        for rows in spans(len(x), ROWS_AT_ONCE):
            left, right = x[rows] - x_mean, y[rows] - y_mean
            xx += left.T @ left
            yy += right.T @ right
            xy += left.T @ right
        return cls(SideMoments(x_mean, xx), SideMoments(y_mean, yy), xy, len(x))

    def without(self, part: "Moments") -> "Moments":
        """The moments of the other pairs, by subtraction, which is quicker than to compute them."""
        pairs = self.pairs - part.pairs
        weight = self.pairs * part.pairs / pairs
        x_gap, y_gap = part.x.mean - self.x.mean, part.y.mean - self.y.mean
        x, y = (
            SideMoments(
                whole.mean - gap * part.pairs / pairs,
                whole.scatter - removed.scatter - weight * np.outer(gap, gap),
            )
            for whole, removed, gap in ((self.x, part.x, x_gap), (self.y, part.y, y_gap))
        )
        return Moments(x, y, self.cross - part.cross - weight * np.outer(x_gap, y_gap), pairs)

    def swapped(self) -> "Moments":
        return Moments(self.y, self.x, self.cross.T, self.pairs)


def are_dual(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether the pairs are too few to fill the wider side's scatter matrix."""
    width = max(x.shape[1], y.shape[1])
    return is_thin(width, len(x), width)
