"""The ratio margin (Artetxe and Schwenk, 2019)."""

import numpy as np

from hubless.search.blocks import Rows
from hubless.search.corrections.base import Correction
from hubless.search.engine import Cost, search
from hubless.search.kernels import RATIO

MIN_COSINE = 1e-3  # a mean cosine of zero or less would reverse the order of the ratios


class Margin(Correction):
    """cos(x, y) / (½ r(x) + ½ r(y)), with r the mean cosine to the k nearest on the other side."""

    on_unit_vectors = True
    linear = False

    def __init__(self, k: int) -> None:
        self.k = k

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        return self._terms(labels, reference)

    def cost(self, queries: np.ndarray, labels: Rows, terms: np.ndarray) -> Cost:
        return Cost(RATIO, terms, self._terms(queries, labels))

    def _terms(self, vectors: Rows, others: Rows) -> np.ndarray:
        cosines = 1 - search(vectors, others, self.k).costs.mean(axis=1) / 2
        return np.stack([np.maximum(cosines, MIN_COSINE), np.zeros(len(cosines))])
