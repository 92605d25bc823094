"""Validation on pairs that every method gets right, such as one document under two models.

Real queries are further from their labels than that. So noise is added to the held-out queries
until the methods differ again, and `auto` chooses the one that is most robust to it. That choice
stands only if it is as good as `ridge-yx` without the noise.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.errors import warn
from hubless.mappings.registry import recipe_of
from hubless.matching.method import Method
from hubless.matching.selection.folds import InnerFold, MappedFold
from hubless.matching.selection.tuning import refit
from hubless.search.engine import search

NEAR_PERFECT = 99.0  # MAP
TARGET_MAP = 70.0
NOISES = (0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0)  # in standard deviations of the queries
PROBED_PENALTIES = (1e-2, 1.0)
CLEAN_PENALTIES = (1e-4, 1e-2, 1e-1)
CLOSENESS = 0.5  # of an added label: its share of the way to the nearest real one
TOLERANCES = (0.25, 3.0)  # MAP: on the folds, and with those labels added
SAMPLE = 1000
ENOUGH_QUERIES = 1000


def warn_if_saturated(mean_average_precision: float) -> None:
    if mean_average_precision >= NEAR_PERFECT:
        warn(
            f"a MAP of {mean_average_precision:.1f} is saturated: these pairs are too easy to tell "
            "methods apart. If real queries are unlike them, expect less, and evaluate on those."
        )


def baseline_map(fold: InnerFold) -> float:
    """The MAP of the best of a few quick methods."""
    solve = recipe_of("ridge-yx").prepare(fold.training)
    probes = [solve(penalty=penalty) for penalty in PROBED_PENALTIES]
    if fold.training.same_space:
        probes.append(recipe_of("centre").prepare(fold.training)())
    return max(float(fold.precisions(probe).mean()) for probe in probes)


def with_enough_noise(folds: list[InnerFold]) -> list[InnerFold]:
    """The folds with the least noise that brings `baseline_map` below `TARGET_MAP`."""
    enough = (noise for noise in NOISES if baseline_map(_with_noise(folds[0], noise)) < TARGET_MAP)
    noise = next(enough, NOISES[-1])
    return [_with_noise(fold, noise) for fold in _enough(folds)]


def is_worse_without_noise(
    method: Method, curve: list[dict[str, Any]], folds: Iterable[InnerFold]
) -> bool:
    """Whether `method`, at the best point of its `curve`, loses to `ridge-yx` on clean pairs."""
    settings, ridge = max(curve, key=itemgetter("map"), default={}), recipe_of("ridge-yx")
    own, plain = [], []
    for fold in _enough(folds):
        both = fold, _with_closer_labels(fold)
        mapping = refit(recipe_of(method.mapping), settings, fold.training)
        own.append([MappedFold(one, mapping).precisions(method.correction).mean() for one in both])
        solve = ridge.prepare(fold.training)
        probes = [solve(penalty=penalty) for penalty in CLEAN_PENALTIES]
        plain.append([[one.precisions(probe).mean() for probe in probes] for one in both])
    return bool((np.mean(plain, axis=0).max(axis=1) - np.mean(own, axis=0) > TOLERANCES).any())


def _enough(folds: Iterable[InnerFold]) -> Iterator[InnerFold]:
    """The first folds, until they hold `ENOUGH_QUERIES`."""
    count = 0
    for fold in folds:
        yield fold
        if (count := count + len(fold.queries)) >= ENOUGH_QUERIES:
            return


def _with_closer_labels(fold: InnerFold) -> InnerFold:
    """A fold has few labels, and hides errors that more would show. So add one beside each."""
    labels = fold.labels
    nearest = labels[search(labels, labels, 2).labels[:, -1]]
    return replace(fold, labels=np.vstack([labels, labels + CLOSENESS * (nearest - labels)]))


def _with_noise(fold: InnerFold, noise: float) -> InnerFold:
    """Add noise that is half isotropic and half has the queries' covariance, and keep the variance.

    Isotropic noise alone would favour ridge, and the other half alone would favour whitening.
    """
    rng = np.random.default_rng(fold.training.seed)
    sample = fold.training.x[evenly_spaced(len(fold.training.x), SAMPLE)].astype(np.float64)
    mean = sample.mean(axis=0)
    sample -= mean
    correlated = rng.normal(size=(len(fold.queries), len(sample))) @ sample / len(sample) ** 0.5
    isotropic = rng.normal(size=fold.queries.shape) * sample.std()
    added = noise * (correlated + isotropic) / 2**0.5
    noisy = (fold.queries - mean + added) / (1 + noise**2) ** 0.5
    return replace(fold, queries=(mean + noisy).astype(fold.queries.dtype), noise=noise)
