"""Mutual proximity (Schnitzer et al., 2012), in its form with independent normal distances."""

import numpy as np

from hubless.search.blocks import Rows
from hubless.search.corrections.base import Correction, positive
from hubless.search.engine import Cost
from hubless.search.kernels import PROXIMITY
from hubless.search.reductions import distance_moments


class MutualProximity(Correction):
    """log P(Dₓ > d) + log P(Dᵧ > d), with D a vector's distance to anything on the other side."""

    linear = False
    terms_are_exact = False

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        return positive(distance_moments(labels, reference))

    def cost(self, queries: np.ndarray, labels: Rows, terms: np.ndarray) -> Cost:
        return Cost(PROXIMITY, terms, positive(distance_moments(queries, labels)))
