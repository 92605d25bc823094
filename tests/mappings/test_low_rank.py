"""The dual form of each mapping against its primal, and its cost."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from toy_spaces import two_views

from hubless import Matcher
from hubless.mappings import low_rank, self_adapter
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.registry import MAPPINGS, recipe_of
from hubless.mappings.training import Training

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")


def wide_views(count, widths, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(count, 10))
    return [
        (hidden @ rng.normal(size=(10, width)) + rng.normal(size=(count, width))).astype("f4")
        for width in widths
    ]


def distances(name, x, y, pairs):
    recipe = recipe_of(name)
    try:
        mapping = recipe.prepare(Training.of(x[:pairs], y[:pairs]))(**recipe.middle())
    except NotApplicable:
        return np.zeros(1)
    return cdist(mapping.queries(x), mapping.labels(y))


@pytest.mark.parametrize("widths", [(90, 90), (90, 8), (8, 90)])
@pytest.mark.parametrize("name", [name for name in MAPPINGS if "network" not in name])
def test_the_dual_gives_the_distances_of_the_primal(name, widths, monkeypatch):
    x, y = (side.astype(float) for side in two_views(45, widths))
    if MAPPINGS[name].one_space:
        y = x + 0.3 * np.random.default_rng(1).normal(size=x.shape)
        monkeypatch.setattr(self_adapter, "explained_share", lambda *_: 1.0)
    primal = distances(name, x, y, 30)
    monkeypatch.setattr(low_rank, "MAX_DENSE_SIZE", 0)
    np.testing.assert_allclose(distances(name, x, y, 30), primal, atol=2e-4 * primal.max())


def test_a_product_acts_as_the_matrix():
    left, right, other = np.random.default_rng(0).normal(size=(3, 4, 4))
    product, matrix = low_rank.Product(left, right), left @ right
    for act in (lambda m: m @ other, lambda m: other @ m.T, lambda m: 2 * m.T / 3, np.trace):
        np.testing.assert_allclose(act(product), act(matrix))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "same_space"), [("ridge-yx", False), ("auto", False), ("auto", True)]
)
def test_few_wide_pairs_never_make_a_square_matrix(method, same_space, tmp_path):
    width = 4000
    x, y = wide_views(24, (width, width))
    y = x + y / 4 if same_space else y
    Matcher(method).fit(x[:, :5], y[:, :5]).assign(x[:, :5], y[:, :5])  # loads the code
    tracemalloc.start()
    matcher = Matcher(method, same_space=same_space).fit(x[:16], y[:16])
    matcher.assign(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * width**2
    matcher.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 4 * (x.nbytes + y.nbytes)
    assert Matcher.load(tmp_path / "model").score(x[16:], y[16:]) > 0.8
