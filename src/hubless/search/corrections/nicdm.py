"""The non-iterative contextual dissimilarity measure (Jégou, Harzallah and Schmid, 2007)."""

import numpy as np

from hubless.search.blocks import Rows
from hubless.search.corrections.base import Correction, linear_terms, positive
from hubless.search.engine import Ranking, search


class Nicdm(Correction):
    """d(x, y) / √(μₓ μᵧ), with μ the mean distance to the k nearest on the other side."""

    def __init__(self, k: int) -> None:
        self.query_neighbours = k

    def radius(self, squared_distances: np.ndarray) -> np.ndarray:
        return positive(np.sqrt(squared_distances).mean(axis=1))

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        nearest = search(labels, reference, self.query_neighbours).costs
        return linear_terms(len(labels), scale=1 / self.radius(nearest))

    def scores(self, ranking: Ranking) -> np.ndarray:
        return -np.sqrt(ranking.costs / self.radius(ranking.nearest)[:, None])
