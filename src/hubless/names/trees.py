"""Dendrograms of one name's records, and flat clusters that respect their given names."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from hubless.names.people import conflicts
from hubless.search.compiling import compiled

# So far above 1 that one such pair outweighs all others in an average over any two clusters.
CANNOT_LINK = 1e12


class Tree(NamedTuple):
    """A dendrogram as arrays. A cut at h separates the leaves wherever `heights` exceeds h."""

    order: np.ndarray  # the records from left to right
    heights: np.ndarray  # where each leaf joins the one on its left; infinite for the first
    clusters: np.ndarray  # each leaf's cluster as chosen without labels, from 0


Trees = Iterator[tuple[str, Tree]]


def link(distances: np.ndarray, linkage: str) -> tuple[np.ndarray, np.ndarray]:
    """The `order` and `heights` of single or average linkage on an (n, n) matrix."""
    n = len(distances)
    heights = np.full(n, np.inf)
    if n == 1:
        return np.zeros(1, int), heights
    merges = hierarchy.linkage(squareform(distances, checks=False), linkage)
    leaves = [[leaf] for leaf in range(n)]
    for left, right, height, _ in merges.tolist():
        heights[leaves[int(right)][0]] = height
        leaves[int(left)] += leaves[int(right)]
        leaves.append(leaves[int(left)])
    order = np.array(leaves[-1])
    return order, heights[order]


def cut_tree(distances: np.ndarray, linkage: str, cut: float, signatures: np.ndarray) -> Tree:
    """Link, cut at `cut`, and split any cluster that holds two records whose names conflict."""
    order, heights = link(distances, linkage)
    clusters = np.cumsum(heights > cut) - 1
    clash = conflicts(signatures[order])
    for cluster in np.unique(clusters[(clash & (clusters[:, None] == clusters)).any(axis=1)]):
        leaves = np.flatnonzero(clusters == cluster)
        within = distances[np.ix_(order[leaves], order[leaves])]
        within = np.where(clash[np.ix_(leaves, leaves)], CANNOT_LINK, within / (within.max() or 1))
        inner, gaps = link(within, "average")
        clusters[leaves[inner]] = clusters.max() + np.cumsum(gaps > 2)
    return Tree(order, heights, np.unique(clusters, return_inverse=True)[1])


@compiled()
def link_sets(
    distances: np.ndarray, counts: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `link` with average linkage, for many blocks of `counts` sets with `sizes` members.

    The third array has the pairs of members that each merge links.
    `distances` is in the order of `BlockPairs`, and is overwritten: SciPy's linkage would need
    every member's distances, and four times the bytes for each. Hence this nearest-neighbour chain.
    """
    sizes, heights = sizes.astype(np.float64), np.full(len(sizes), np.inf)
    linked = np.zeros(len(sizes))
    # A cluster is known by its first leaf. `after` chains its leaves, up to `last`.
    after, last = np.full(len(sizes), -1), np.arange(len(sizes))
    order, chain = np.empty(len(sizes), np.int64), np.empty(len(sizes), np.int64)
    first = done = 0
    for n in counts:
        lower, size = distances[done : done + n * (n - 1) // 2], sizes[first : first + n]
        length = 0
        for _ in range(n - 1):
            if not length:
                chain[0], length = 0, 1
            while True:
                a, b, least = chain[length - 1], -1, np.inf
                if length > 1:  # the one before wins a tie, or the chain might go round
                    b = chain[length - 2]
                    least = lower[_at(a, b)]
                for other in range(n):
                    if size[other] and other != a and lower[_at(a, other)] < least:
                        b, least = other, lower[_at(a, other)]
                if length > 1 and b == chain[length - 2]:
                    break
                chain[length], length = b, length + 1
            a, b, length = min(a, b), max(a, b), length - 2
            share = size[b] / (size[a] + size[b])
            for other in range(n):
                if size[other] and other != a and other != b:
                    at = _at(a, other)
                    lower[at] = (1 - share) * lower[at] + share * lower[_at(b, other)]
            linked[first + b] = size[a] * size[b]
            size[a], size[b] = size[a] + size[b], 0
            heights[first + b], after[last[first + a]] = least, first + b
            last[first + a] = last[first + b]
        leaf = first
        for place in range(first, first + n):
            order[place], leaf = leaf, after[leaf]
        first, done = first + n, done + len(lower)
    return order, heights[order], linked[order]


@compiled()
def _at(a: int, b: int) -> int:
    return max(a, b) * (max(a, b) - 1) // 2 + min(a, b)
