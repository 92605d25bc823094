"""Dendrograms of one name's records, and flat clusters that respect their given names."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from hubless.names.people import conflicts

# So far above 1 that one such pair outweighs all others in an average over any two clusters.
NEVER = 1e12


class Tree(NamedTuple):
    """A dendrogram drawn flat: cutting at h parts the leaves wherever `heights` exceeds h."""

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
        within = np.where(clash[np.ix_(leaves, leaves)], NEVER, within / (within.max() or 1))
        inner, gaps = link(within, "average")
        clusters[leaves[inner]] = clusters.max() + np.cumsum(gaps > 2)
    return Tree(order, heights, np.unique(clusters, return_inverse=True)[1])
