"""Dendrograms of one name's records, and flat clusters that respect their given names."""

from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

# So far above 1 that one such pair outweighs all others in an average over any two clusters.
_NEVER = 1e12


class Tree(NamedTuple):
    """A dendrogram drawn flat: cutting at h parts the leaves wherever `heights` exceeds h."""

    order: np.ndarray  # the records from left to right
    heights: np.ndarray  # where each leaf joins the one on its left; infinite for the first
    clusters: np.ndarray  # each leaf's cluster as chosen without labels, from 0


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


def cut_tree(distances: np.ndarray, linkage: str, cut: float, conflicts: np.ndarray) -> Tree:
    """Link, cut at `cut`, and split any cluster that holds two records in conflict."""
    order, heights = link(distances, linkage)
    starts = np.flatnonzero(heights > cut)
    clusters, taken = np.empty(len(order), int), 0
    for leaves in np.split(np.arange(len(order)), starts[1:]):
        within = np.ix_(order[leaves], order[leaves])
        clusters[leaves] = taken
        if conflicts[within].any():
            scaled = distances[within] / (distances[within].max() or 1)
            inner, gaps = link(forbid(scaled, conflicts[within]), "average")
            clusters[leaves[inner]] += np.cumsum(gaps > 2) - 1
        taken = clusters[leaves].max() + 1
    return Tree(order, heights, clusters)


def forbid(distances: np.ndarray, conflicts: np.ndarray) -> np.ndarray:
    """From distances up to 1, those under which average linkage joins conflicts only above 2."""
    return np.where(conflicts, _NEVER, distances)
