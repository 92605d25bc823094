"""Ridge regression in both directions (Shigeto et al., 2015).

Regression shrinks what it maps. Shrunken queries all find the few labels near the origin, which
become hubs; shrunken labels do no such harm. One eigendecomposition serves every penalty.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from hubless.mappings.low_rank import Product, linear, stretch
from hubless.mappings.moments import Moments
from hubless.mappings.recipe import Solver, tuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Linear, Mapping, Shift

PENALTIES = tuple(10 ** (step / 2) for step in range(-10, 7))  # λ over the mean eigenvalue


def regression(moments: Moments) -> Callable[[float], Mapping]:
    """W = (XᵀX + λI)⁻¹XᵀY, to compare xW with y."""
    spectrum = moments.x.spectrum
    basis = spectrum.vectors.astype(np.float32)
    rotated = (spectrum.vectors.T @ moments.cross / spectrum.mean).astype(np.float32)
    relative = (spectrum.values / spectrum.mean).astype(np.float32)

    def solve(penalty: float) -> Mapping:
        weights = linear(basis / (relative + np.float32(penalty)), rotated)
        settings: dict[str, float | str] = {"penalty": penalty, "lambda": penalty * spectrum.mean}
        return Mapping(Shift(-moments.x.mean).then(weights), Shift(-moments.y.mean), settings)

    return solve


@tuned(penalty=PENALTIES)
def ridge_xy(training: Training) -> Solver:
    return regression(training.moments)


@tuned(penalty=PENALTIES)
def ridge_yx(training: Training) -> Solver:
    solve = regression(training.moments.swapped())
    return lambda penalty: solve(penalty).swapped()


@tuned(penalty=(1e-4, 1e-2, 1e-1, 1.0, 1e2), shrinkage=(1e-3, 1e-1, 1.0, 10.0))
def ridge_yx_whitened(training: Training) -> Solver:
    """`ridge-yx` under the covariance Σ of its residuals: d² is −2 log N(x; yW, Σ) + constant."""
    moments = training.moments
    labels = moments.y.spectrum
    rotated, scatter = labels.vectors.T @ moments.cross.T, moments.x.scatter
    width, span = len(moments.x.mean), None
    if isinstance(scatter, Product):  # the residuals lie in the span of the examples
        span = moments.x.spectrum.vectors
        rotated, scatter = rotated @ span, np.diag(moments.x.spectrum.values)

    @lru_cache(maxsize=3)
    def regress(penalty: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights = rotated / (labels.values + penalty * labels.mean)[:, None]
        explained = weights.T @ (2 * rotated - labels.values[:, None] * weights)
        variances, axes = np.linalg.eigh((scatter - explained) / moments.pairs)
        whole_axes = axes if span is None else span @ axes
        return labels.vectors @ (weights @ axes), variances.clip(min=0), whole_axes

    def solve(penalty: float, shrinkage: float) -> Mapping:
        weights, variances, axes = regress(penalty)
        added = (shrinkage * variances.sum() + 1e-6 * np.trace(scatter) / moments.pairs) / width
        scales = (variances + added) ** -0.5
        whole = span is None
        return Mapping(
            Shift(-moments.x.mean).then(
                Linear(axes * scales) if whole else stretch(axes, scales, added**-0.5)
            ),
            Shift(-moments.y.mean).then(
                Linear(weights * scales) if whole else linear(weights * scales, axes.T)
            ),
            {"penalty": penalty, "lambda": penalty * labels.mean, "shrinkage": shrinkage},
        )

    return solve
