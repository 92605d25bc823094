"""Each formula against a simulation that does not use it, closely enough to catch a wrong one."""

import numpy as np
import pytest

from hubless.evaluation import theory


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


def test_lemma_1_predicts_the_gap_for_every_d_s_and_gamma(rng):
    found = theory.lemma1(rng)
    assert all(len(set(found[key])) > 1 for key in ("dimensions", "label_scale", "gamma"))
    np.testing.assert_allclose(found["observed"], found["predicted"], rtol=0.05)


def test_theorem_1_predicts_a_ratio_that_grows_as_the_hubs_do(rng):
    found = theory.theorem1(rng)
    np.testing.assert_allclose(found["observed"], found["predicted"], rtol=0.06)
    assert (np.diff(found["label_scale"]) > 0).all()
    assert (np.diff(found["observed"]) > 0).all()
    assert (np.diff(found["n10"][2:7:2]) > 1).all()


def test_theorem_2_bounds_the_norm_and_the_bound_is_tight(rng):
    found = theory.theorem2(rng)
    assert (found["observed"] <= found["predicted"] + 1e-9).all()
    clean, noisy = found["observed"][found["penalty"] == 0]
    assert clean == pytest.approx(found["predicted"][0])
    assert noisy < 0.9
    assert (np.diff(found["observed"].reshape(2, -1)) < 0).all()


def test_theorem_3_predicts_a_chance_that_grows_with_the_norm(rng):
    found = theory.theorem3(rng)
    queries = np.column_stack([found["query_0"], found["query_1"]])
    np.testing.assert_allclose(np.linalg.norm(queries - theory.LABEL, axis=1), theory.RADIUS)
    np.testing.assert_allclose(found["observed"], found["predicted"], atol=0.015)
    assert (np.diff(found["query_norm"]) > 0).all()
    assert (np.diff(found["observed"]) > 0).all()


@pytest.mark.parametrize(
    ("formula", "claim"),
    [("expected_gap", "lemma1"), ("relative_gap", "theorem1"), ("chance_nearest", "theorem3")],
)
def test_what_is_observed_owes_nothing_to_the_formula(monkeypatch, formula, claim):
    right = theory.SIMULATIONS[claim](np.random.default_rng(0))
    monkeypatch.setattr(theory, formula, lambda *_: -1.0)
    wrong = theory.SIMULATIONS[claim](np.random.default_rng(0))
    assert (wrong["predicted"] == -1).all()
    np.testing.assert_array_equal(wrong["observed"], right["observed"])
