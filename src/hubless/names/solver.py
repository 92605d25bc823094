"""The dual of Oyama and Tanaka's problem, by coordinate descent on a working set of pairs.

With δ the difference of a cannot-link pair,

    primal: minimise ½‖A‖²_F + C Σ ξ        subject to δᵀAδ ≥ 1 − ξ, ξ ≥ 0
    dual:   maximise Σα − ½ ΣΣ α α′ ⟨δ, δ′⟩²  subject to 0 ≤ α ≤ C

and A = Σ α δδᵀ = XᵀLX, where L is the Laplacian of the pairs weighted by α. Few pairs have α > 0,
so each round solves the dual on a small set, then looks through all pairs, a block of rows at a
time, for those that the solution still leaves too close.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hubless.names.descent import descend
from hubless.names.kernels import Kernel, Rows
from hubless.search.compiling import compiled

BLOCK_ENTRIES = 1 << 20
FIRST_PAIRS = 2500
ROUGH_ROUNDS = 5
# Two rows count as one point where ‖δ‖² is within rounding of their squared norms.
SAME_POINT = 1e-13

CannotLink = Callable[[int, int], np.ndarray]
"""(start, stop) -> which of the rows before `stop` cannot link with each of start:stop."""


class Solution(NamedTuple):
    pairs: np.ndarray  # (m, 2), those with α > 0
    alpha: np.ndarray
    objective: float
    gap: float  # (primal − dual) / primal
    rounds: int
    converged: bool
    identical: int  # pairs with δ = 0, which no metric can separate


class _PairCheck(NamedTuple):
    violators: np.ndarray
    slack: float
    closest: float
    identical: int


def solve(
    X: Rows, kernel: Kernel, cannot_link: CannotLink, C: float, tol: float, max_rounds: int
) -> Solution:
    """Optimise until every pair's squared distance is within `tol` of being optimal."""
    pairs, alpha = np.empty((0, 2), np.int64), np.empty(0)
    check = _check_all_pairs(X, kernel, cannot_link, pairs, alpha, tol)
    norm, rounds, converged = 0.0, 0, not len(check.violators)
    while not converged and rounds < max_rounds:
        rounds += 1
        pairs = np.vstack([pairs, check.violators])
        alpha = np.append(alpha, np.zeros(len(check.violators)))
        rows, ends = np.unique(pairs, return_inverse=True)
        first, second = ends.reshape(-1, 2).T.astype(np.uint32, order="C")
        # Precision is wasted while the set is still far from complete.
        rough = rounds <= ROUGH_ROUNDS and len(check.violators) > len(pairs) // 4
        goal = max(tol, 0.03) if rough else tol / 2
        norm, worst = descend(kernel(X[rows], X[rows]), first, second, alpha, C, goal)
        pairs, alpha = pairs[alpha > 0], alpha[alpha > 0]
        check = _check_all_pairs(X, kernel, cannot_link, pairs, alpha, tol)
        converged = worst <= tol and not len(check.violators)

    # Scaling A up until it separates every pair is feasible, and the only bound for a hard margin.
    primal = norm / 2 / check.closest**2 if check.closest > 0 else np.inf
    dual = alpha.sum() - norm / 2
    if np.isfinite(C):
        primal = min(primal, norm / 2 + C * check.slack) + C * check.identical
        dual += C * check.identical
    gap = max(0.0, 1 - dual / primal) if primal else 0.0
    return Solution(pairs, alpha, float(dual), float(gap), rounds, converged, check.identical)


def laplacian(pairs: np.ndarray, alpha: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The rows that `pairs` touch, and L over those rows."""
    rows, ends = np.unique(pairs, return_inverse=True)
    incidence = sparse.csr_array(
        (np.tile([1.0, -1.0], len(pairs)), ends.ravel(), 2 * np.arange(len(pairs) + 1)),
        shape=(len(pairs), len(rows)),
    )
    return rows, sparse.csr_array(incidence.T @ (incidence * alpha[:, None]))


def _check_all_pairs(
    X: Rows,
    kernel: Kernel,
    cannot_link: CannotLink,
    pairs: np.ndarray,
    alpha: np.ndarray,
    tol: float,
) -> _PairCheck:
    """Measure every pair, and keep each row's worst violators that are not among `pairs`."""
    n = X.shape[0]
    support, L = laplacian(pairs, alpha)
    expand = kernel.expansion(X, X[support])
    norms, learned_norms = kernel.diagonal(X), np.zeros(n)
    # The quota grows with the set, so that a problem with many active pairs takes few rounds.
    partners = np.full((n, 3 + len(pairs) // n), -1)
    gains = np.zeros(partners.shape)
    totals = np.array([0.0, np.inf, 0.0])
    height = max(1, min(BLOCK_ENTRIES // n, 256))
    for start in range(0, n, height):
        stop = min(start + height, n)
        plain = kernel(X, X[start:stop])
        learned = expand(L @ plain[support], stop)
        learned_norms[start:stop] = learned[start:].diagonal()
        held = pairs[(pairs[:, 1] >= start) & (pairs[:, 1] < stop)]
        state = cannot_link(start, stop).astype(np.int8)
        state[held[:, 0], held[:, 1] - start] = 2
        _scan(plain, norms, learned, learned_norms, state, start, tol, partners, gains, totals)
    # The set starts small, as its kernel matrix is square in the rows that it touches.
    room = min(max(FIRST_PAIRS, 4 * len(pairs)), np.count_nonzero(gains))
    worst = np.argsort(-gains, axis=None)[:room]
    found = np.column_stack([np.unravel_index(worst, gains.shape)[0], partners.ravel()[worst]])
    return _PairCheck(np.unique(np.sort(found), axis=0), totals[0], totals[1], int(totals[2]))


@compiled()
def _scan(
    plain: np.ndarray,
    norms: np.ndarray,
    learned: np.ndarray,
    learned_norms: np.ndarray,
    state: np.ndarray,
    start: int,
    tol: float,
    partners: np.ndarray,
    gains: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add one block to `totals` (slack, least distance, identical pairs) and to `partners`.

    `state` is 1 for a cannot-link pair, and 2 for one that the working set already holds.
    """
    floor = np.array([row.min() for row in gains])
    for i in range(len(state)):
        for column in range(max(0, i + 1 - start), state.shape[1]):
            if not state[i, column]:
                continue
            j = start + column
            length = norms[i] + norms[j] - 2 * plain[i, column]
            if length <= SAME_POINT * (norms[i] + norms[j]):
                totals[2] += 1
                continue
            distance = learned_norms[i] + learned_norms[j] - 2 * learned[i, column]
            totals[0] += max(0.0, 1 - distance)
            totals[1] = min(totals[1], distance)
            if distance < 1 - tol and state[i, column] == 1:
                gain = (1 - distance) / length  # one step raises the dual by gain² / 2
                for row, partner in ((i, j), (j, i)):
                    if gain > floor[row]:
                        slot = gains[row].argmin()
                        gains[row, slot], partners[row, slot] = gain, partner
                        floor[row] = gains[row].min()
