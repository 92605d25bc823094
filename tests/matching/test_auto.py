"""The rules of the race, on made-up precisions."""

from types import SimpleNamespace

import numpy as np
import pytest
from toy_spaces import two_views

from hubless.index.labels import MappedLabels
from hubless.mappings.recipe import Recipe
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.method import Method
from hubless.matching.model import Model
from hubless.matching.selection.auto import _Race
from hubless.matching.selection.folds import MappedFold, inner_folds
from hubless.matching.selection.tuning import climb

NOISE = np.random.default_rng(0).normal(size=(6, 400))
NOISE -= NOISE.mean(axis=1, keepdims=True)


def race(groups=400, **entrants):
    """Each entrant is its MAP and how far its precisions scatter."""
    precisions = {
        Method.parse(name.replace("__", "+").replace("_", "-")): [mean + scatter * noise]
        for (name, (mean, scatter)), noise in zip(entrants.items(), NOISE, strict=False)
    }
    return _Race(precisions, [np.arange(400) % groups]), list(precisions)


def test_within_noise_the_simpler_wins_and_then_the_better():
    ran, methods = race(contrastive=(50, 9), cca__csls=(49.9, 9), cca=(49.7, 9), sae=(49.8, 9))
    assert list(map(str, ran.within_noise(methods))) == ["sae", "cca", "cca+csls", "contrastive"]


def test_being_erratic_does_not_help_a_method_that_trails():
    ran, methods = race(ridge_yx=(47, 90), cca=(49.9, 4), sae=(50, 4), eszsl=(49.9, 4))
    assert Method("ridge-yx") not in ran.within_noise(methods)


def test_clear_losers_drop_out_unless_the_groups_are_few():
    entrants = {"ridge_yx": (49.8, 4), "cca": (50, 4), "sae": (40, 4), "ensemble": (52, 40)}
    ran, methods = race(**entrants)
    assert Method("sae") not in ran.survivors(methods)
    assert Method("ensemble") in ran.survivors(methods)
    ran, methods = race(groups=5, **entrants)
    assert ran.survivors(methods) == methods


@pytest.mark.parametrize("top", [(0, 6), (4, 0), (2, 3), (8, 1)])
def test_climbing_reaches_the_top_of_a_hill_in_few_steps(top):
    tried = []

    def precisions(point):
        tried.append(point)
        return -np.square(np.subtract(point, top))

    recipe = Recipe(None, {"a": range(9), "b": range(7)})
    found = climb(recipe, lambda a, b: (a, b), SimpleNamespace(precisions=precisions))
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
