"""Cross-domain similarity local scaling (Conneau et al., 2018)."""

import numpy as np

from hubless.search.blocks import Rows
from hubless.search.corrections.base import Correction, linear_terms
from hubless.search.engine import Ranking, search


class Csls(Correction):
    """2 cos(x, y) − r(x) − r(y), with r the mean cosine to the k nearest on the other side.

    On unit vectors cos = 1 − d²/2, so this is ½ m(x) + ½ m(y) − d², with m the mean of d².
    """

    on_unit_vectors = True

    def __init__(self, k: int) -> None:
        self.query_neighbours = k

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        nearest = search(labels, reference, self.query_neighbours).costs
        return linear_terms(len(labels), offset=-nearest.mean(axis=1) / 2)

    def scores(self, ranking: Ranking) -> np.ndarray:
        return ranking.nearest.mean(axis=1, keepdims=True) / 2 - ranking.costs
