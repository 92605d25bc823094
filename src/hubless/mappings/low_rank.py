"""Matrices kept as thin factors: the dual form, for fewer vectors than dimensions.

n vectors of d dimensions give d × d matrices of rank n at most. As factors those take 2nd numbers,
and no decomposition is larger than n × n.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from hubless.mappings.transforms import IDENTITY, Linear, Scale, Sum, Transform

MAX_DENSE_SIZE = 2**18  # a matrix of up to this size is quicker to apply than two factors


@dataclass(frozen=True, eq=False)
class Product(NDArrayOperatorsMixin):
    """`left @ right`. Matrix products use the factors, and other operations expand it first."""

    left: np.ndarray
    right: np.ndarray

    @property
    def T(self) -> "Product":
        return Product(self.right.T, self.left.T)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left), self.right.shape[1]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.left @ self.right, dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc is np.matmul and inputs[0] is self:
            return self.left @ (self.right @ inputs[1])
        if ufunc is np.matmul:
            return inputs[0] @ self.left @ self.right
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)


def is_thin(rows: int, rank: int, columns: int) -> bool:
    """Whether a matrix of this shape and rank is better kept as its factors."""
    return rank < min(rows, columns) and rows * columns > MAX_DENSE_SIZE


def cross_product(x: np.ndarray, y: np.ndarray) -> Any:
    """XᵀY, as a `Product` if that is thin."""
    return Product(x.T, y) if is_thin(x.shape[1], len(x), y.shape[1]) else x.T @ y


def linear(*factors: np.ndarray) -> Transform:
    """The step for the factors' product: one matrix or, where they are smaller, two."""
    left, right = reduce(np.matmul, factors[:-1]), factors[-1]
    if left.size + right.size < len(left) * right.shape[1] > MAX_DENSE_SIZE:
        return Linear(left).then(Linear(right))
    return Linear(left @ right)


def identity_plus(change: Any) -> Transform:
    """The step for I + `change`, a matrix or a `Product`."""
    if isinstance(change, Product):  # whose own factors may be users' queries
        left, strengths, right = singular_vectors(change)
        return Sum([IDENTITY, linear(left * strengths, right)])
    return Linear(np.eye(len(change)) + change)


def stretch(axes: np.ndarray, scales: np.ndarray, rest: float) -> Transform:
    """Scale along each of the orthonormal `axes` by its own factor, and all else by `rest`."""
    return Sum([Scale(float(rest)), linear(axes * (scales - rest), axes.T)])


def singular_vectors(cross: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The thin singular value decomposition of a matrix or a `Product`, in float64."""
    if not isinstance(cross, Product):
        return np.linalg.svd(cross.astype(np.float64), full_matrices=False)
    (left, first), (right, second) = (
        np.linalg.qr(factor.astype(np.float64)) for factor in (cross.left, cross.right.T)
    )
    u, strengths, v = np.linalg.svd(first @ second.T, full_matrices=False)
    return left @ u, strengths, v @ right.T
