"""Gaussian kernel ridge regression as a mapping.

`kernel-ridge-xy` and `kernel-ridge-yx` regress in one direction on the given pairs. `kernel-ridge`
regresses in both on the pairs of self-learning, and `ensemble` adds self-learning's rotation.
"""

import numpy as np

from hubless.mappings.kernel_regression import kernel_regression
from hubless.mappings.normalisation import standardised
from hubless.mappings.recipe import Solver, tuned, untuned
from hubless.mappings.self_learning import align
from hubless.mappings.training import Training, first_rows
from hubless.mappings.transforms import IDENTITY, Concatenation, Mapping, Unit

PENALTIES = (0.01, 0.1, 1.0, 10.0, 100.0)  # λ over the mean number of pairs an input has
GAMMA = 0.5  # on unit vectors, this makes the kernel exp(cos − 1)
PENALTY = 1.0


def _regression(x: np.ndarray, y: np.ndarray, input_ids: np.ndarray) -> Solver:
    """Regress y on x, with a kernel as wide as the inputs' mean squared distance."""
    distinct = x[first_rows(input_ids)]
    x_normal, y_normal = standardised(distinct), standardised(y)
    inputs, gamma = x_normal(distinct), 0.5 / x.shape[1]
    pairs = np.column_stack([np.unique(input_ids, return_inverse=True)[1], np.arange(len(y))])
    weights = np.full(len(y), len(inputs) / len(y))
    regress = kernel_regression(inputs, y_normal(y), pairs, weights, gamma)
    return lambda penalty: Mapping(x_normal.then(regress(penalty)), y_normal, {"penalty": penalty})


@tuned(penalty=PENALTIES)
def kernel_ridge_xy(training: Training) -> Solver:
    return _regression(training.x, training.y, training.query_ids)


@tuned(penalty=PENALTIES)
def kernel_ridge_yx(training: Training) -> Solver:
    solve = _regression(training.y, training.x, training.label_ids)
    return lambda penalty: solve(penalty).swapped()


def _both_directions(training: Training) -> Mapping:
    aligned = training.shared(align)
    x, y, pairs, weights = aligned.x, aligned.y, aligned.pairs, aligned.weights
    forward = kernel_regression(x, y, pairs, weights, GAMMA)(PENALTY).then(Unit())
    backward = kernel_regression(y, x, pairs[:, ::-1], weights, GAMMA)(PENALTY).then(Unit())
    return _mean_cosine(Mapping(forward, IDENTITY), Mapping(IDENTITY, backward))


def _mean_cosine(*members: Mapping) -> Mapping:
    return Mapping(
        Concatenation([member.queries for member in members]).then(Unit()),
        Concatenation([member.labels for member in members]).then(Unit()),
    )


@untuned
def kernel_ridge(training: Training) -> Mapping:
    return training.shared(align).normal.then(training.shared(_both_directions))


@untuned
def ensemble(training: Training) -> Mapping:
    aligned = training.shared(align)
    return aligned.normal.then(_mean_cosine(aligned.rotation, training.shared(_both_directions)))
