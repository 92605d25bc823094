"""The last rounds of self-learning for two word lists that come most frequent first.

The search ends near the right alignment, but settled on its own errors. So these rounds begin
again from the most frequent words, whose vectors are the most reliable, and keep no earlier guess.
As in VecMap's last step, both sides are whitened and the axes are weighted by their correlation.
"""

import numpy as np

from hubless import progress
from hubless.mappings import procrustes
from hubless.mappings.normalisation import half_whitened
from hubless.mappings.seeders.growing import ANCHOR_WEIGHT, RANK_WEIGHT, weighted
from hubless.mappings.seeders.sides import Side
from hubless.mappings.self_learning import best_both_ways

ROUNDS = (300,) * 20 + (1000,) * 10 + (2000,) * 12 + (4000,) * 6  # the words of each side in each
AXIS_POWER = 0.4


def refine(source: Side, target: Side, links: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The `anchors`, and each frequent word of either side with its best match."""
    x, y = (half_whitened(side.vectors)(side.vectors) for side in (source, target))
    rotation = procrustes.rotate_robustly(x[links[:, 0]], y[links[:, 1]])
    trusted = weighted(anchors, ANCHOR_WEIGHT)
    for done, size in enumerate(ROUNDS):
        progress.report("refining the dictionary", done, len(ROUNDS))
        rows, columns = np.arange(min(size, len(x))), np.arange(min(size, len(y)))
        forward, backward = best_both_ways(
            np.hstack([rotation.queries(x[rows]), source.rank_features(rows, RANK_WEIGHT)]),
            np.hstack([rotation.labels(y[columns]), target.rank_features(columns, RANK_WEIGHT)]),
        )
        links = np.vstack([np.c_[rows, forward], np.c_[backward, columns], trusted])
        paired = x[links[:, 0]], y[links[:, 1]]
        weights = procrustes.pair_cosines(rotation, *paired) / np.sqrt(links.max(axis=1) + 100)
        rotation = procrustes.rotate(*paired, weights.astype(np.float32), AXIS_POWER)
    return np.unique(links, axis=0)
