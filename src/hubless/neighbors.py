"""`NeighborsTransformer`: scikit-learn's graph of nearest neighbours, without the hubs."""

from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hubless.arrays import as_count, unit_length, validated
from hubless.errors import require_choice, warn
from hubless.search.engine import Cost, search
from hubless.search.kernels import LINEAR

CHOICES = {"mode": ("distance", "connectivity"), "metric": ("euclidean", "cosine")}
SMALLEST_RADIUS = 1e-3  # of the mean radius: many copies of one row have a radius of 0


class NeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A sparse graph of each row's nearest fitted rows, for `metric="precomputed"`.

    It stands in for `KNeighborsTransformer`. Distances are NICDM's, d(x, y) μ / √(μₓ μᵧ), where μₓ
    is the mean distance from x to its nearest fitted rows and μ the mean of those radii. So they
    are symmetric, in the units of the data, and zero from a row to itself.

    Parameters
    ----------
    n_neighbors : int
        Neighbours a row. Mode "distance" holds one more, since a fitted row finds itself first.
    mode : "distance" or "connectivity"
        Whether the graph holds distances or ones.
    metric : "euclidean" or "cosine"
        With "cosine", d is the Euclidean distance between the rows at unit length.
    radius_neighbors : int
        How many neighbours a radius is the mean of.

    Attributes
    ----------
    radii_ : array of shape (n_samples_fit_,)
        Small for the rows that would be hubs.
    n_samples_fit_, n_features_in_ : int

    Examples
    --------
    >>> graph = hubless.NeighborsTransformer(n_neighbors=5).fit_transform(Y[:100])
    >>> graph.shape, graph.nnz
    ((100, 100), 600)
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        mode: str = "distance",
        metric: str = "euclidean",
        radius_neighbors: int = 30,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.mode = mode
        self.metric = metric
        self.radius_neighbors = radius_neighbors

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Store the rows of `X`, and measure their radii. `y` is ignored."""
        as_count(self.n_neighbors, "n_neighbors")
        nearest = as_count(self.radius_neighbors, "radius_neighbors") + 1
        for name, choices in CHOICES.items():
            require_choice(name, getattr(self, name), choices)
        rows = self._checked(X, reset=True)
        # The search multiplies in float32, so data of any magnitude is brought near 1.
        self._exponent = int(np.frexp(np.abs(rows).max())[1])
        self._rows = np.ldexp(rows, -self._exponent)
        radii = _radii(search(self._rows, self._rows, nearest).costs)
        self._mean_radius = radii.mean() or 1.0
        self.radii_ = np.ldexp(self._floored(radii), self._exponent)
        self.n_samples_fit_ = self._n_features_out = len(rows)
        return self

    def transform(self, X: ArrayLike) -> scipy.sparse.csr_matrix:
        """A matrix of shape (rows of X, fitted rows), each row's entries nearest first."""
        check_is_fitted(self)
        queries = np.ldexp(self._checked(X, reset=False), -self._exponent)
        count, fitted = self.n_neighbors + (self.mode == "distance"), self.n_samples_fit_
        if count > fitted:
            warn(f"only {fitted} rows were fitted, so each row has {fitted} entries, not {count}.")
            count = fitted
        scales = self._mean_radius / np.ldexp(self.radii_, -self._exponent)
        cost = Cost(LINEAR, np.stack([scales, np.zeros(fitted)]))
        found = search(queries, self._rows, count, cost=cost, plain_k=self.radius_neighbors + 1)
        own = self._mean_radius / self._floored(_radii(found.nearest))
        values = np.ldexp(np.sqrt(found.costs * own[:, None]), self._exponent)
        if self.mode == "connectivity":
            values = np.ones_like(values)
        starts = np.arange(len(queries) + 1) * count
        return scipy.sparse.csr_matrix(
            (values.ravel(), found.labels.ravel(), starts), (len(queries), fitted)
        )

    def _floored(self, radii: np.ndarray) -> np.ndarray:
        return np.maximum(radii, SMALLEST_RADIUS * self._mean_radius)

    def _checked(self, X: ArrayLike, *, reset: bool) -> np.ndarray:
        rows = validated(self, X, reset=reset, dtype=[np.float64, np.float32])
        return unit_length(rows) if self.metric == "cosine" else rows


def _radii(squared: np.ndarray) -> np.ndarray:
    """Each row's mean distance, less that to itself if it is there, or else less the last."""
    distances = np.sqrt(squared)
    others = np.where(distances[:, :1] == 0, distances[:, 1:], distances[:, :-1])
    return others.sum(axis=1) / max(others.shape[1], 1)
