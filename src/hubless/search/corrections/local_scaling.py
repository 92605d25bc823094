"""Local scaling (Zelnik-Manor and Perona, 2004), used against hubs by Schnitzer et al. (2012)."""

import numpy as np

from hubless.search.corrections.base import positive
from hubless.search.corrections.nicdm import Nicdm
from hubless.search.engine import Ranking


class LocalScaling(Nicdm):
    """exp(−d(x, y)² / (σₓ σᵧ)), with σ the distance to the kth nearest on the other side."""

    def radius(self, squared_distances: np.ndarray) -> np.ndarray:
        return positive(np.sqrt(squared_distances[:, -1]))

    def scores(self, ranking: Ranking) -> np.ndarray:
        return np.exp(-(super().scores(ranking) ** 2))
