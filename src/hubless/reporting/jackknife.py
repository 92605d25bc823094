"""Figures with their noise, by leaving out each group of queries, or each name, in turn.

A figure is an array: its value on all the data, and then its value without each group. So a
difference of two figures is paired, and so is any other function of them.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import stdtrit

from hubless.evaluation.measures import answers_of, skewness
from hubless.formats.artefacts import read_table
from hubless.formats.folds import FoldScores
from hubless.search.ranks import average_precisions, ranks_with_ties_broken

MOST_GROUPS = 50
Figures = dict[str, np.ndarray]  # by metric


def interval(figure: np.ndarray) -> tuple[float, float]:
    """The 95% interval. With one group, nothing is known of the noise."""
    groups = len(figure) - 1
    if groups < 2:
        return -np.inf, np.inf
    margin = stdtrit(groups - 1, 0.975) * np.sqrt((groups - 1) * figure[1:].var())
    return float(figure[0] - margin), float(figure[0] + margin)


def of_scores(folds: Sequence[FoldScores], by_class: bool) -> Figures:
    """A word or a class is in one group in all the folds, which count equally."""
    units = [
        fold.right.target[np.searchsorted(fold.right.source, fold.queries)]
        if by_class
        else fold.queries
        for fold in folds
    ]
    known = np.unique(np.concatenate(units))
    count = min(len(known), MOST_GROUPS)
    groups = (np.searchsorted(known, one) % count for one in units)
    figures = [_of_fold(*both, count) for both in zip(folds, groups, strict=True)]
    return {metric: np.mean([one[metric] for one in figures], axis=0) for metric in figures[0]}


def of_names(path: str) -> dict[str, Figures]:
    """The mean maximum F of each method, as the tables take it: over names, then over folds."""
    scores = pl.DataFrame(read_table(path)).filter(metric="max_f")
    names, found = scores["name"].unique().sort(), {}
    count = min(len(names), MOST_GROUPS)
    for (method,), rows in scores.group_by("method"):
        means = []
        for fold in rows.partition_by("fold"):
            groups = names.search_sorted(fold["name"]).to_numpy() % count
            means.append([fold["value"].to_numpy()[kept].mean() for kept in _kept(groups, count)])
        found[str(method)] = {"max_f": np.mean(means, axis=0)}
    return found


def _of_fold(fold: FoldScores, groups: np.ndarray, count: int) -> Figures:
    asked, subsets = answers_of(fold).queries, _kept(groups, count)
    ranks, places = ranks_with_ties_broken(asked, fold.ranks)
    first = ranks[places == 1]
    scores = {
        "map": average_precisions(asked, fold.ranks),
        "acc1": first <= 1,
        "acc10": first <= 10,
    }
    figures = {name: [100 * scores[name][kept].mean() for kept in subsets] for name in scores}
    labels = np.unique(fold.top, return_inverse=True)[1].reshape(fold.top.shape)
    for k in (1, 10):
        counts = (np.bincount(labels[kept, :k].ravel(), None, fold.candidates) for kept in subsets)
        figures[f"n{k}"] = list(map(skewness, counts))
    return {metric: np.array(values) for metric, values in figures.items()}


def _kept(groups: np.ndarray, count: int) -> list[np.ndarray]:
    """Masks of all rows, and of all but each group. A fold's only group is never left out."""
    masks = (groups != group for group in range(-1, count))
    return [mask if mask.any() else ~mask for mask in masks]
