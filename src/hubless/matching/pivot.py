"""Source vectors in the target's own coordinates, so that spaces with one target share a space.

A mapped query q becomes the vector v whose products v · y with the target's vectors best give the
model's products q · z with their mapped forms. That is a ridge regression, linear in q, so it
serves any mapping. Both y and z are centred directions.
"""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.errors import InputError
from hubless.mappings.normalisation import SAMPLE, directions
from hubless.matching.model import Model
from hubless.search.blocks import MappedRows, gather

PENALTY = 0.3  # times the mean variance of the target's axes


def into_target(model: Model, queries: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of unit length. Each depends on the model and the labels, and on no other query."""
    width, sample = model.dimensions[1], labels[evenly_spaced(len(labels), SAMPLE)]
    if len(sample) < width:
        raise InputError(
            f"{len(sample):,} target vectors are too few to fix their {width:,} coordinates. Give "
            "the whole target space."
        )
    own, mapped = directions(sample[:, :width]), gather(model.map_labels(sample))
    own -= own.mean(axis=0)
    centre, scatter = mapped.mean(axis=0), own.T @ own
    scatter += PENALTY * np.trace(scatter) / width * np.eye(width)
    matrix = np.linalg.solve(scatter, own.T @ unit_length(mapped - centre)).T.astype(np.float32)
    return gather(
        MappedRows(queries, lambda block: unit_length((model.map_queries(block) - centre) @ matrix))
    )
