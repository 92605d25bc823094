"""Self-learning, refined by a contrastive loss and then by kernel ridge regression.

A rotation only brings each pair together. The contrastive loss also pushes wrong labels away.
Kernel ridge then moves each vector towards its neighbours' partners, which no linear map can do.
"""

import numpy as np

from hubless.arrays import unit_length
from hubless.mappings.kernel_regression import kernel_regression
from hubless.mappings.normalisation import through_unit_length
from hubless.mappings.recipe import untuned
from hubless.mappings.self_learning import Alignment, align, mutual_neighbours
from hubless.mappings.training import Training
from hubless.mappings.transforms import IDENTITY, Linear, Mapping, Sum, Unit
from hubless.search.blocks import spans

INVERSE_TEMPERATURE = 10.0
BATCH = 1024
VALIDATION_BATCH = 512
STEPS = 30  # early stopping is the regulariser
LEARNING_RATE = 0.3
MOMENTUM = 0.8
ROWS_IN_CACHE = 32

GUESS_WEIGHT = 0.3  # the weight of a guessed pair in kernel ridge, where a given pair has 1
GAMMA = 1.5
PENALTY = 0.7


@untuned
def contrastive(training: Training) -> Mapping:
    alignment = training.shared(align)
    x, y = alignment.rotation.queries(alignment.x), alignment.rotation.labels(alignment.y)
    guessed = _guess_pairs(x, y, alignment)
    pairs = np.vstack([alignment.given, guessed])
    size = VALIDATION_BATCH if training.for_validation else BATCH
    refinement = _train(x[pairs[:, 0]], y[pairs[:, 1]], size, training.seed)

    x, y = refinement.queries(x), refinement.labels(y)
    weights = np.repeat([1.0, GUESS_WEIGHT], [len(alignment.given), len(guessed)])
    queries, labels = (
        Sum([IDENTITY, kernel_regression(own, other, ordered, weights, GAMMA)(PENALTY)])
        for own, other, ordered in ((x, y, pairs), (y, x, pairs[:, ::-1]))
    )
    nonlinear = Mapping(queries.then(Unit()), labels.then(Unit()))
    return alignment.normal.then(alignment.rotation).then(refinement).then(nonlinear)


def _guess_pairs(x: np.ndarray, y: np.ndarray, alignment: Alignment) -> np.ndarray:
    sources = np.setdiff1d(np.arange(len(x)), alignment.given[:, 0])
    targets = np.setdiff1d(np.arange(len(y)), alignment.given[:, 1])
    return mutual_neighbours(x, y, sources, targets, alignment.spellings)


def _train(x: np.ndarray, y: np.ndarray, size: int, seed: int) -> Mapping:
    """Train a square matrix for each side by gradient descent, starting from the identity."""
    rng = np.random.default_rng(seed)
    matrices = np.stack([np.eye(x.shape[1], dtype=np.float32)] * 2)
    velocity = np.zeros_like(matrices)
    for _ in range(STEPS):
        batch = rng.permutation(len(x))[:size]
        velocity = MOMENTUM * velocity + contrastive_gradient(x[batch], y[batch], matrices)
        matrices -= LEARNING_RATE * velocity
    return Mapping(Linear(matrices[0]).then(Unit()), Linear(matrices[1]).then(Unit()))


def contrastive_gradient(x: np.ndarray, y: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """The gradient of the mean of −[log softmax_j(s cᵢⱼ) + log softmax_i(s cᵢⱼ)] / s at i = j.

    cᵢⱼ is the cosine of xᵢA and yⱼB, for `matrices` (A, B), and s is INVERSE_TEMPERATURE.
    """
    mapped = x @ matrices[0], y @ matrices[1]
    left, right = (unit_length(side) for side in mapped)
    by_cosine = INVERSE_TEMPERATURE * left @ right.T
    np.exp(by_cosine, out=by_cosine)
    ones = np.ones(len(x), by_cosine.dtype)
    by_row, by_column = 1 / (by_cosine @ ones), 1 / (ones @ by_cosine)
    for rows in spans(len(x), ROWS_IN_CACHE):
        by_cosine[rows] *= by_row[rows, None] + by_column
    by_cosine[np.diag_indices(len(x))] -= 2
    of_left = x.T @ through_unit_length(by_cosine @ right, mapped[0], left)
    of_right = y.T @ through_unit_length(by_cosine.T @ left, mapped[1], right)
    return np.stack([of_left, of_right]) / len(x)
