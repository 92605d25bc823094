"""Sinkhorn balancing (Cuturi, 2013). It needs all queries at once."""

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.search.blocks import Rows, gather
from hubless.search.corrections.base import Correction, linear_terms, positive
from hubless.search.reductions import soft_minimum

SPREAD_SAMPLE = 1000


class Sinkhorn(Correction):
    """Scale exp(−d²/t) by rows and by columns in turn, until all labels have equal mass.

    This assumes that the queries spread evenly over the labels. `temperature` is t, in standard
    deviations of the part of d² that depends on both the query and the label.
    """

    def __init__(self, temperature: float, iterations: int) -> None:
        self.temperature = temperature
        self.iterations = iterations

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        labels = gather(labels)
        temperature = self.temperature * _interaction_spread(reference, labels)
        offsets = np.zeros(len(labels))
        for _ in range(self.iterations):
            query_offsets = -soft_minimum(reference, labels, temperature, offsets)
            offsets = -soft_minimum(labels, reference, temperature, query_offsets)
            offsets -= offsets.mean()
        return linear_terms(len(labels), offset=offsets)


def _interaction_spread(queries: np.ndarray, labels: np.ndarray) -> float:
    """The standard deviation of 2 x · y, both sides centred."""
    left, right = (
        side[evenly_spaced(len(side), SPREAD_SAMPLE)].astype(float) for side in (queries, labels)
    )
    return float(positive(2 * ((left - left.mean(axis=0)) @ (right - right.mean(axis=0)).T).std()))
