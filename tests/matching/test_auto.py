"""The rules by which `auto` chooses, on made-up precisions."""

from types import SimpleNamespace

import numpy as np
import pytest
from toy_spaces import two_views

from hubless import Matcher
from hubless.index.labels import MappedLabels
from hubless.mappings.recipe import Recipe
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.method import Method
from hubless.matching.model import Model
from hubless.matching.selection.auto import _CrossValidation
from hubless.matching.selection.folds import MappedFold, inner_folds
from hubless.matching.selection.tuning import hill_climb

NOISE = np.random.default_rng(0).normal(size=(6, 400))
NOISE -= NOISE.mean(axis=1, keepdims=True)


def cross_validated(groups=400, **figures):
    """Each method is given by its MAP and how far its precisions scatter."""
    precisions = {
        Method.parse(name.replace("__", "+").replace("_", "-")): [mean + scatter * noise]
        for (name, (mean, scatter)), noise in zip(figures.items(), NOISE, strict=False)
    }
    return _CrossValidation(precisions, [np.arange(400) % groups]), list(precisions)


def test_within_one_error_the_simpler_wins_and_then_the_better():
    results, methods = cross_validated(
        contrastive=(50, 9), cca__csls=(49.9, 9), cca=(49.7, 9), sae=(49.8, 9)
    )
    assert list(map(str, results.within_one_error(methods))) == [
        "sae",
        "cca",
        "cca+csls",
        "contrastive",
    ]


def test_clear_losers_drop_out_unless_the_groups_are_few():
    figures = {"ridge_yx": (49.8, 4), "cca": (50, 4), "sae": (40, 4), "contrastive": (52, 40)}
    results, methods = cross_validated(**figures)
    assert Method("sae") not in results.worth_another_fold(methods)
    assert Method("contrastive") in results.worth_another_fold(methods)
    results, methods = cross_validated(groups=5, **figures)
    assert results.worth_another_fold(methods) == methods


@pytest.mark.parametrize(("errors", "is_kept"), [(2.3, True), (2.7, False)])
def test_a_simple_method_outlasts_a_lead_that_may_be_luck(errors, is_kept):
    error = 9 * NOISE[1].std(ddof=1) / 400**0.5
    results, methods = cross_validated(ridge_yx=(50, 0), contrastive=(50 + errors * error, 9))
    assert (Method("ridge-yx") in results.worth_another_fold(methods)) == is_kept


def test_auto_finds_a_mapping_that_is_far_from_linear():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(900, 6))
    x = np.cos(0.7 * y @ rng.normal(size=(6, 32)) + rng.uniform(0, 6, 32))
    x += 0.3 * rng.normal(size=x.shape)
    matcher = Matcher().fit(x[:600], y[:600])
    assert matcher.method_.startswith("kernel-ridge-yx")
    assert matcher.score(x[600:], y[600:]) > 0.9


@pytest.mark.parametrize("top", [(0, 6), (4, 0), (2, 3), (8, 1)])
def test_climbing_reaches_the_top_of_a_hill_in_few_steps(top):
    tried = []

    def precisions(point):
        tried.append(point)
        return -np.square(np.subtract(point, top))

    recipe = Recipe(None, {"a": range(9), "b": range(7)})
    found = hill_climb(recipe, lambda a, b: (a, b), SimpleNamespace(precisions=precisions))
    assert (found["a"], found["b"]) == top
    assert len(tried) == len(set(tried)) < len(recipe.points()) / 2


@pytest.mark.parametrize("correction", [None, "csls", "nicdm", "inverted-softmax", "sinkhorn"])
def test_a_mapped_fold_ranks_as_a_model_does(correction):
    fold = next(inner_folds(Training.of(*two_views(noise=0.8))))
    mapping = recipe_of("ridge-xy").prepare(fold.training)(penalty=1.0)
    model = Model(Method("ridge-xy", correction), mapping, (12, 12), fold.training.sources)
    ranks = (
        MappedLabels.lazy(model, fold.labels)
        .rank(model, model.map_queries(fold.queries), 0, fold.answers)
        .ranks
    )
    np.testing.assert_allclose(MappedFold(fold, mapping).precisions(correction), 100 / ranks)
