"""The normalisation of each space on its own, before the two are aligned."""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.low_rank import Product, stretch
from hubless.mappings.moments import Spectrum
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.transforms import Linear, Scale, Shift, Transform, Unit

SAMPLE = 50_000
VARIANCE_KEPT = 0.999


def standardised(vectors: np.ndarray) -> Transform:
    """Centre, and scale all axes alike to a mean variance of 1."""
    variance = float(vectors.var(axis=0, dtype=np.float64).mean())
    return Shift(-vectors.mean(axis=0, dtype=np.float64)).then(Scale(variance**-0.5))


def unit_centred(vocabulary: np.ndarray) -> Transform:
    """Scale to unit length, centre, and scale to unit length again."""
    return Unit().then(Shift(-directions(vocabulary).mean(axis=0)), Unit())


def half_whitened(vocabulary: np.ndarray) -> Transform:
    """As `unit_centred`, but multiply by the covariance to the power −¼ after centring.

    The axes of least variance are dropped, because they are mostly noise and slow later steps.
    """
    sample = directions(vocabulary)
    mean = sample.mean(axis=0)
    sample -= mean
    values, axes = Spectrum.of_rows(sample)
    if not len(values):
        raise NotApplicable("all vectors of one side point the same way")
    kept = 1 + np.searchsorted(np.cumsum(values), VARIANCE_KEPT * values.sum())
    whitener = axes[:, :kept] * (values[:kept] / values[0]) ** -0.25
    return Unit().then(Shift(-mean), Linear(whitener), Unit())


def whitener(scatter: np.ndarray | Product, shrinkage: float, power: float) -> Transform:
    """Multiply by (S + sI)^−p, with the scatter matrix S scaled to a mean eigenvalue of 1.

    The shrinkage s keeps the axes that a small sample misses from being blown up.
    """
    if isinstance(scatter, Product):
        spectrum = Spectrum.of(scatter)
        scales = (spectrum.values / max(spectrum.mean, 1e-9) + shrinkage) ** -power
        return stretch(spectrum.vectors, scales, shrinkage**-power)
    values, axes = np.linalg.eigh(scatter)
    return Linear((axes * (values / max(values.mean(), 1e-9) + shrinkage) ** -power) @ axes.T)


def directions(vocabulary: np.ndarray) -> np.ndarray:
    """A sample of the vocabulary at unit length, in float64."""
    return unit_length(vocabulary[evenly_spaced(len(vocabulary), SAMPLE)].astype(np.float64))


def through_unit_length(gradients: np.ndarray, raw: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Gradients in the `raw` vectors, from those in the same vectors at `unit` length."""
    tangent = gradients - unit * np.einsum("ij,ij->i", gradients, unit)[:, None]
    return tangent / np.linalg.norm(raw, axis=1, keepdims=True).clip(min=1e-6)
