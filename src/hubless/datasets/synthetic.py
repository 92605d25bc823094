"""The synthetic task of Shigeto et al.: two random views of the same hidden vectors."""

from typing import Literal

import numpy as np

from hubless.formats.spaces import Space
from hubless.search.blocks import spans

ROWS_AT_ONCE = 1000


def synthetic_space(
    side: Literal["source", "target"], size: int, latent: int, dimensions: int, seed: int
) -> Space:
    """Return R z. Both sides share z ~ N(0, I), and each has its own R, uniform on [−1, 1]."""
    hidden, source, target = np.random.default_rng(seed).spawn(3)
    view = (source if side == "source" else target).uniform(-1, 1, (latent, dimensions))
    matrix = np.empty((size, dimensions), np.float32)
    for rows in spans(size, ROWS_AT_ONCE):
        matrix[rows] = hidden.standard_normal((rows.stop - rows.start, latent)) @ view
    return Space([str(row) for row in range(size)], matrix)
