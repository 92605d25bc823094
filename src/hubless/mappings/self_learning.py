"""Self-learning: mutual nearest neighbours of the two vocabularies become further pairs."""

from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.mappings.procrustes import (
    AXIS_POWER,
    agreement,
    half_whitening,
    rotate,
    rotate_robustly,
)
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.mappings.transforms import Mapping
from hubless.search.engine import search

ROUNDS = 3
HEAD = 20_000  # vocabularies come most frequent first, and rare words make poor pairs
NEIGHBOURS = 10


class Alignment(NamedTuple):
    """`x` and `y` are the distinct vectors after `normal`; pairs are rows of indices into them."""

    normal: Mapping
    rotation: Mapping
    x: np.ndarray
    y: np.ndarray
    given: np.ndarray
    pairs: np.ndarray
    weights: np.ndarray


def align(training: Training) -> Alignment:
    """Start from robust Procrustes; then add mutual neighbours, weight by cosine², solve again."""
    if training.has_classes:
        raise NotApplicable("it pairs items one to one, and here many examples share each label")
    normal = training.shared(half_whitening)
    sources, source_rows, source_head = _distinct(training.x, training.sources[:HEAD])
    targets, target_rows, target_head = _distinct(training.y, training.targets[:HEAD])
    x, y = normal.queries(sources), normal.labels(targets)
    given = np.column_stack([source_rows, target_rows])
    rotation = rotate_robustly(x[source_rows], y[target_rows])
    for done in range(ROUNDS):
        progress.report("self-learning", done, ROUNDS)
        found = mutual_neighbours(rotation.queries(x), rotation.labels(y), source_head, target_head)
        pairs = np.unique(np.vstack([given, found]), axis=0)
        paired = x[pairs[:, 0]], y[pairs[:, 1]]
        weights = agreement(rotation, *paired) ** 2
        rotation = rotate(*paired, weights, AXIS_POWER)
    return Alignment(normal, rotation, x, y, given, pairs, weights / weights.mean())


def mutual_neighbours(
    x: np.ndarray, y: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Pairs of these rows that are each other's best by CSLS, among their ten nearest."""
    if not (len(sources) and len(targets)):
        return np.empty((0, 2), np.int64)
    x, y = x[sources], y[targets]
    forward, backward = search(x, y, NEIGHBOURS), search(y, x, NEIGHBOURS)
    choices = []
    for own, other in ((forward, backward), (backward, forward)):
        corrected = own.costs - other.costs.mean(axis=1)[own.labels] / 2
        choices.append(own.labels[np.arange(len(corrected)), corrected.argmin(axis=1)])
    mutual = np.flatnonzero(choices[1][choices[0]] == np.arange(len(x)))
    return np.column_stack([sources[mutual], targets[choices[0][mutual]]])


def _distinct(paired: np.ndarray, head: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each vector of the two once, the row of each paired one, and the rows of the head."""
    both = np.vstack([paired, head], dtype=np.float32)
    ids = row_ids(both)
    return both[first_rows(ids)], ids[: len(paired)], np.unique(ids[len(paired) :])


@untuned
def self_learning(training: Training) -> Mapping:
    alignment = training.shared(align)
    return alignment.normal.then(alignment.rotation)
