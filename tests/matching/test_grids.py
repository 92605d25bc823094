"""A user's grid replaces a mapping's own."""

import numpy as np
import pytest
import scipy.linalg

from hubless import InputError, Matcher
from hubless.mappings.registry import MAPPINGS, recipe_of


@pytest.fixture(scope="module")
def pairs():
    rng = np.random.default_rng(0)
    hidden = rng.standard_normal((200, 12))
    return [hidden @ rng.standard_normal((12, 8)) for _ in range(2)]


@pytest.mark.filterwarnings("error")
def test_a_penalty_of_0_is_least_squares(pairs):
    x, y = (side - side.mean(axis=0) for side in pairs)
    matcher = Matcher("ridge-yx", grids={"ridge-yx": {"penalty": 0}}).fit(x, y)
    assert matcher.settings_["lambda"] == 0
    expected = y @ np.linalg.lstsq(y, x)[0]
    np.testing.assert_allclose(matcher.transform_labels(y), expected, atol=1e-3)


def test_unregularised_cca_has_the_canonical_correlations(pairs):
    x, y = (side - side.mean(axis=0) for side in pairs)
    matcher = Matcher("cca", grids={"cca": {"penalty": [0], "share": [1]}}).fit(x, y)
    found = (matcher.transform(x) * matcher.transform_labels(y)).mean(axis=0)
    np.testing.assert_allclose(found, np.cos(scipy.linalg.subspace_angles(x, y))[::-1], atol=1e-4)


@pytest.mark.parametrize("name", [name for name in MAPPINGS if "penalty" in recipe_of(name).grid])
@pytest.mark.parametrize("count", [6, 200])
def test_every_penalty_may_be_0(pairs, name, count):
    x, y = (np.repeat(side[:count], 2, axis=0) for side in pairs)
    matcher = Matcher(name, grids={name: {"penalty": 0}}).fit(x, y)
    assert matcher.settings_["penalty"] == 0
    assert np.isfinite(matcher.top_k(x, y)[1]).all()


def test_auto_and_a_saved_model_keep_to_the_grids(pairs, tmp_path):
    grids = {name: {"penalty": [0.25]} for name in MAPPINGS if "penalty" in recipe_of(name).grid}
    useless = grids | {"cca": {"share": [0.01]}}
    fitted = [Matcher("auto", grids=given).fit(*pairs) for given in (grids, useless)]
    maps = [next(row["map"] for row in one.selection_ if row["method"] == "cca") for one in fitted]
    assert maps[1] < maps[0] / 2
    fitted[0].save(tmp_path / "model")
    assert Matcher.load(tmp_path / "model").grids == grids


def test_a_setting_that_the_mapping_lacks(pairs):
    with pytest.raises(InputError, match="unknown setting of cca 'lambda'"):
        Matcher("cca", grids={"cca": {"lambda": 1}}).fit(*pairs)
