"""The reference set: the source vectors that stand for all queries in a hubness correction."""

import numpy as np

from hubless.arrays import evenly_spaced, squared_norms, unit_length
from hubless.mappings.training import first_rows, row_ids
from hubless.search.corrections.registry import entry_of
from hubless.search.engine import search

REFERENCE_SIZE = 20_000
GROUP = 5
COPIES = 3  # of each mean, so that a correction's k neighbours reach about as far as among queries
CANDIDATES = 32


def reference_set(
    sources: np.ndarray,
    correction: str | None,
    size: int = REFERENCE_SIZE,
    are_queries: bool = False,
) -> np.ndarray:
    """If `correction` takes one: vectors from all over the source, which may well be sorted.

    Users' queries can be read back from their vectors, so those give way to `group_means`.
    """
    if correction is None or entry_of(correction).needs_all_queries:
        return np.empty((0, sources.shape[1]), np.float32)
    sample = np.array(sources[evenly_spaced(len(sources), size)])
    return stand_ins(sample) if are_queries else sample


def stand_ins(queries: np.ndarray) -> np.ndarray:
    return group_means(queries).repeat(COPIES, axis=0)


def group_means(queries: np.ndarray) -> np.ndarray:
    """The means of groups of `GROUP` or more different, neighbouring queries.

    The groups do not overlap, or the queries could be solved for. Each mean is stretched to its
    members' mean length.
    """
    distinct = queries[first_rows(row_ids(queries))].astype(np.float64)
    distinct /= (unit := np.abs(distinct).max() or 1)
    group = _groups(unit_length(distinct).astype(np.float32))
    sizes, means = np.bincount(group), np.zeros((group.max() + 1, distinct.shape[1]))
    np.add.at(means, group, distinct / sizes[group, None])
    lengths = np.bincount(group, np.sqrt(squared_norms(distinct))) / sizes
    means = unit_length(means) * lengths[:, None]
    return (unit * means).astype(np.result_type(queries, np.float32))


def _groups(directions: np.ndarray) -> np.ndarray:
    """Number the groups, which form greedily, the tightest first. The last takes the rest."""
    group, count = np.full(len(directions), -1), 0
    while len(left := np.flatnonzero(group < 0)) >= 2 * GROUP:
        found = search(directions[left], directions[left], CANDIDATES)
        spare = len(left) // GROUP - 1
        for near in left[found.labels[found.costs[:, :GROUP].sum(axis=1).argsort(kind="stable")]]:
            if spare and group[near[0]] < 0 and len(free := near[group[near] < 0]) >= GROUP:
                group[free[:GROUP]], count, spare = count, count + 1, spare - 1
    group[group < 0] = count
    return group
