"""Inner products between rows, dense or sparse."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

Rows: TypeAlias = np.ndarray | sparse.csr_array
KERNELS = ("linear", "poly", "rbf")
_BLOCK_ROWS = 512


@dataclass(frozen=True)
class Kernel:
    """linear: ⟨x, y⟩.  poly: (γ⟨x, y⟩ + coef0)^degree.  rbf: exp(−γ‖x − y‖²)."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 2
    coef0: float = 1.0

    def __call__(self, X: Rows, Y: Rows) -> np.ndarray:
        products = inner_products(X, Y)
        if self.name == "linear":
            return products
        return self._of(products, squared_norms(X)[:, None], squared_norms(Y))

    def diagonal(self, X: Rows) -> np.ndarray:
        norms = squared_norms(X)
        return norms if self.name == "linear" else self._of(norms, norms, norms)

    def expansion(self, X: Rows, support: Rows) -> Callable[[np.ndarray, int], np.ndarray]:
        """(weights, stop) -> K(X[:stop], support) @ weights. A linear kernel never forms K."""
        if self.name == "linear":
            return lambda weights, stop: X[:stop] @ (support.T @ weights)
        gram = self(X, support)
        return lambda weights, stop: gram[:stop] @ weights

    def _of(self, products: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.name == "poly":
            return (self.gamma * products + self.coef0) ** self.degree
        return np.exp(-self.gamma * np.maximum(left + right - 2 * products, 0))


def inner_products(X: Rows, Y: Rows) -> np.ndarray:
    if not (sparse.issparse(X) and sparse.issparse(Y)):
        return np.ascontiguousarray(X @ Y.T)
    # In blocks, since a full product held as a sparse matrix is larger than the dense one.
    products, columns = np.empty((X.shape[0], Y.shape[0])), sparse.csr_array(Y.T)
    for start in range(0, X.shape[0], _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        (X[block] @ columns).toarray(out=products[block])
    return products


def squared_norms(X: Rows) -> np.ndarray:
    return (X * X).sum(axis=1)


def squared_distances(X: Rows, Y: Rows) -> np.ndarray:
    return np.maximum(squared_norms(X)[:, None] + squared_norms(Y) - 2 * inner_products(X, Y), 0)
