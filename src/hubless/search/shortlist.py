"""Exact ranking of the few labels that an approximate first pass has kept."""

import numpy as np

from hubless.search import kernels
from hubless.search.answers import NO_ANSWERS
from hubless.search.corrections.base import Correction
from hubless.search.engine import Ranking


def rank_shortlist(
    correction: Correction, query: np.ndarray, vectors: np.ndarray, terms: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the k best `vectors` and their scores, as the engine would give them.

    The correction is a linear one, and `terms` has a row (a, b) for each vector.
    """
    squared = np.empty(len(vectors))
    kernels.write_squared_distances(vectors, query, squared)
    costs = squared * terms[:, 0] + terms[:, 1]
    best = costs.argsort(kind="stable")[:k]
    squared.sort()
    nearest = squared[None, : correction.query_neighbours]
    ranking = Ranking(best[None], costs[None, best], NO_ANSWERS.labels, nearest)
    return best, correction.scores(ranking)[0]
