"""The rules of the race, on made-up precisions."""

import numpy as np

from hubless.matching.auto import _Race
from hubless.matching.method import Method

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
