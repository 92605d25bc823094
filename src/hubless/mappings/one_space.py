"""Mappings for queries and labels that already share a space. None needs pairs."""

import numpy as np

from hubless.mappings.low_rank import cross_product
from hubless.mappings.normalisation import directions, unit_centred, whitener
from hubless.mappings.recipe import untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping, Shift, Unit

SHRINKAGE = 0.1  # in mean eigenvalues


@untuned
def identity(training: Training) -> Mapping:
    """Only scale to unit length, so that distance ranks as the cosine does."""
    return Mapping(Unit(), Unit())


@untuned
def centre(training: Training) -> Mapping:
    return Mapping(unit_centred(training.sources), unit_centred(training.targets))


@untuned
def whiten(training: Training) -> Mapping:
    """Centre each side, then multiply both by (Σ + sI)^−¼, with Σ their mean covariance.

    Both sides get the same matrix, so they stay in one space.
    """
    sides = directions(training.sources), directions(training.targets)
    rows = np.vstack([(side - side.mean(axis=0)) / len(side) ** 0.5 for side in sides])
    white = whitener(cross_product(rows, rows), SHRINKAGE, 0.25)
    queries, labels = (Unit().then(Shift(-side.mean(axis=0)), white, Unit()) for side in sides)
    return Mapping(queries, labels)
