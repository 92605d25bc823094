"""A network of one hidden layer, from one side to the other, under squared error."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from hubless.mappings.normalisation import standardised
from hubless.mappings.recipe import NotApplicable, untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Linear, Mapping, Rectifier, Shift

HIDDEN_UNITS = 512
MAX_EPOCHS = 100
MIN_PAIRS = 20


def _regression(x: np.ndarray, y: np.ndarray, seed: int) -> Mapping:
    if len(x) < MIN_PAIRS:
        raise NotApplicable(f"it needs {MIN_PAIRS} pairs for early stopping, and has {len(x)}")
    x_normal, y_normal = standardised(x), standardised(y)
    network = MLPRegressor(
        hidden_layer_sizes=(HIDDEN_UNITS,),
        alpha=1.0,
        early_stopping=True,
        n_iter_no_change=3,
        max_iter=MAX_EPOCHS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(x_normal(x).astype(np.float32), y_normal(y).astype(np.float32).squeeze())
    (first, second), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    queries = x_normal.then(
        Linear(first), Shift(hidden_bias), Rectifier(), Linear(second), Shift(output_bias)
    )
    return Mapping(queries, y_normal, {"epochs": network.n_iter_})


@untuned
def network_xy(training: Training) -> Mapping:
    return _regression(training.x, training.y, training.seed)


@untuned
def network_yx(training: Training) -> Mapping:
    return _regression(training.y, training.x, training.seed).swapped()
