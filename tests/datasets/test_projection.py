import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from hubless.datasets import projection
from hubless.datasets.projection import project
from hubless.errors import InputError

MATRIX = np.random.default_rng(5).standard_normal((50, 1000)).astype(np.float16)


def test_distances_are_kept():
    ratios = pdist(project(MATRIX, 400, seed=0)) / pdist(MATRIX)
    assert ratios.mean() == pytest.approx(1, abs=0.02)
    assert_allclose(ratios, 1, atol=0.2)


def test_blocks_agree_with_one_product(monkeypatch):
    gaussian = project(np.eye(1000), 20, seed=3)
    monkeypatch.setattr(projection, "BLOCK_ROWS", 7)
    projected = project(MATRIX, 20, seed=3)
    assert projected.dtype == np.float32
    assert_allclose(projected, MATRIX.astype(float) @ gaussian, atol=1e-4)
    assert not np.allclose(project(MATRIX, 20, seed=4), projected, atol=1)


@pytest.mark.parametrize("dimensions", [0, 1001])
def test_a_size_that_is_no_reduction_is_refused(dimensions):
    with pytest.raises(InputError, match="from 1 to 1,000"):
        project(MATRIX, dimensions, seed=0)
