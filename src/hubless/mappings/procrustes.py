"""Orthogonal Procrustes: as in MUSE, after VecMap's normalisation, and in a robust form."""

import numpy as np

from hubless.mappings.low_rank import cross_product, singular_vectors
from hubless.mappings.normalisation import half_whitened, unit_centred
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Linear, Mapping, Unit

MIN_SINGULAR_VALUE = 1e-6
AXIS_POWER = 0.25


def rotate(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None, power: float = 0.0
) -> Mapping:
    """With XᵀWY = USVᵀ, send x to xUSᵖ and y to yVSᵖ, at unit length.

    Axes that the pairs leave undetermined are dropped, so the dimensions may differ.
    """
    cross = cross_product(x if weights is None else x * weights[:, None], y)
    left, values, right = singular_vectors(cross)
    kept = values > MIN_SINGULAR_VALUE * values[0]
    if not kept.any():
        raise NotApplicable("the directions of the two sides are uncorrelated, or do not vary")
    scales = (values[kept] / values[0]) ** power
    return Mapping(
        Linear(left[:, kept] * scales).then(Unit()), Linear(right[kept].T * scales).then(Unit())
    )


def pair_cosines(rotation: Mapping, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each pair's cosine under `rotation`, or 0 where it is negative."""
    return np.einsum("ij,ij->i", rotation.queries(x), rotation.labels(y)).clip(min=0)


def rotate_robustly(x: np.ndarray, y: np.ndarray) -> Mapping:
    """Solve, then solve again with each pair weighted by its cosine."""
    return rotate(x, y, pair_cosines(rotate(x, y, power=AXIS_POWER), x, y), AXIS_POWER)


def half_whitening(training: Training) -> Mapping:
    return Mapping(half_whitened(training.sources), half_whitened(training.targets))


@untuned
def muse(training: Training) -> Mapping:
    """MUSE's supervised baseline (Conneau et al., 2018), which does not normalise the vectors."""
    return rotate(training.x, training.y)


@untuned
def procrustes(training: Training) -> Mapping:
    normal = Mapping(unit_centred(training.sources), unit_centred(training.targets))
    return normal.then(rotate(normal.queries(training.x), normal.labels(training.y)))


@untuned
def robust_procrustes(training: Training) -> Mapping:
    normal = training.of_vocabularies(half_whitening)
    return normal.then(rotate_robustly(normal.queries(training.x), normal.labels(training.y)))
