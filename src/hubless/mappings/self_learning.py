"""Self-learning: mutual nearest neighbours of the two vocabularies become further pairs."""

from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.mappings import procrustes
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.mappings.transforms import Mapping
from hubless.search.both_ways import both_ways

MAX_VOCABULARY = 20_000  # vocabularies come most frequent first, and rare words make poor pairs
ROUNDS = (5000, 5000, MAX_VOCABULARY)  # how many rows of each vocabulary a round looks at
VALIDATION_ROUNDS = (4000,)
NEIGHBOURS = 10


class Alignment(NamedTuple):
    """
    x, y       the distinct vectors of each side, after the normalisation `normal`
    given      the training pairs, as rows of indices into `x` and `y`
    pairs      those and the guessed pairs, which have these `weights`
    spellings  the spelling vector of each row of `x` and of `y`; no columns without spelling
    """

    normal: Mapping
    rotation: Mapping
    x: np.ndarray
    y: np.ndarray
    given: np.ndarray
    pairs: np.ndarray
    weights: np.ndarray
    spellings: tuple[np.ndarray, np.ndarray]


def align(training: Training) -> Alignment:
    """Fit robust Procrustes, then repeatedly add mutual neighbours and refit, weighted by cos²."""
    if training.has_classes:
        raise NotApplicable("it pairs items one to one, and here many examples share each label")
    normal = training.of_vocabularies(procrustes.half_whitening)
    rounds = VALIDATION_ROUNDS if training.for_validation else ROUNDS
    sources, source_rows, source_head = _distinct(training.x, training.sources[: rounds[-1]])
    targets, target_rows, target_head = _distinct(training.y, training.targets[: rounds[-1]])
    alike = training.spellings or (np.empty((MAX_VOCABULARY, 0), np.float32),) * 2
    spellings = _placed(alike[0], source_head, sources), _placed(alike[1], target_head, targets)
    x, y = normal.queries(sources), normal.labels(targets)
    given = np.column_stack([source_rows, target_rows])
    rotation = procrustes.rotate_robustly(x[source_rows], y[target_rows])
    for done, size in enumerate(rounds):
        progress.report("self-learning", done, len(rounds))
        heads = np.unique(source_head[:size]), np.unique(target_head[:size])
        found = mutual_neighbours(rotation.queries(x), rotation.labels(y), *heads, spellings)
        pairs = np.unique(np.vstack([given, found]), axis=0)
        paired = x[pairs[:, 0]], y[pairs[:, 1]]
        weights = procrustes.pair_cosines(rotation, *paired) ** 2
        rotation = procrustes.rotate(*paired, weights, procrustes.AXIS_POWER)
    return Alignment(normal, rotation, x, y, given, pairs, weights / weights.mean(), spellings)


def mutual_neighbours(
    x: np.ndarray,
    y: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    spellings: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Pairs of these rows that are each other's best by CSLS, among their ten nearest.

    The vectors have unit length. The inner product of their `spellings` adds to their cosine.
    """
    if not (len(sources) and len(targets)):
        return np.empty((0, 2), np.int64)
    x, y = x[sources], y[targets]
    if spellings:
        x, y = np.hstack([x, spellings[0][sources]]), np.hstack([y, spellings[1][targets]])
    forward, backward = best_both_ways(x, y)
    mutual = np.flatnonzero(backward[forward] == np.arange(len(x)))
    return np.column_stack([sources[mutual], targets[forward[mutual]]])


def best_both_ways(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """For each row of `x` its best row of `y`, among its ten nearest, and the reverse."""
    forward, backward = both_ways(x, y, NEIGHBOURS)
    choices = []
    for own, other in ((forward, backward), (backward, forward)):
        corrected = own.products - other.products.mean(axis=1)[own.rows] / 2
        choices.append(own.rows[np.arange(len(corrected)), corrected.argmax(axis=1)])
    return choices


def _distinct(paired: np.ndarray, head: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct vectors of both matrices, and where the rows of each are among them."""
    both = np.vstack([paired, head], dtype=np.float32)
    ids = row_ids(both)
    return both[first_rows(ids)], ids[: len(paired)], ids[len(paired) :]


def _placed(of_head: np.ndarray, head: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """A row for each of the vectors: its row `of_head`, or zeros if it is not in the head."""
    placed = np.zeros((len(vectors), of_head.shape[1]), np.float32)
    placed[head] = of_head[: len(head)]
    return placed


@untuned
def self_learning(training: Training) -> Mapping:
    alignment = training.shared(align)
    return alignment.normal.then(alignment.rotation)
