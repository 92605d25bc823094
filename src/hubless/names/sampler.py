"""Gibbs sampling of one name's records in a Dirichlet-process mixture of authors."""

import math

import numba
import numpy as np


@numba.njit(cache=True)
def coassignment(
    indptr: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    postings: np.ndarray,
    pseudo: np.ndarray,
    field: np.ndarray,
    concentration: np.ndarray,
    weight: np.ndarray,
    log_alpha: float,
    sweeps: int,
    seed: int,
) -> np.ndarray:
    np.random.seed(seed)
    n = len(indptr) - 1
    lengths = np.zeros((n, len(weight)))
    for i in range(n):
        for token in tokens[indptr[i] : indptr[i + 1]]:
            lengths[i, field[token]] += 1
    z, sizes, totals = np.arange(n), np.ones(n), lengths.copy()
    together, tally, score = np.zeros((n, n)), np.zeros(n), np.zeros(n)
    for sweep in range(2 * sweeps):
        for i in np.random.permutation(n):
            sizes[z[i]] -= 1
            totals[z[i]] -= lengths[i]
            score[:] = -np.inf
            score[sizes.argmin()] = log_alpha
            for k in np.flatnonzero(sizes):
                score[k] = math.log(sizes[k])
                for f in range(len(weight)):
                    mass = concentration[f] + lengths[i, f] / 2
                    score[k] -= weight[f] * lengths[i, f] * math.log1p(totals[k, f] / mass)
            for token in tokens[indptr[i] : indptr[i + 1]]:
                holders = postings[starts[token] : starts[token + 1]]
                for j in holders:
                    tally[z[j]] += j != i
                for j in holders:
                    if tally[z[j]]:
                        score[z[j]] += weight[field[token]] * math.log1p(
                            tally[z[j]] / pseudo[token]
                        )
                        tally[z[j]] = 0
            chances = np.cumsum(np.exp(score - score.max()))
            z[i] = np.searchsorted(chances, np.random.random() * chances[-1], side="right")
            sizes[z[i]] += 1
            totals[z[i]] += lengths[i]
        if sweep >= sweeps:
            together += z.reshape(-1, 1) == z
    return together / sweeps
