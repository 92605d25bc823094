"""Seed pairs for two models' embeddings of different texts (mini-vec2vec; Dar, 2025).

No item has a partner, but both sides cover the same topics. Each side is clustered, and the centres
are matched so that their cosines with each other agree, which is a quadratic assignment problem.
An item's cosines with the matched centres are then comparable across the sides. Any one matching
may be wrong, so the cosines from several clusterings are concatenated. The item's profile is
appended too, because the clusters of a few thousand texts differ too much to be enough.
"""

import numpy as np

from hubless.arrays import unit_length
from hubless.mappings.seeders.profiles import links_both_ways, profiles
from hubless.mappings.seeders.sides import Side

ITEMS = 3000
WIDTH = 50
CLUSTERS = 20
CLUSTERINGS = 12
LLOYD_STEPS = 12
RESTARTS = 100


def matched_centres(source: Side, target: Side, rng: np.random.Generator) -> np.ndarray:
    """A noisy link for each item in a sample of either side."""
    picked = source.pick(ITEMS, rng), target.pick(ITEMS, rng)
    x, y = source.view(WIDTH)[picked[0]], target.view(WIDTH)[picked[1]]
    left, right = [], []
    for _ in range(CLUSTERINGS):
        own, other = _centres(x, rng), _centres(y, rng)
        left.append(own)
        right.append(other[quadratic_assignment(own @ own.T, other @ other.T, rng)])
    sources, targets = (
        np.hstack([unit_length(side @ np.vstack(centres).T), profiles(side)])
        for side, centres in ((x, left), (y, right))
    )
    return links_both_ways(sources, targets, *picked)


def _centres(vectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans

    means = KMeans(CLUSTERS, n_init=1, max_iter=LLOYD_STEPS, random_state=rng.integers(2**31))
    return unit_length(means.fit(vectors).cluster_centers_)


def quadratic_assignment(a: np.ndarray, b: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The permutation p that maximises Σ aᵢⱼ b_pᵢpⱼ, for symmetric matrices of constant diagonal.

    This is a 2-opt local search from many random permutations. It runs them all at once, which
    SciPy's solver cannot do.
    """
    size, restarts = len(a), np.arange(RESTARTS)
    a, b = (matrix - np.diag(matrix.diagonal()) for matrix in (a, b))
    orders = rng.permuted(np.tile(np.arange(size), (RESTARTS, 1)), axis=1)
    while True:
        ordered = b[orders[:, :, None], orders[:, None, :]]
        products = a @ ordered
        own = products.diagonal(axis1=1, axis2=2)
        gains = products - own[:, :, None] + a * ordered
        gains = (gains + gains.transpose(0, 2, 1)).reshape(RESTARTS, -1)
        best = gains.argmax(axis=1)
        improving = gains[restarts, best] > 1e-4
        if not improving.any():
            return orders[own.sum(axis=1).argmax()]
        rows, (i, j) = restarts[improving], np.divmod(best[improving], size)
        orders[rows, i], orders[rows, j] = orders[rows, j], orders[rows, i]
