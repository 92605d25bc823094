"""Figures with their noise, by leaving out each group of queries, or each name, in turn.

A figure has a row for each seed: its value on all the data, and then its value without each group.
So a difference of two figures is paired, and so is any other function of them.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from hubless.evaluation.measures import answers_of, skewness
from hubless.formats.artefacts import read_table
from hubless.formats.folds import FoldScores
from hubless.reporting.noise import Error
from hubless.search.ranks import average_precisions, ranks_with_ties_broken

MOST_GROUPS = 50
Figures = dict[str, np.ndarray]  # by metric


def value(figure: np.ndarray) -> float:
    return float(figure[:, 0].mean())


def interval(figure: np.ndarray) -> tuple[float, float]:
    """The 95% interval. With one group, nothing is known of the noise."""
    groups = figure.shape[1] - 1
    pooled, *each = np.sqrt((groups - 1) * np.vstack([figure.mean(axis=0), figure])[:, 1:].var(1))
    errors = Error(pooled, groups), Error.of_seeds(list(figure[:, 0]), each)
    margin = float(np.hypot.reduce([error.margin() for error in errors]))
    return value(figure) - margin, value(figure) + margin


def of_scores(seeds: Sequence[Sequence[FoldScores]], by_class: bool) -> Figures:
    """A word or a class is in one group in all the folds, which count equally."""

    def units(fold: FoldScores) -> np.ndarray:
        first = np.searchsorted(fold.right.source, fold.queries)
        return fold.right.target[first] if by_class else fold.queries

    known = np.unique(np.concatenate([units(fold) for folds in seeds for fold in folds]))
    count = min(len(known), MOST_GROUPS)
    figures = [
        [_of_fold(fold, np.searchsorted(known, units(fold)) % count, count) for fold in folds]
        for folds in seeds
    ]
    return {
        metric: np.array([np.mean([one[metric] for one in folds], axis=0) for folds in figures])
        for metric in figures[0][0]
    }


def of_names(paths: Sequence[str]) -> dict[str, Figures]:
    """The mean maximum F of each method, as the tables take it: over names, then over folds."""
    seeds = [pl.DataFrame(read_table(path)).filter(metric="max_f") for path in paths]
    names = pl.concat(seeds)["name"].unique().sort()
    count, found = min(len(names), MOST_GROUPS), defaultdict(list)
    for (method,), rows in (part for scores in seeds for part in scores.group_by("method")):
        means = []
        for fold in rows.partition_by("fold"):
            groups = names.search_sorted(fold["name"]).to_numpy() % count
            means.append([fold["value"].to_numpy()[kept].mean() for kept in _kept(groups, count)])
        found[str(method)].append(np.mean(means, axis=0))
    return {method: {"max_f": np.array(rows)} for method, rows in found.items()}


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
