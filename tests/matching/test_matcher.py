import pickle

import faiss
import numpy as np
import pytest
import reference
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils import estimator_checks
from toy_spaces import examples_of_classes, two_views

from hubless import HublessWarning, InputError, Matcher
from hubless.mappings.registry import MAPPINGS
from hubless.search.corrections.registry import CORRECTIONS

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
ONE_AT_A_TIME = [name for name, entry in CORRECTIONS.items() if not entry.needs_all_queries]
TWO_SPACES = [name for name, entry in MAPPINGS.items() if not entry.one_space]
EVERY_KIND = [*TWO_SPACES, "auto", *(f"ridge-xy+{name}" for name in CORRECTIONS)]


@pytest.mark.parametrize("method", EVERY_KIND)
def test_every_method_learns_unequal_dimensions_and_survives_saving(method, tmp_path):
    x, y = two_views(700, (14, 10))
    matcher = Matcher(method).fit(x[:600], y[:600], x, y)
    indices, scores = matcher.top_k(x[600:], y[600:], k=5)
    assert (indices[:, 0] == np.arange(100)).mean() > 0.7
    assert (np.diff(scores, axis=1) <= 0).all()

    matcher.save(tmp_path / "model.parquet")
    loaded = Matcher.load(tmp_path / "model.parquet")
    assert loaded.get_params() == matcher.get_params()
    assert (loaded.method_, loaded.selection_) == (matcher.method_, matcher.selection_)
    np.testing.assert_array_equal(loaded.top_k(x[600:], y[600:], k=5), (indices, scores))


@pytest.mark.parametrize("method", [*TWO_SPACES, "auto"])
@pytest.mark.parametrize("shape", [(2, 3, 3), (5, 1, 4), (50, 100, 60), (30, 4, 1)])
def test_scant_pairs_give_finite_answers_or_a_reason(method, shape):
    x, y = two_views(shape[0], shape[1:])
    x[0] = 0
    try:
        matcher = Matcher(method).fit(x, y)
    except InputError as error:
        assert method != "auto"
        assert f"{method} cannot be fitted to these {len(x)} pairs: " in str(error)
    else:
        assert np.isfinite(matcher.top_k(x, y)[1]).all()


@pytest.mark.parametrize("correction", [None, *ONE_AT_A_TIME])
def test_answers_follow_the_formula_whatever_else_is_asked(correction):
    x, y = two_views(400)
    matcher = Matcher(f"ridge-xy+{correction}" if correction else "ridge-xy").fit(
        x[:300], y[:300], x
    )
    indices, scores = matcher.top_k(x[300:], y)
    mapped = matcher.transform(x)
    expected = reference.corrected_scores(
        correction, mapped[300:], matcher.transform_labels(y), mapped
    )
    np.testing.assert_allclose(scores, -reference.smallest(-expected, 10), atol=1e-4)
    for row in (0, 57):
        alone = matcher.top_k(x[300 + row][None], y)
        np.testing.assert_array_equal(alone[0][0], indices[row])
        np.testing.assert_allclose(alone[1][0], scores[row], rtol=1e-12)


@pytest.mark.parametrize(
    "method",
    ["ridge-yx", "cca+nicdm", "ridge-xy+local-scaling", "contrastive+csls", "sae+inverted-softmax"],
)
@pytest.mark.parametrize("index_type", [faiss.IndexFlatIP, faiss.IndexFlatL2])
def test_embedded_vectors_give_the_ranking_in_faiss(method, index_type):
    x, y = two_views(500)
    matcher = Matcher(method).fit(1000 * x[:400], y[:400])
    labels, map_queries = matcher.embed(y)
    index = index_type(labels.shape[1])
    index.add(labels)
    found = index.search(map_queries(1000 * x[400:]), 5)[1]
    np.testing.assert_array_equal(found, matcher.top_k(1000 * x[400:], y, 5)[0])


def test_the_papers_finding_holds_on_a_small_synthetic_task():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(2500, 400))
    x, y = (hidden @ rng.uniform(-1, 1, (400, 80)) for _ in range(2))
    methods = "ridge-xy", "ridge-xy+nicdm", "ridge-yx", "auto", "auto+sinkhorn"
    scores = [Matcher(m).fit(x[:2000], y[:2000], x, y).score(x[2000:], y[2000:]) for m in methods]
    assert scores == sorted(scores)
    assert scores[2] > scores[0] + 0.2


