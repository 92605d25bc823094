"""A linear adapter for the queries, where they share a space with the labels and there are pairs.

The matrix starts as the identity and is trained by gradient descent on a softmax loss, with the
labels that the queries currently retrieve as hard negatives. Early stopping is the regulariser.
"""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.low_rank import cross_product, identity_plus
from hubless.mappings.normalisation import through_unit_length, unit_centred
from hubless.mappings.recipe import Solver, tuned
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.mappings.transforms import Mapping, Unit
from hubless.search.blocks import MappedRows
from hubless.search.engine import search

MAX_PAIRS = 4000
NEGATIVES = 4  # how many of each query's nearest labels join the loss
INVERSE_TEMPERATURE = 20.0
LEARNING_RATE = 3.0
MOMENTUM = 0.8


@tuned(steps=(3, 6, 12, 24))
def adapter(training: Training) -> Solver:
    normal = unit_centred(training.targets)
    # Its time grows with the square of the pairs, so a fold that has too many takes half the most.
    is_draft = training.for_validation and len(training.x) > MAX_PAIRS
    pairs = evenly_spaced(len(training.x), MAX_PAIRS // 2 if is_draft else MAX_PAIRS)
    x = normal(training.x[pairs]).astype(np.float32)
    negatives = np.unique(search(x, MappedRows(training.targets, normal), NEGATIVES).labels)
    candidates = np.vstack([training.y[pairs], training.targets[negatives]])
    ids = row_ids(candidates)
    labels, right = normal(candidates[first_rows(ids)]).astype(np.float32), ids[: len(x)]
    # Every gradient is Xᵀ times a matrix, so A = I + XᵀC, which stays thin if the pairs are few.
    coefficients, velocity = np.zeros_like(x), np.zeros_like(x)
    changes = [cross_product(x, coefficients)]

    def solve(steps: int) -> Mapping:
        nonlocal coefficients, velocity
        while len(changes) <= steps:
            gradients = output_gradients(x + x @ changes[-1], labels, right)
            velocity = MOMENTUM * velocity + gradients / len(x)
            coefficients = coefficients - LEARNING_RATE * velocity
            changes.append(cross_product(x, coefficients))
        return Mapping(normal.then(identity_plus(changes[steps]), Unit()), normal, {"steps": steps})

    return solve


def output_gradients(raw: np.ndarray, labels: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The gradient in each rawᵢ of −log softmax_j(s cos(rawᵢ, yⱼ)) / s at j = right[i]."""
    unit = unit_length(raw)
    weights = (INVERSE_TEMPERATURE * unit) @ labels.T
    np.exp(weights, out=weights)
    gradients = weights @ labels / weights.sum(axis=1, keepdims=True) - labels[right]
    return through_unit_length(gradients, raw, unit)
