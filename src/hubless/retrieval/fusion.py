"""Combining two views of each document: its best passage's dense score, and its BM25 score.

    score = (1 − w) dense + w (words + t × the words of similar documents)

Each view is standardised by the query's 100 best documents in it. Over all documents BM25 is
nearly always 0, and one rare word would outweigh any dense score.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from hubless.arrays import unit_length

DEPTH = 100
POOL = 50  # the documents among which words are shared
POOL_WEIGHT = 0.3
PRIOR_RANGE = (0.2, 0.5)
RANK_CONSTANT = 60  # Cormack et al.'s, for reciprocal rank fusion


@dataclass(frozen=True)
class Views:
    """For some queries: a row of scores each, and how many of its words the documents know."""

    dense: np.ndarray
    words: np.ndarray
    lengths: np.ndarray
    known: np.ndarray
    passages: np.ndarray  # the dense score of each, of which a document has those from its start
    starts: np.ndarray
    vectors: np.ndarray

    @cached_property
    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        return _standardised(self.dense), _standardised(self.words)

    @cached_property
    def shared_words(self) -> np.ndarray:
        """Among the best documents, the mean of the others' word scores, by their similarity."""
        dense, words = self.standardised
        pool = best((1 - POOL_WEIGHT) * dense + POOL_WEIGHT * words, POOL)
        vectors = self.vectors[self.best_passages(pool)].astype(np.float32)
        centred = (vectors - vectors.mean(axis=1, keepdims=True)).reshape(-1, vectors.shape[2])
        vectors = unit_length(centred).reshape(vectors.shape)
        kernel = (vectors @ vectors.mT).clip(min=0) ** 2 * (1 - np.eye(pool.shape[1], dtype="f4"))
        own, shared = np.take_along_axis(words, pool, axis=1), np.zeros_like(words)
        sums = np.einsum("qij,qj->qi", kernel, own - own.mean(axis=1, keepdims=True))
        np.put_along_axis(shared, pool, sums / (0.1 + kernel.sum(axis=2)), axis=1)
        return shared

    def best_passages(self, documents: np.ndarray) -> np.ndarray:
        """The row of each one's best passage, for a row of documents for each query."""
        rows, ends = self.starts[documents], self.starts[documents + 1]
        for query, place in np.argwhere(ends - rows > 1):
            rows[query, place] += self.passages[
                query, rows[query, place] : ends[query, place]
            ].argmax()
        return rows

    def fused_by_rank(self) -> np.ndarray:
        dense, words = (
            1 / (RANK_CONSTANT + 1 + (-one).argsort(kind="stable").argsort())
            for one in (self.dense, self.words)
        )
        return dense + words * (self.words > 0)


class Fusion(NamedTuple):
    """The weight w of the words is the query's own prior, moved by `trust` towards `weight`.

    An embedding blurs a long query, so for one of n words the prior is n / (n + `even_length`).
    """

    weight: float = 0.5
    trust: float = 0.0
    sharing: float = 0.5  # t
    even_length: float = 22.0

    def weights(self, lengths: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Words that no document has are of another language, or of a script without spaces."""
        prior = (lengths / (lengths + self.even_length)).clip(*PRIOR_RANGE)
        moved = expit((1 - self.trust) * logit(prior) + self.trust * logit(self.weight))
        return moved * (known / lengths.clip(min=1)) ** 2

    def scores(self, views: Views) -> np.ndarray:
        dense, words = views.standardised
        weights = self.weights(views.lengths, views.known).astype(np.float32)[:, None]
        if not weights.any():
            return dense
        shared = self.sharing * views.shared_words if self.sharing else 0
        return (1 - weights) * dense + weights * (words + shared)


def best(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's `k` highest scores, best first. In a tie, the earlier leads."""
    k = min(k, scores.shape[1])
    lowest = np.partition(scores, -k, axis=1)[:, [-k]]
    is_tied, is_above = scores == lowest, scores > lowest
    is_tied &= is_tied.cumsum(axis=1, dtype=np.int32) <= k - is_above.sum(axis=1, keepdims=True)
    columns = (is_above | is_tied).nonzero()[1].reshape(-1, k)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def _standardised(scores: np.ndarray) -> np.ndarray:
    count = min(DEPTH, scores.shape[1])
    top = np.partition(scores, -count, axis=1)[:, -count:].astype(np.float64)
    mean, spread = top.mean(axis=1, keepdims=True), top.std(axis=1, keepdims=True)
    # Where the best are all alike, their spread is mere rounding.
    spread = np.maximum(spread, 0.05 * scores.std(axis=1, keepdims=True)).clip(min=1e-6)
    return (scores - mean.astype(np.float32)) / spread.astype(np.float32)
