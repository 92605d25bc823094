"""Move each label towards the queries that retrieve it, within one space and without pairs.

Each query of the sample is paired with its best label by CSLS. Ridge regression from label to
query, shrunk towards the identity, then learns which directions the queries emphasise. As in the
paper, it is the labels that are mapped. Guessed pairs can mislead, so the map is kept only if
cross-validation shows that it predicts the queries of unseen labels.
"""

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.mappings.low_rank import Product, identity_plus, is_thin
from hubless.mappings.normalisation import unit_centred
from hubless.mappings.recipe import untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping, Shift, Unit
from hubless.search.blocks import MappedRows, Rows, gather
from hubless.search.corrections.csls import Csls
from hubless.search.ranks import NO_ANSWERS

MAX_QUERIES = 5000
MAX_LABELS = 100_000
MIN_GUESSED_LABELS = 50  # with fewer, cross-validation is too noisy
FOLDS = 4
PENALTY = 5.0  # λ over the mean squared length of an input
MIN_EXPLAINED = 0.07


@untuned
def self_adapter(training: Training) -> Mapping:
    return self_adapted(training, PENALTY)


def self_adapted(training: Training, penalty: float) -> Mapping:
    centred = Mapping(unit_centred(training.sources), unit_centred(training.targets))
    sample = training.sources[evenly_spaced(len(training.sources), MAX_QUERIES)]
    targets = training.targets[:: 1 + (len(training.targets) - 1) // MAX_LABELS]
    x, labels = centred.queries(sample), gather(MappedRows(targets, centred.labels))
    guesses = best_by_csls(x, labels)
    x, y = x.astype(np.float64), labels[guesses].astype(np.float64)

    explained = explained_share(x, y, guesses)
    if explained < MIN_EXPLAINED:
        return Mapping(Unit(), Unit(), {"adapted": "no", "explained": explained})
    change = _ridge(y, x - y, penalty)
    towards_queries = identity_plus(change).then(Shift(-y.mean(axis=0) @ change), Unit())
    settings: dict[str, float | str] = {"adapted": "yes", "explained": explained}
    return Mapping(centred.queries, centred.labels.then(towards_queries), settings)


def best_by_csls(queries: np.ndarray, labels: Rows) -> np.ndarray:
    csls = Csls(10)
    return csls.rank(queries, labels, csls.label_terms(queries, labels), 1, NO_ANSWERS).labels[:, 0]


def explained_share(x: np.ndarray, y: np.ndarray, label_ids: np.ndarray) -> float:
    """The share of the error of x ≈ c y + b, for a scalar c, that ridge removes when held out."""
    distinct, position = np.unique(label_ids, return_inverse=True)
    if len(distinct) < MIN_GUESSED_LABELS:
        return 0.0
    before = after = 0.0
    for fold in range(FOLDS):
        held = position % FOLDS == fold
        queries, labels = (side - side[~held].mean(axis=0) for side in (x, y))
        labels *= np.vdot(labels[~held], queries[~held]) / np.vdot(labels[~held], labels[~held])
        errors = queries - labels
        remaining = errors[held] - labels[held] @ _ridge(labels[~held], errors[~held])
        before += np.vdot(errors[held], errors[held])
        after += np.vdot(remaining, remaining)
    return float(1 - after / before) if before > 1e-9 else 0.0


def _ridge(
    inputs: np.ndarray, outputs: np.ndarray, penalty: float = PENALTY
) -> np.ndarray | Product:
    inputs = inputs - inputs.mean(axis=0)
    penalty = penalty * np.vdot(inputs, inputs) / len(inputs) or 1.0
    if is_thin(inputs.shape[1], len(inputs), outputs.shape[1]):
        gram = inputs @ inputs.T + penalty * np.eye(len(inputs))
        return Product(inputs.T, np.linalg.solve(gram, outputs))
    scatter = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(scatter, inputs.T @ outputs)
