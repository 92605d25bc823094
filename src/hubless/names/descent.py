"""Coordinate descent on the dual of `solver`, for a fixed set of pairs."""

import numpy as np
from scipy import sparse

from hubless.search.compiling import compiled

STEPS_PER_PAIR = 200
MAX_SWEEPS = 1000
SPARSE_COST = 20  # of an entry of the kernel matrix, against a pair in a pass over them all


def descend(
    gram: np.ndarray, first: np.ndarray, second: np.ndarray, alpha: np.ndarray, C: float, tol: float
) -> tuple[float, float]:
    """Improve `alpha` in place. Returns ‖A‖² and the worst violation left."""
    if SPARSE_COST * np.count_nonzero(gram) > len(alpha) * len(gram):
        return _by_gradients(gram, first, second, alpha, C, tol)
    K = sparse.csr_array(gram)
    entries = K.indptr.astype(np.int64), K.indices.astype(np.int64), K.data
    return _by_rows(gram, *entries, first, second, alpha, C, tol)


@compiled(fastmath={"contract", "reassoc"})
def _by_gradients(
    gram: np.ndarray, first: np.ndarray, second: np.ndarray, alpha: np.ndarray, C: float, tol: float
) -> tuple[float, float]:
    """Keep every pair's gradient up to date."""
    size = len(alpha)
    gradient = np.ones(size)  # 1 − δᵀAδ
    along = np.empty(len(gram))

    def move(pair: int, step: float) -> None:
        a, b = gram[first[pair]], gram[second[pair]]
        for row in range(len(along)):
            along[row] = a[row] - b[row]
        for other in range(size):
            product = along[first[other]] - along[second[other]]
            gradient[other] -= step * product * product

    for pair in range(size):
        if alpha[pair] > 0:
            move(pair, alpha[pair])

    steps = 0
    while True:
        violation = np.where(gradient > 0, gradient * (alpha < C), -gradient * (alpha > 0))
        worst = violation.max()
        if not worst > tol or steps > STEPS_PER_PAIR * max(size, 1000):
            return (alpha * (1 - gradient)).sum(), worst
        # A step costs a pass over the set, so it goes only to the pairs that are far off.
        for pair in range(size):
            if violation[pair] > worst / 2 and abs(gradient[pair]) > worst / 2:
                i, j = first[pair], second[pair]
                curvature = (gram[i, i] + gram[j, j] - 2 * gram[i, j]) ** 2
                moved = min(max(alpha[pair] + gradient[pair] / curvature, 0.0), C)
                move(pair, moved - alpha[pair])
                alpha[pair] = moved
                steps += 1


@compiled(fastmath={"contract", "reassoc"})
def _by_rows(
    gram: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    alpha: np.ndarray,
    C: float,
    tol: float,
) -> tuple[float, float]:
    """Keep KL up to date, so that a step costs only its two rows' entries of a sparse K."""
    size, product = len(alpha), np.zeros(gram.shape)

    def move(i: int, j: int, step: float) -> None:
        for row, change in ((i, step), (j, -step)):
            for at in range(starts[row], starts[row + 1]):
                product[columns[at], i] += change * values[at]
                product[columns[at], j] -= change * values[at]

    def gradient_at(i: int, j: int) -> float:
        total = 1.0
        for row, sign in ((i, 1.0), (j, -1.0)):
            for at in range(starts[row], starts[row + 1]):
                total -= sign * values[at] * (product[i, columns[at]] - product[j, columns[at]])
        return total

    for pair in np.flatnonzero(alpha):
        move(first[pair], second[pair], alpha[pair])

    np.random.seed(0)
    active = np.arange(size)
    for _ in range(MAX_SWEEPS):
        # Pairs at a bound are passed over until the others have settled.
        is_whole, kept, worst = len(active) == size, 0, 0.0
        np.random.shuffle(active)
        for pair in active:
            i, j = first[pair], second[pair]
            gradient = gradient_at(i, j)
            violation = max(gradient * (alpha[pair] < C), -gradient * (alpha[pair] > 0))
            worst = max(worst, violation)
            if violation > tol / 2:
                curvature = (gram[i, i] + gram[j, j] - 2 * gram[i, j]) ** 2
                moved = min(max(alpha[pair] + gradient / curvature, 0.0), C)
                move(i, j, moved - alpha[pair])
                alpha[pair] = moved
            if violation > 0 or 0 < alpha[pair] < C:
                active[kept], kept = pair, kept + 1
        if worst <= tol and is_whole:
            break
        active = active[:kept] if worst > tol else np.arange(size)

    gradients = np.array([gradient_at(first[pair], second[pair]) for pair in range(size)])
    violations = np.maximum(gradients * (alpha < C), -gradients * (alpha > 0))
    return (alpha * (1 - gradients)).sum(), violations.max()
