"""Hubs by name, and a few queries before and after, from an experiment's first fold."""

from typing import NamedTuple

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.formats.folds import FoldScores, read_scores
from hubless.formats.spaces import read_class_column, read_keys
from hubless.reporting.experiments import BASELINE, UNTOUCHED, Experiment
from hubless.reporting.findings import USUAL, best_method
from hubless.reporting.items import Shown, items_of, keys_of
from hubless.reporting.measures import Measures

HUBS, QUERIES, ANSWERS = 5, 5, 3


class Hub(NamedTuple):
    """`firsts` is, for each method, how many queries rank it first."""

    label: str
    firsts: list[int]
    deserved: int


class ShownAnswer(NamedTuple):
    """The best labels, each with whether it is right, and the rank of the first right one."""

    labels: list[tuple[str, bool]]
    rank: int


class Query(NamedTuple):
    shown: Shown
    answers: list[str]
    rankings: list[ShownAnswer]


class Examples(NamedTuple):
    experiment: str
    titles: list[str]
    asked: int
    hubs: list[Hub]
    queries: list[Query]


def examples_of(experiment: Experiment, measures: Measures) -> Examples:
    """Before is the usual way, or else the method with most hubs; after, `ridge-yx` or the best."""
    name, methods, paths = experiment.name, experiment.methods, experiment.paths
    hubbiest = max(methods, key=lambda method: measures.mean(name, method, "n1"))
    before = next((one for one in (UNTOUCHED, USUAL) if one in methods), hubbiest)
    is_the_papers = BASELINE in methods and before != UNTOUCHED
    after = BASELINE if is_the_papers else best_method(experiment, measures)
    compared = list(dict.fromkeys([before, after]))
    folds = [next(read_scores(paths["scores"][method])) for method in compared]
    first, count = folds[0], len(read_keys(paths["target"]))

    firsts = np.array([np.bincount(fold.top[:, 0], minlength=count) for fold in folds])
    deserved = np.bincount(first.right.target, minlength=count)
    worst = np.argsort(deserved - firsts[0], kind="stable")[:HUBS]
    positions = evenly_spaced(len(first.queries), QUERIES)
    rights = {
        row: first.right.target[first.right.source == row] for row in first.queries[positions]
    }
    tops = [fold.top[positions, :ANSWERS].ravel() for fold in folds]
    # A class is known by its name, and not by its description.
    shown = keys_of if experiment.task == "classes" else items_of
    labels = shown(paths["target"], np.concatenate([worst, *tops, *rights.values()]))
    targets = {row: label.text for row, label in labels.items()}
    sources = items_of(paths["source"], rights)
    if experiment.task == "classes" and read_class_column(paths["source"]) is None:
        sources = {row: Shown(f"example {row}") for row in rights}  # Its key is its answer.

    hubs = [
        Hub(targets[label], firsts[:, label].tolist(), int(deserved[label]))
        for label in worst
        if firsts[0, label] > deserved[label]
    ]
    queries = [
        Query(
            sources[row],
            [targets[label] for label in right],
            [_answer(fold, position, targets) for fold in folds],
        )
        for position, (row, right) in zip(positions, rights.items(), strict=True)
    ]
    titles = list(map(experiment.marked, compared))
    return Examples(name, titles, len(first.queries), hubs, queries)


def _answer(fold: FoldScores, position: int, targets: dict[int, str]) -> ShownAnswer:
    own = fold.right.source == fold.queries[position]
    labels = [(targets[one], one in fold.right.target[own]) for one in fold.top[position, :ANSWERS]]
    return ShownAnswer(labels, int(fold.ranks[own].min()))
