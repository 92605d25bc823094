"""Users' own mappings, regressors and corrections in a `Matcher`."""

import pickle
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from toy_spaces import two_views

from hubless import Index, InputError, Matcher
from hubless.mappings.recipe import tuned
from hubless.mappings.transforms import IDENTITY, Linear, Mapping, Transform
from hubless.matching.storage import Packed
from hubless.pipeline.plugins import import_plugins
from hubless.search.corrections.base import Correction, linear_terms

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, Y = two_views(120, (6, 5))


@tuned(scale=(0.01, 1.0))
def least_squares(training):
    weights = np.linalg.lstsq(training.y, training.x)[0]
    return lambda scale: Mapping(IDENTITY, Linear(scale * weights))


class Tanh(Transform):
    inner: Transform

    def __call__(self, vectors):
        return np.tanh(self.inner(vectors) / 50)


def squashed(training):
    return Mapping(Tanh(IDENTITY), Tanh(Linear(np.linalg.lstsq(training.y, training.x)[0])))


class Nearest(Correction):
    on_unit_vectors = True

    def __init__(self, k=10):
        self.k = k

    def label_terms(self, reference, labels):
        squared = np.sort(2 - 2 * labels @ reference.T, axis=1)[:, : self.k]
        return linear_terms(len(labels), offset=-squared.mean(axis=1) / 2)


@pytest.mark.parametrize("direction", ["xy", "yx"])
def test_scikit_learns_ridge_is_ours_in_either_direction(direction):
    ours = Matcher(f"ridge-{direction}", grids={f"ridge-{direction}": {"penalty": 1}}).fit(X, Y)
    theirs = Matcher(f"own-{direction}", plugins={"own": Ridge(ours.settings_["lambda"])}).fit(X, Y)
    np.testing.assert_allclose(theirs.top_k(X, Y), ours.top_k(X, Y), rtol=1e-3)


def test_a_correction_of_ones_own_can_be_csls():
    settings = {"correction_settings": {"k": 3}, "plugins": {"mine": Nearest}}
    mine, csls = (Matcher(f"ridge-xy+{name}", **settings).fit(X, Y) for name in ("mine", "csls"))
    np.testing.assert_array_equal(mine.top_k(X, Y, 3)[0], csls.top_k(X, Y, 3)[0])


def test_a_recipe_and_a_regressor_are_tuned():
    assert Matcher(least_squares).fit(X, Y).settings_ == {"scale": 1.0}
    matcher = Matcher("own", plugins={"own": Ridge}, grids={"own": {"alpha": ["1e9", 0.1]}})
    assert clone(matcher).fit(X, Y).settings_ == {"alpha": 0.1}


@pytest.mark.parametrize(
    "plugin",
    [
        RandomForestRegressor(5),
        MLPRegressor(hidden_layer_sizes=(8,), max_iter=20),
        make_pipeline(StandardScaler(), SVR()),
        squashed,
    ],
    ids=["forest", "network", "one output", "own step"],
)
def test_own_objects_follow_the_seed_and_load_only_with_their_plugin(plugin, tmp_path):
    first, second = (Matcher("own", plugins={"own": plugin}).fit(X, Y) for _ in range(2))
    first.save(tmp_path / "model")
    loaded = Matcher.load(tmp_path / "model", {"own": plugin})
    np.testing.assert_array_equal(loaded.top_k(X, Y), second.top_k(X, Y))
    with pytest.raises(InputError, match=r"model: this model needs .* plugins=\{'own'"):
        Matcher.load(tmp_path / "model")


def test_a_mapping_of_our_own_steps_loads_without_its_code(tmp_path):
    (matcher := Matcher(least_squares).fit(X, Y)).save(tmp_path / "model")
    np.testing.assert_array_equal(Matcher.load(tmp_path / "model").top_k(X, Y), matcher.top_k(X, Y))


def test_an_index_keeps_a_plugin_correction(tmp_path):
    index = Index(Matcher("ridge-xy+mine", plugins={"mine": Nearest}).fit(X, Y), Y)
    index.save(tmp_path)
    for again in (Index.load(tmp_path, {"mine": Nearest}), pickle.loads(pickle.dumps(index))):
        np.testing.assert_array_equal(again.search(X), index.search(X))
    with pytest.raises(InputError, match="needs the code of the plugin 'mine'"):
        Index.load(tmp_path)


def test_loading_imports_no_module_that_the_file_names(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "elsewhere.py").write_text(
        "from sklearn.linear_model import Ridge\nclass Own(Ridge): pass\n"
    )
    plugins = import_plugins({"own": f"{tmp_path}/elsewhere.py:Own"}, tmp_path)
    Packed.of(Matcher("own", plugins=plugins).fit(X, Y).model_).save(tmp_path / "model")
    del sys.modules["elsewhere"]
    for given, cause in ((None, "never imports"), ({"own": Ridge()}, "code from 'elsewhere'")):
        with pytest.raises(InputError, match=cause):
            Matcher.load(tmp_path / "model", given)
    assert "elsewhere" not in sys.modules


@pytest.mark.parametrize(
    ("plugins", "message"),
    [
        ({"own": lambda training: 1 / 0}, "'own' failed: ZeroDivisionError"),
        ({"own": lambda training: None}, "returned NoneType, and not a Mapping"),
        ({"own": lambda training: Mapping(IDENTITY, IDENTITY)}, r"\(3, 6\) and .* \(3, 5\)"),
        ({"own": lambda _: Mapping(*2 * [lambda v: v[:, :2] * np.nan])}, "to NaN"),
        ({"own": 3}, "is not a recipe"),
        ({"own": Nearest}, "unknown mapping 'own'"),
        ({"own": Ridge(), "ridge": Ridge()}, "would hide hubless's ridge-xy"),
        ({"own": Ridge(), "a+b": Ridge()}, "letters, digits"),
    ],
)
def test_a_faulty_plugin_is_named(plugins, message):
    with pytest.raises(InputError, match=message):
        Matcher("own", plugins=plugins).fit(X, Y)


def test_a_step_that_could_not_be_read_back_is_not_saved(tmp_path):
    matcher = Matcher(lambda _: Mapping(lambda v: v[:, :5], IDENTITY)).fit(X[:40], Y[:40])
    with pytest.raises(InputError, match=r"cannot be saved.*subclass of Transform"):
        matcher.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
