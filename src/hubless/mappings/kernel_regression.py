"""Weighted kernel ridge regression: exact for thousands of inputs, and approximate for more."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.sparse

from hubless.arrays import evenly_spaced
from hubless.mappings.transforms import GaussianKernel, Linear, Transform
from hubless.search.blocks import spans

MAX_EXACT = 9000
LANDMARKS = 4000
ROWS_AT_ONCE = 2048
JITTER = 1e-4


def kernel_regression(
    inputs: np.ndarray, outputs: np.ndarray, pairs: np.ndarray, weights: np.ndarray, gamma: float
) -> Callable[[float], Transform]:
    """For any λ, the f that minimises Σ w ‖f(inputs[i]) − outputs[j]‖² + λ‖f‖² over pairs (i, j).

    Pairs with the same input are merged into one, with their mean output and their total weight.
    """
    pairs, weights = pairs[weights > 1e-6], weights[weights > 1e-6]
    used, position = np.unique(pairs[:, 0], return_inverse=True)
    links = scipy.sparse.csr_array((weights, (position, pairs[:, 1])), (len(used), len(outputs)))
    totals = np.bincount(position, weights)
    means = (links @ outputs / totals[:, None]).astype(np.float32)
    points = inputs[used].astype(np.float32)
    prepare = _exact if len(points) <= MAX_EXACT else _low_rank
    return prepare(points, means, totals, gamma)


def _exact(
    points: np.ndarray, outputs: np.ndarray, weights: np.ndarray, gamma: float
) -> Callable[[float], Transform]:
    """Solve (K + λW⁻¹) A = Y."""
    kernel = GaussianKernel(points, gamma)

    def solve(penalty: float) -> Transform:
        system = kernel(points)
        rounding = 1e-6 * len(points) ** 0.5
        system[np.diag_indices(len(points))] += penalty / weights + rounding
        return kernel.then(Linear(_solve(system, outputs)))

    return solve


def _low_rank(
    points: np.ndarray, outputs: np.ndarray, weights: np.ndarray, gamma: float
) -> Callable[[float], Transform]:
    """The Nyström approximation on m landmarks: (KₙₘᵀW Kₙₘ + λKₘₘ) A = KₙₘᵀW Y."""
    kernel = GaussianKernel(points[evenly_spaced(len(points), LANDMARKS)], gamma)
    count = len(kernel.landmarks)
    normal, moment = np.zeros((count, count)), np.zeros((count, outputs.shape[1]))
    for rows in spans(len(points), ROWS_AT_ONCE):
        root = np.sqrt(weights[rows])[:, None]
        features = kernel(points[rows]) * root
        normal += features.T @ features
        moment += features.T @ (outputs[rows] * root)
    smoothness = kernel(kernel.landmarks.astype(np.float64)) + JITTER * np.eye(count)
    return lambda penalty: kernel.then(Linear(_solve(normal + penalty * smoothness, moment)))


def _solve(system: np.ndarray, right: np.ndarray) -> np.ndarray:
    # The transpose is the same matrix in LAPACK's order, which saves a copy.
    factor = scipy.linalg.cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    return scipy.linalg.cho_solve(factor, right, check_finite=False)
