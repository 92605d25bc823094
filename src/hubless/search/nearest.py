"""Exact Euclidean search on plain arrays."""

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_count, as_matrix
from hubless.search.engine import search


def nearest(queries: ArrayLike, labels: ArrayLike, k: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """Find the nearest labels by Euclidean distance, exactly and with no hubness correction.

    Parameters
    ----------
    queries, labels : arrays with one vector in each row
        `labels` may be memory-mapped, and is not copied.
    k : int
        How many labels to find for each query.

    Returns
    -------
    rows, distances : arrays of shape (queries, min(k, labels))
        The nearest first. Equal distances are in the order of the rows.

    Examples
    --------
    >>> hubless.nearest([[0, 0]], [[3, 4], [0, 1]], k=2)
    (array([[1, 0]]), array([[1., 5.]]))
    """
    labels = as_matrix(labels, "labels")
    ranking = search(as_matrix(queries, "queries", labels.shape[1]), labels, as_count(k, "k"))
    return ranking.labels, np.sqrt(ranking.costs)
