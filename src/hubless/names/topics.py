"""The collection's topics, by latent semantic analysis with authors as the documents.

A title is too short to show that "VLDB" goes with "SIGMOD", or "cache" with "pipeline". One
author's records show it, and a rough clustering gives such documents with no labels.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from hubless.names.weighting import frequencies, log_tfidf, membership, smooth_idf, unit_rows

MAX_DIMENSIONS = 200
FEW_AUTHORS = 60
MAX_DOCUMENTS = 40_000
MAX_TOKENS = 50_000


class Topics:
    """Fitted to the clusters of several rough `partitions` of the rows of `tokens` at once."""

    def __init__(
        self, tokens: sparse.csr_array, partitions: Sequence[np.ndarray], seed: int
    ) -> None:
        self.documents = sparse.vstack([membership(part) for part in partitions], format="csr")
        authors = self.documents.shape[0] / len(partitions)
        if self.documents.shape[0] > MAX_DOCUMENTS:  # the larger say more, so they are likelier
            noise = np.random.default_rng(seed).exponential(size=self.documents.shape[0])
            chosen = np.argsort(noise / self.documents.sum(axis=1))[:MAX_DOCUMENTS]
            self.documents = self.documents[np.sort(chosen)]
        counts = self.documents @ tokens
        # A token of one author says nothing about which others belong together. In a small file
        # few others are left, though, and a chance word in common would make a whole profile.
        least = len(partitions) if authors > FEW_AUTHORS else 0
        self._columns = np.flatnonzero(frequencies(counts) > least)
        if len(self._columns) > MAX_TOKENS:
            self._columns = np.sort(np.argsort(-frequencies(counts), kind="stable")[:MAX_TOKENS])
        counts = counts[:, self._columns]
        self._weights = smooth_idf(counts)
        weights = np.log1p(self.documents.sum(axis=1)) ** 0.7
        matrix = sparse.diags_array(weights, format="csr") @ log_tfidf(counts, self._weights)

        dimensions = min(int(2 * np.sqrt(authors)), MAX_DIMENSIONS, *counts.shape)
        self._axes = np.zeros((len(self._columns), 1))
        if dimensions:
            axes = randomized_svd(matrix, dimensions, n_iter=3, random_state=seed % 2**32)[2]
            # Fading the axes out measures better than any sharp number of them.
            self._axes = axes.T * np.linspace(1, 0, dimensions, endpoint=False) ** 1.5
        self._centre = unit_rows(matrix @ self._axes).mean(axis=0)

    def profiles(self, counts: sparse.csr_array) -> np.ndarray:
        """Unit vectors, centred on the average author; zero where no token is known."""
        raw = unit_rows(log_tfidf(counts[:, self._columns], self._weights) @ self._axes)
        centred = raw - self._centre * raw.any(axis=1, keepdims=True)
        return unit_rows(centred.round(9))
