"""Gaussian random projection: X R, with the entries of R drawn from N(0, 1 / dimensions).

That variance keeps squared distances unchanged in expectation (Johnson and Lindenstrauss).
"""

import numpy as np

from hubless.errors import InputError
from hubless.search.blocks import spans

BLOCK_ROWS = 2048


def project(matrix: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """Map the rows of `matrix` (n x d) to float32 rows of `dimensions` values."""
    rows, width = matrix.shape
    if not 1 <= dimensions <= width:
        raise InputError(
            f"vectors of {width:,} dimensions cannot be projected to {dimensions:,}. "
            f"Choose from 1 to {width:,}, or leave the projection out."
        )
    gaussian = np.random.default_rng(seed).standard_normal((width, dimensions), dtype=np.float32)
    gaussian *= dimensions**-0.5
    projected = np.empty((rows, dimensions), dtype=np.float32)
    for block in spans(rows, BLOCK_ROWS):
        np.matmul(matrix[block].astype(np.float32, copy=False), gaussian, out=projected[block])
    return projected