def test_auto_races_under_sinkhorn_when_it_is_asked_for():
    x, y = two_views(200)
    raced = [row["method"] for row in Matcher("auto+sinkhorn").fit(x, y).selection_ if row["folds"]]
    assert len(raced) > 1
    assert all(method.endswith("+sinkhorn") for method in raced)


def test_auto_passes_over_what_cannot_apply():
    x, labels, truth = examples_of_classes(widths=(16, 30))
    seen = truth < 18
    matcher = Matcher("auto+sinkhorn").fit(x[seen], labels[truth[seen]])
    outcomes = {row["method"]: row["outcome"] for row in matcher.selection_}
    assert outcomes[matcher.method_] == "chosen"
    assert "singular" in outcomes["vecmap"]
    assert outcomes["contrastive"].startswith("passed over")
    with pytest.raises(InputError, match=r"vecmap cannot be fitted.*singular"):
        Matcher("vecmap").fit(x[seen], labels[truth[seen]])
    with pytest.raises(InputError, match="many examples share each label"):
        Matcher("contrastive").fit(x[seen], labels[truth[seen]])


def test_auto_warns_of_perfect_pairs_and_races_on_harder_ones():
    x, y = two_views(400, noise=0.0)
    with pytest.warns(HublessWarning, match="100.0 is saturated"):
        matcher = Matcher().fit(x, y)
    raced = [row["map"] for row in matcher.selection_ if row["folds"]]
    assert 30 < min(raced) < max(raced) < 90
    assert matcher.score(x, y) == 1
    assert not Matcher().fit(*two_views(400, noise=0.6)).record_.noise


def test_warnings_name_few_pairs_and_the_top_of_the_grid(monkeypatch):
    x, y = two_views(20, (30, 30))
    with pytest.warns(HublessWarning, match=r"fewer pairs \(20\) than dimensions \(30\)"):
        Matcher("ridge-yx").fit(x, y)
    monkeypatch.setattr(
        "hubless.matching.selection.tuning.grid_scores", lambda *_: np.array([1.0, 9.0])
    )
    with pytest.warns(HublessWarning, match="10000, is the top of the grid"):
        matcher = Matcher("ridge-yx", grids={"ridge-yx": {"penalty": [1e4, 1e3]}})
        assert matcher.fit(*two_views()).settings_["penalty"] == 1e4


@pytest.mark.parametrize("method", MAPPINGS)
def test_the_units_of_either_space_do_not_matter(method):
    x, y = two_views(150, (6, 6))
    usual = Matcher(method).fit(x, y).top_k(x, y, 1)[0]
    for factor in (np.float32(2**-80), np.float32(2**70)):
        scaled = x * factor, y * factor
        assert (Matcher(method).fit(*scaled).top_k(*scaled, 1)[0] == usual).mean() > 0.98


@pytest.mark.parametrize("method", ["ridge-yx+nicdm", "procrustes+csls", "cca", "kernel-ridge-yx"])
@pytest.mark.parametrize("factors", [(1e-60, 1e-60), (1e200, 1e200), (1e-300, 1e300), (1, 1e200)])
def test_extreme_units_give_the_same_answers_also_after_saving(method, factors, tmp_path):
    x, y = (side.astype(float) for side in two_views(100, (6, 6)))
    usual = Matcher(method).fit(x, y).top_k(x, y, 1)[0]
    x, y = x * factors[0], y * factors[1]
    Matcher(method).fit(x, y, x, y).save(tmp_path / "model")
    np.testing.assert_array_equal(Matcher.load(tmp_path / "model").top_k(x, y, 1)[0], usual)


def test_input_without_usable_variation_is_refused():
    x, y = (side.astype(float) for side in two_views(100))
    outlier = np.where(np.arange(100)[:, None] == 7, 1e200 * x, x)
    for arguments, message in [
        ((np.ones_like(x), y), "all source vectors are the same"),
        ((1 + 1e-16 * x, y), "all source vectors are the same"),
        ((x, y, x, np.zeros_like(y)), "all target vectors are the same"),
        ((outlier, y), "would drown the others"),
        ((1e-315 * x, y), "have lost digits"),
    ]:
        with pytest.raises(InputError, match=message):
            Matcher("procrustes").fit(*arguments)


