"""The steps that a fitted mapping is made of.

Saved models hold these steps by class and field name, so neither may ever be renamed. A step
computes in the precision of the vectors that it is given.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, dataclass_transform

import numpy as np

from hubless.arrays import as_float, unit_length


@dataclass_transform(eq_default=False)
class Transform:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)  # a step's fields are what a saved model holds

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def then(self, *later: "Transform") -> "Chain":
        return Chain([self, *later])


@dataclass(frozen=True, eq=False)
class Mapping:
    """A transform for each side, into one Euclidean space, and the settings that were used."""

    queries: Transform
    labels: Transform
    settings: dict[str, float | str] = field(default_factory=dict)

    def swapped(self) -> "Mapping":
        return Mapping(self.labels, self.queries, self.settings)

    def then(self, later: "Mapping") -> "Mapping":
        queries, labels = self.queries.then(later.queries), self.labels.then(later.labels)
        return Mapping(queries, labels, self.settings | later.settings)


class Shift(Transform):
    offset: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors = as_float(vectors)
        return vectors + self.offset.astype(vectors.dtype, copy=False)


class Scale(Transform):
    factor: float

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):  # the search refuses what overflows, and names the row
            return as_float(vectors) * self.factor


class Linear(Transform):
    matrix: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float32))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors = as_float(vectors)
        return vectors @ (self._in_float64 if vectors.dtype == np.float64 else self.matrix)

    def __getstate__(self) -> dict[str, np.ndarray]:
        return {"matrix": self.matrix}

    @cached_property
    def _in_float64(self) -> np.ndarray:
        """Kept, as to convert it takes several times as long as to map one query."""
        return self.matrix.astype(np.float64)


class Unit(Transform):
    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return unit_length(vectors)


class Rectifier(Transform):
    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.maximum(vectors, 0)


class GaussianKernel(Transform):
    """exp(−γ ‖x − z‖²) for each landmark z."""

    landmarks: np.ndarray
    gamma: float

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors = as_float(vectors)
        exponents = (2 * self.gamma * vectors) @ self.landmarks.T
        exponents -= self.gamma * np.einsum("ij,ij->i", vectors, vectors)[:, None]
        exponents -= self.gamma * np.einsum("ij,ij->i", self.landmarks, self.landmarks)
        return np.exp(exponents, out=exponents)


class Regression(Transform):
    """The predictions of a fitted scikit-learn regressor."""

    regressor: Any

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        vectors = as_float(vectors)
        rows = vectors if len(vectors) else np.zeros((1, vectors.shape[1]))  # it refuses none
        predicted = np.reshape(self.regressor.predict(rows), (len(rows), -1))
        return predicted[: len(vectors)].astype(vectors.dtype, copy=False)


class Chain(Transform):
    """The steps one after another; with none, the identity."""

    steps: list[Transform]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        for step in self.steps:
            vectors = step(vectors)
        return vectors


class Sum(Transform):
    branches: list[Transform]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.sum([branch(vectors) for branch in self.branches], axis=0)


class Concatenation(Transform):
    """Branches side by side. If each gives unit vectors, the cosine is the mean of theirs."""

    branches: list[Transform]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.hstack([branch(vectors) for branch in self.branches])


class Columns(Transform):
    start: int
    stop: int

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return vectors[:, self.start : self.stop]


class Grams(Transform):
    """From rows of gram codes to sparse unit vectors, with a column for each of the `weights`.

    The known `codes` have the first columns, and all others share those that are left.
    """

    codes: np.ndarray
    weights: np.ndarray

    def __call__(self, vectors: np.ndarray) -> Any:
        from scipy.sparse import csr_array  # slow to load, and most models have no use for it

        rows, places = np.nonzero(vectors)
        codes, known = vectors[rows, places], len(self.codes)
        found = self._order[np.searchsorted(self.codes, codes, sorter=self._order) % known]
        spare = known + codes.astype(np.int64) % (len(self.weights) - known)
        columns = np.where(self.codes[found] == codes, found, spare)
        values = self.weights[columns].astype(as_float(vectors[:0]).dtype)
        grams = csr_array((values, (rows, columns)), (len(vectors), len(self.weights)))
        rows = np.repeat(np.arange(len(vectors)), np.diff(grams.indptr))
        grams.data /= np.sqrt(np.bincount(rows, grams.data**2))[rows]
        return grams

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.codes)


class Folded(Transform):
    """Sparse vectors as dense ones: column j is added to column j mod `width`."""

    width: int

    def __call__(self, vectors: Any) -> np.ndarray:
        parts = vectors.data, vectors.indices % self.width, vectors.indptr
        return type(vectors)(parts, (vectors.shape[0], self.width)).toarray()


IDENTITY = Chain([])
STEPS: dict[str, type[Transform]] = {step.__name__: step for step in Transform.__subclasses__()}
