"""Pairs so easy that every method finds them all, such as one document under two models.

Real queries are further from their labels than that. So the held-out queries are blurred until
methods differ again, and the race is for the one that best withstands it.
"""

from dataclasses import replace

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.errors import warn
from hubless.mappings.registry import recipe_of
from hubless.matching.selection.folds import InnerFold

NEAR_PERFECT = 99.0  # MAP
HARD_ENOUGH = 70.0
NOISES = (0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)  # over the spread of the queries
PROBED_PENALTIES = (1e-2, 1.0)
SAMPLE = 1000


def warn_if_saturated(mean_average_precision: float) -> None:
    if mean_average_precision >= NEAR_PERFECT:
        warn(
            f"a MAP of {mean_average_precision:.1f} is saturated: these pairs are too easy to tell "
            "methods apart. If real queries are unlike them, expect less, and evaluate on those."
        )


def plain_score(fold: InnerFold) -> float:
    """The MAP of the best of a few quick methods."""
    solve = recipe_of("ridge-yx").prepare(fold.training)
    probes = [solve(penalty=penalty) for penalty in PROBED_PENALTIES]
    if fold.training.same_space:
        probes.append(recipe_of("centre").prepare(fold.training)())
    return max(float(fold.precisions(probe).mean()) for probe in probes)


def hardened(folds: list[InnerFold]) -> list[InnerFold]:
    """The folds with their queries blurred just enough."""
    enough = (noise for noise in NOISES if plain_score(_blurred(folds[0], noise)) < HARD_ENOUGH)
    noise = next(enough, NOISES[-1])
    return [_blurred(fold, noise) for fold in folds]


def _blurred(fold: InnerFold, noise: float) -> InnerFold:
    """Half the noise is shaped like the queries and half is round; their spread stays as it was.

    Either half alone has a favourite of its own: whitening for the first, ridge for the second.
    """
    rng = np.random.default_rng(fold.training.seed)
    sample = fold.training.x[evenly_spaced(len(fold.training.x), SAMPLE)].astype(np.float64)
    mean = sample.mean(axis=0)
    sample -= mean
    shaped = rng.normal(size=(len(fold.queries), len(sample))) @ sample / len(sample) ** 0.5
    round_ = rng.normal(size=fold.queries.shape) * sample.std()
    blurred = (fold.queries - mean + noise * (shaped + round_) / 2**0.5) / (1 + noise**2) ** 0.5
    return replace(fold, queries=(mean + blurred).astype(fold.queries.dtype), noise=noise)
