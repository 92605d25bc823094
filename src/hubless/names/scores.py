"""Pairwise precision, recall and F of a clustering, and of every cut of a dendrogram.

With S the pairs put in one cluster and T the pairs by one author, precision is |S ∩ T| / |S| and
recall |S ∩ T| / |T|. Each is 1 where it has no pair to count. An author below 0 is unknown, and
such a record is in no pair.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class PairScores(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray
    f: np.ndarray


def pairwise_scores(authors: np.ndarray, clusters: np.ndarray) -> PairScores:
    known = authors >= 0
    truth, found = authors[known].tolist(), clusters[known].tolist()
    return _scores(_pairs(zip(truth, found, strict=True)), _pairs(found), _pairs(truth))


def b_cubed_scores(authors: np.ndarray, clusters: np.ndarray) -> PairScores:
    """Bagga and Baldwin's: the means of each record's own precision and recall."""
    truth, found = authors[authors >= 0], clusters[authors >= 0]

    def sizes(*labels: np.ndarray) -> np.ndarray:
        groups = np.unique(np.column_stack(labels), axis=0, return_inverse=True)[1].ravel()
        return np.bincount(groups)[groups]

    precision, recall = (np.mean(sizes(truth, found) / sizes(whole)) for whole in (found, truth))
    return PairScores(precision, recall, 2 * precision * recall / (precision + recall))


def scores_at_every_cut(authors: np.ndarray, heights: np.ndarray) -> PairScores:
    """From all records apart to all together, with merges of equal height taken at once.

    Records are in a dendrogram's order, and record i joins record i − 1 at `heights[i]`.
    """
    # A cluster is a run of records. Its tally is kept at its first, and each end knows the other.
    tallies = [Counter([author] if author >= 0 else []) for author in authors.tolist()]
    other_end = list(range(len(authors)))
    right, linked = [0], [0]
    gaps = 1 + np.argsort(heights[1:], kind="stable")
    for gap in gaps.tolist():
        first, last = other_end[gap - 1], other_end[gap]
        small, large = sorted((tallies[first], tallies[gap]), key=len)
        right.append(right[-1] + sum(count * large[author] for author, count in small.items()))
        linked.append(linked[-1] + small.total() * large.total())
        large.update(small)
        tallies[first], other_end[first], other_end[last] = large, last, first
    levels = np.concatenate([[-np.inf], heights[gaps], [np.nan]])
    cuts = levels[:-1] != levels[1:]
    return _scores(np.array(right)[cuts], np.array(linked)[cuts], right[-1])


def _pairs(labels: Iterable) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def _scores(right: np.ndarray | int, linked: np.ndarray | int, true: int) -> PairScores:
    def share(part: np.ndarray | int, whole: np.ndarray | int) -> np.ndarray:
        return np.where(whole == 0, 1.0, part / np.maximum(whole, 1))

    return PairScores(share(right, linked), share(right, true), share(2 * right, linked + true))
