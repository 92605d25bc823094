"""Exact Euclidean search on plain arrays."""

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_count, as_matrix
from hubless.search.engine import search


def nearest(queries: ArrayLike, labels: ArrayLike, k: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """The k labels nearest to each query, and their Euclidean distances.

    Both results have shape (queries, min(k, labels)), nearest first; equal distances go by index.
    `labels` may be memory-mapped, and is not copied. The search takes as many threads as the BLAS
    is allowed. Raises `InputError` for NaN, infinity or unequal dimensions.
    """
    labels = as_matrix(labels, "labels")
    ranking = search(as_matrix(queries, "queries", labels.shape[1]), labels, as_count(k, "k"))
    return ranking.labels, np.sqrt(ranking.costs)
