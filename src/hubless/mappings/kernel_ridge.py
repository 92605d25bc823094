"""Kernel ridge from one side to the other: does the direction matter for a nonlinear map?"""

import numpy as np

from hubless.mappings.kernel_regression import kernel_regression
from hubless.mappings.normalisation import standardised
from hubless.mappings.recipe import Solver, tuned
from hubless.mappings.training import Training, first_rows
from hubless.mappings.transforms import Mapping

PENALTIES = (0.01, 0.1, 1.0, 10.0, 100.0)  # λ over the mean number of pairs an input has


def _regression(x: np.ndarray, y: np.ndarray, input_ids: np.ndarray) -> Solver:
    """With a Gaussian kernel as wide as the inputs' mean squared distance."""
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
