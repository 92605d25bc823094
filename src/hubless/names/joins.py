"""Each cluster as a tree of its records, so that a decision can cut it where it is weakest."""

from typing import NamedTuple

import numpy as np


class Joins(NamedTuple):
    """Each record's link to a more central one of its cluster. A centre is its own parent."""

    parents: np.ndarray
    heights: np.ndarray  # in the dendrogram; infinite where an ORCID or the like made the join
    sizes: np.ndarray  # of the group that came with the record

    def path(self, first: int, second: int) -> set[int]:
        """The records whose links lie between two of one cluster."""
        links: set[int] = set()
        for row in (first, second):
            while self.parents[row] != row:
                links ^= {row}
                row = int(self.parents[row])
        return links


def find_joins(
    order: np.ndarray, heights: np.ndarray, clusters: np.ndarray, typicality: np.ndarray
) -> Joins:
    """`order` and `heights` are the dendrograms' leaves. The other arrays have a row a record."""
    places = np.argsort(clusters[order], kind="stable")
    order, heights = (
        order[places],
        np.where(np.diff(places, prepend=-2) == 1, heights[places], np.inf),
    )
    starts = np.diff(clusters[order], prepend=-1) != 0
    fragments = np.cumsum(opens := starts | (heights > 0)) - 1
    firsts = np.flatnonzero(opens)
    centres = order[np.lexsort((-typicality[order], fragments))[firsts]]
    joins = Joins(np.empty_like(order), np.zeros(len(order)), np.ones(len(order), int))
    joins.parents[order] = centres[fragments]

    # A group is a run of fragments. Its centre and size are kept at its first, as is its other end.
    centre, size = centres.tolist(), np.bincount(fragments).tolist()
    other_end, gaps = list(range(len(firsts))), np.flatnonzero(~starts[firsts])
    for gap in gaps[np.argsort(heights[firsts[gaps]], kind="stable")].tolist():
        first, last = other_end[gap - 1], other_end[gap]
        small, large = (first, gap) if size[first] < size[gap] else (gap, first)
        row = centre[small]
        joins.parents[row], joins.sizes[row] = centre[large], size[small]
        joins.heights[row] = heights[firsts[gap]]
        centre[first], size[first] = centre[large], size[first] + size[gap]
        other_end[first], other_end[last] = last, first
    return joins
