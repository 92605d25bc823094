"""Tests of whether an alignment is real, which need no known pairs.

Self-learning's objective is no such test, as it gets nearly as high between unrelated spaces. But
between those, each run ends at a different alignment, and it predicts no held-out links.
"""

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.mappings.procrustes import rotate
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.seeders.growing import SEARCH, Stage, grow, rotation
from hubless.mappings.seeders.sides import MAX_AXES, Side

PROBES = 1000
FOLDS = 4
HUBNESS_SAMPLE = 400
MIN_SHARE_PREDICTED = 0.25
MIN_PREDICTED = 10

RANDOM_STAGE = Stage(1000, 50, 5, 40)
RANDOM_STARTS, MIN_DISTINCT_STARTS = 12, 4
SAME_ALIGNMENT = 0.6  # two rotations count as one if they map items to this mean cosine
MIN_DEVIATIONS = 3.0
MIN_SHARE_OF_GAP = 0.2


def predictions(source: Side, target: Side, links: np.ndarray) -> np.ndarray:
    """The best target for each of some fixed sources, under the rotation that `links` give."""
    stage = SEARCH[-1]
    x, y = source.view(stage.width), target.view(stage.width)
    x = x[_fixed_sample(source, stage.items // 2)] @ rotation(x, y, links)
    y = y[_fixed_sample(target, stage.items)]
    hubness = (y @ x[evenly_spaced(len(x), HUBNESS_SAMPLE)].T).max(axis=1)
    return (x[evenly_spaced(len(x), PROBES)] @ y.T - hubness / 2).argmax(axis=1)


def beats_random_starts(
    source: Side, target: Side, links: np.ndarray, rng: np.random.Generator
) -> bool:
    """Whether the alignment fits far better than those that self-learning finds from random starts.

    Simple shapes, such as a few clusters, have so few good fits that runs agree on the best even
    if the spaces are unrelated, but that fit is barely better than the others. A real alignment
    also closes much of the gap between those fits and the fit of each side with itself.
    """
    x, y = source.view(RANDOM_STAGE.width), target.view(RANDOM_STAGE.width)
    sources, targets = x[_fixed_sample(source, 2 * PROBES)], y[_fixed_sample(target, 2 * PROBES)]

    def mapped_after_growing(start: np.ndarray) -> np.ndarray:
        run = grow(source, target, start, [RANDOM_STAGE], rng, anchors=start[:0])
        return sources[::2] @ rotation(x, y, run.links)

    own = mapped_after_growing(links)
    starts = (rng.integers([len(x), len(y)], size=(PROBES, 2)) for _ in range(RANDOM_STARTS))
    fits = [
        _mean_best_cosine(other, targets[::2])
        for other in map(mapped_after_growing, starts)
        if np.vdot(other, own) < SAME_ALIGNMENT * len(own)
    ]
    if len(fits) < MIN_DISTINCT_STARTS:
        return False
    ideal = np.mean([_mean_best_cosine(side[::2], side[1::2]) for side in (sources, targets)])
    lead, gap = _mean_best_cosine(own, targets[::2]) - np.mean(fits), ideal - np.mean(fits)
    return bool(lead > max(MIN_DEVIATIONS * np.std(fits, ddof=1), MIN_SHARE_OF_GAP * gap))


def _mean_best_cosine(x: np.ndarray, y: np.ndarray) -> float:
    cosines = x @ y.T
    return float(cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2


def _fixed_sample(side: Side, count: int) -> np.ndarray | slice:
    return slice(count) if side.by_frequency else evenly_spaced(len(side), count)


def ranks_of(
    source: Side, target: Side, links: np.ndarray, tested: np.ndarray, width: int = MAX_AXES
) -> np.ndarray:
    """Where each tested link's target ranks among all, under a rotation fitted to `links`."""
    x, y = source.view(width), target.view(width)
    try:
        mapping = rotate(x[links[:, 0]], y[links[:, 1]])
    except NotApplicable:
        return np.full(len(tested), len(y))
    cosines = mapping.queries(x[tested[:, 0]]) @ mapping.labels(y).T
    return (cosines >= cosines[np.arange(len(tested)), tested[:, 1]][:, None]).sum(axis=1)


def held_out_ranks(source: Side, target: Side, links: np.ndarray) -> np.ndarray:
    """Cross-validate `ranks_of`: each fold of the links is ranked under a fit to the others."""
    ranks = []
    for held in folds_of(links, FOLDS):
        tested = links[held][evenly_spaced(held.sum(), PROBES // FOLDS)]
        ranks.append(ranks_of(source, target, links[~held], tested))
    return np.concatenate(ranks)


def folds_of(links: np.ndarray, count: int) -> list[np.ndarray]:
    """Masks that keep the links of one source together."""
    groups = np.unique(links[:, 0], return_inverse=True)[1] % count
    return [groups == fold for fold in range(count)]


def predict_each_other(source: Side, target: Side, links: np.ndarray) -> bool:
    """Whether enough held-out links are ranked first, which almost never happens by chance."""
    if len(links) < MIN_PREDICTED:
        return False
    is_first = held_out_ranks(source, target, links) == 1
    return bool(is_first.sum() >= MIN_PREDICTED and is_first.mean() >= MIN_SHARE_PREDICTED)
