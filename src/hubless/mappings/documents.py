"""Mappings for a change of embedding model, where a pair is one document under both models.

The source vocabulary is a sample of real queries. They are centred on their own mean, which removes
the offset between queries and documents.
"""

from typing import NamedTuple

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.normalisation import directions, whitener
from hubless.mappings.procrustes import rotate
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.self_adapter import MAX_QUERIES, best_by_csls, self_adapted
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping, Shift, Transform, Unit

WHITENING_POWER = 0.15
SHRINKAGE = 0.3  # in mean eigenvalues, so that axes which few pairs miss are not blown up
AXIS_POWER = 0.1
MAX_LABELS = 20_000
AXIS_WEIGHT = 1.5
GUESS_WEIGHT = 0.3  # the weight of a guessed pair, where a given pair has 1
PENALTY = 60.0  # far above the self-adapter's own, to keep more of the new model's ranking


class _Normalised(NamedTuple):
    """The normalisation of queries and labels, and the normalised pairs with their weights."""

    mapping: Mapping
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray


@untuned
def document_procrustes(training: Training) -> Mapping:
    """Whiten each model's documents a little, and rotate."""
    return training.shared(_normalised).mapping.then(training.shared(_rotation))


@untuned
def document_self_learning(training: Training) -> Mapping:
    """Apply `with_guesses`, and then fit the self-adapter to the mapped queries and labels."""
    mapping, mapped = training.shared(_rotate_with_guesses)
    return mapping.then(self_adapted(mapped, PENALTY))


@untuned
def with_guesses(training: Training) -> Mapping:
    """Rotate again with each query's best document as a pair, for topics that the pairs miss."""
    return training.shared(_rotate_with_guesses)[0]


def _rotate_with_guesses(training: Training) -> tuple[Mapping, Training]:
    (normal, x, y, weights), first = training.shared(_normalised), training.shared(_rotation)
    queries, labels = (
        side(vectors[evenly_spaced(len(vectors), limit)].astype(np.float32))
        for side, vectors, limit in (
            (normal.queries, training.sources, MAX_QUERIES),
            (normal.labels, training.targets, MAX_LABELS),
        )
    )
    guessed = labels[best_by_csls(first.queries(queries), first.labels(labels))]
    weights = np.append(weights, np.full(len(queries), GUESS_WEIGHT, weights.dtype))
    pairs = np.vstack([x, queries]), np.vstack([y, guessed - guessed.mean(axis=0)])
    second = rotate(*pairs, weights, AXIS_POWER)
    return normal.then(second), Training.unpaired(second.queries(queries), second.labels(labels))


def _rotation(training: Training) -> Mapping:
    return rotate(*training.shared(_normalised)[1:], AXIS_POWER)


def _normalised(training: Training) -> _Normalised:
    new_mean, new_white = _whitening(training.x)
    old_mean, old_white = training.of_vocabularies(_target_whitening)
    documents = Unit().then(Shift(-new_mean), new_white)
    queries = Unit().then(Shift(-directions(training.sources).mean(axis=0)), new_white)
    labels = Unit().then(Shift(-old_mean), old_white)
    x, y = documents(training.x), labels(training.y)
    weights = np.ones(len(x), x.dtype)
    if len(new_mean) == len(old_mean):
        # Related models share axes, so each axis is paired with itself, weighted by their overlap.
        new, old = directions(training.x) - new_mean, directions(training.y) - old_mean
        overlap = max(np.vdot(unit_length(new), unit_length(old)) / len(new), 0)
        axes = np.eye(len(new_mean), dtype=x.dtype)
        x, y = np.vstack([x, new_white(axes)]), np.vstack([y, old_white(axes)])
        weights = np.append(weights, np.full(len(axes), AXIS_WEIGHT * overlap, x.dtype))
    return _Normalised(Mapping(queries, labels), x, y, weights)


def _target_whitening(training: Training) -> tuple[np.ndarray, Transform]:
    return _whitening(training.targets)


def _whitening(documents: np.ndarray) -> tuple[np.ndarray, Transform]:
    sample = directions(documents)
    mean = sample.mean(axis=0)
    sample -= mean
    scatter = sample.T @ sample
    if np.trace(scatter) < 1e-12:
        raise NotApplicable("all vectors of one side point the same way")
    return mean, whitener(scatter, SHRINKAGE, WHITENING_POWER).then(Unit())
