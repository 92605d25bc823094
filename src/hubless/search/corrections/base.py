"""The base class of the hubness corrections, which itself ranks by plain distance."""

from typing import NamedTuple

import numpy as np

from hubless.search.blocks import Rows
from hubless.search.engine import EUCLIDEAN, Cost, Ranking, search
from hubless.search.kernels import LINEAR, write_squared_distances
from hubless.search.ranks import NO_ANSWERS, Answers


class Scored(NamedTuple):
    """The best labels of each query, their scores (higher is better), and the answers' ranks."""

    labels: np.ndarray
    scores: np.ndarray
    ranks: np.ndarray


class Correction:
    """Plain Euclidean ranking, scored by minus the distance. Subclasses correct it.

    A correction first computes two terms for each label, from its distances to a reference set of
    queries. The terms can be stored, so that ranking with them takes a single search.
    """

    on_unit_vectors = False
    linear = True  # whether the cost is d² a + b, which an inner product can express
    terms_are_exact = True  # False where their rounding depends on the other labels of a block
    query_neighbours = 0  # how many of a query's plain distances `scores` needs

    def label_terms(self, reference: np.ndarray, labels: Rows) -> np.ndarray:
        return linear_terms(len(labels))

    def cost(self, queries: np.ndarray, labels: Rows, terms: np.ndarray) -> Cost:
        return EUCLIDEAN if type(self) is Correction else Cost(LINEAR, terms)

    def scores(self, ranking: Ranking) -> np.ndarray:
        return -np.sqrt(ranking.costs) if type(self) is Correction else -ranking.costs

    def rank(
        self, queries: np.ndarray, labels: Rows, terms: np.ndarray, k: int, answers: Answers
    ) -> Scored:
        cost = self.cost(queries, labels, terms)
        plain_k = self.query_neighbours if k else 0
        ranking = search(queries, labels, k, cost=cost, answers=answers, plain_k=plain_k)
        scores = self.scores(ranking) if ranking.costs.size else ranking.costs
        return Scored(ranking.labels, scores, ranking.ranks)

    def rank_shortlist(
        self, query: np.ndarray, vectors: np.ndarray, terms: np.ndarray, k: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """As a linear `rank`, for one query and a few `vectors`, with a row of `terms` for each."""
        squared = np.empty(len(vectors))
        write_squared_distances(vectors, query, squared)
        costs = squared * terms[:, 0] + terms[:, 1]
        best = costs.argsort(kind="stable")[:k]
        nearest = np.sort(squared)[None, : self.query_neighbours]
        ranking = Ranking(best[None], costs[None, best], NO_ANSWERS.labels, nearest)
        return best, self.scores(ranking)[0]


class Cosine(Correction):
    """The same ranking of vectors that have unit length, scored by their cosine."""

    def cost(self, queries: np.ndarray, labels: Rows, terms: np.ndarray) -> Cost:
        return EUCLIDEAN

    def scores(self, ranking: Ranking) -> np.ndarray:
        return 1 - ranking.costs / 2


def linear_terms(
    count: int, scale: np.ndarray | float = 1.0, offset: np.ndarray | float = 0.0
) -> np.ndarray:
    terms = np.empty((2, count))
    terms[0], terms[1] = scale, offset
    return terms


def positive(values: np.ndarray) -> np.ndarray:
    """Make radii safe to divide by. Duplicate vectors can give a radius of zero."""
    return np.maximum(values, 1e-30)