@pytest.mark.parametrize("method", MAPPINGS)
def test_vectors_of_deficient_rank_are_matched(method):
    x, y = two_views(300, (9, 9), noise=0.2)
    if MAPPINGS[method].one_space:
        y = x + 0.2 * np.random.default_rng(1).normal(size=x.shape).astype(np.float32)
    frame = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 9)))[0].T.astype(np.float32)
    x, y = x @ frame, y @ frame
    assert Matcher(method).fit(x[:250], y[:250], x, y).score(x[250:], y[250:]) > 0.8


def test_data_far_from_the_origin_gives_the_same_answers():
    x, y = (side.astype(float) for side in two_views())
    near = Matcher("ridge-yx").fit(x, y).top_k(x, y)
    far = Matcher("ridge-yx").fit(x + 1e7, y - 1e7).top_k(x + 1e7, y - 1e7)
    np.testing.assert_allclose(far, near, atol=1e-4)


@estimator_checks.parametrize_with_checks([Matcher("ridge-yx+csls"), Matcher()])
def test_scikit_learns_own_checks(estimator, check):
    """None is expected to fail."""
    check(estimator)


def test_y_is_another_name_for_the_labels_and_fit_transform_maps_the_queries():
    x, y = two_views(80)
    usual = Matcher("cca").fit(X=x, Y=y)
    np.testing.assert_array_equal(Matcher("cca").fit_transform(x, y=y), usual.transform(x))
    assert usual.score(x, y=y) == usual.score(x, Y=y)
    with pytest.raises(InputError, match="Give only one"):
        Matcher("cca").fit(x, y, y=y)
    with pytest.warns(HublessWarning, match="labels of one dimension"):
        assert Matcher("cca").fit(x, y[:, 0]).model_.dimensions == (12, 1)


def test_it_works_in_scikit_learns_tools():
    x, y = two_views(noise=0.8)
    grid = {"method": ["ridge-xy", "ridge-xy+csls"], "reference_size": [50]}
    best = GridSearchCV(Matcher(), grid, cv=2).fit(x, y).best_estimator_
    assert best.model_.reference.shape[0] == (50 if "+" in best.method else 0)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(best)).top_k(x, y), best.top_k(x, y))
    with pytest.raises(NotFittedError):
        clone(best).top_k(x, y)


def test_correction_settings_take_effect_and_are_saved(tmp_path):
    x, y = two_views()
    Matcher("ridge-xy+nicdm", correction_settings={"k": 3}).fit(x, y).save(tmp_path / "m")
    matcher = Matcher.load(tmp_path / "m")
    mapped = matcher.transform(x)
    expected = reference.corrected_scores("nicdm", mapped, matcher.transform_labels(y), mapped, k=3)
    np.testing.assert_allclose(matcher.top_k(x, y, 1)[1][:, 0], expected.max(axis=1), rtol=1e-5)


def test_bad_input_raises_the_one_exception():
    x, y = two_views(40, (5, 4))
    broken = np.where(np.arange(40)[:, None] == 7, np.nan, x)
    fitted = Matcher("ridge-yx+mutual-proximity").fit(x, y)
    for call, message in [
        (lambda: Matcher("ridge-yz").fit(x, y), "Did you mean 'ridge-y"),
        (lambda: Matcher("cca+cls").fit(x, y), "Did you mean 'csls'"),
        (lambda: Matcher("cca+csls", correction_settings={"K": 1}).fit(x, y), "unknown setting"),
        (lambda: Matcher().fit(x, y[1:]), "40 rows and Y has 39"),
        (lambda: Matcher().fit(broken, y), "row 7 of X"),
        (lambda: Matcher().fit(x, np.ones((40, 4))), "two different target vectors"),
        (lambda: Matcher().fit(x, y, y), "source_vocabulary has 4 dimensions"),
        (lambda: fitted.top_k(y, x), "queries has 4 dimensions, but 5"),
        (lambda: fitted.top_k(broken, y), "row 7 of queries"),
        (lambda: fitted.embed(y), "cannot be folded"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert fitted.top_k(x[:0], y)[0].shape == (0, 10)
    assert fitted.top_k(x, y[:3])[0].shape == (40, 3)
