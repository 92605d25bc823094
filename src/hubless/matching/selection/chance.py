"""Refusing pairs from which nothing can be learned, as where their rows are misnumbered."""

import numpy as np

from hubless.errors import InputError
from hubless.mappings.recipe import NotApplicable, Settings
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.method import Method
from hubless.matching.selection.comparison import Difference
from hubless.matching.selection.folds import InnerFold, inner_folds
from hubless.matching.selection.tuning import refit
from hubless.search.engine import search

MIN_QUERIES = 50  # fewer pairs can be right and still predict nothing
ERRORS = 3.0
SMALL_LEAD = 0.5


def require_better_than_chance(method: Method, settings: Settings, training: Training) -> None:
    """Held-out pairs must rank above chance under a quick method or, failing that, under `method`.

    By chance, minus the logarithm of a rank's quantile has a mean of 1.
    """
    if len(np.unique(training.query_ids)) < MIN_QUERIES or training.has_classes:
        return
    for name, point in (("ridge-yx", {"penalty": 0.1}), (method.mapping, settings)):
        values, groups = [], []
        for fold in inner_folds(training):
            try:
                values.append(_surprise(name, point, fold))
            except NotApplicable:
                continue
            groups.append(fold.groups[fold.answers.queries])
            lead = Difference.of(np.concatenate(values), np.ones(1), np.concatenate(groups))
            if lead.upper_bound(-ERRORS - 1) > 0:
                return
        if not values or lead.upper_bound(-ERRORS) > 0 or lead.upper_bound(2) > SMALL_LEAD:
            return
    raise InputError(
        f"held-out pairs are found no better than by chance, so these {len(training.x):,} pairs "
        "teach nothing. Check that they belong to these vectors, that their columns are not "
        "swapped, and that row numbers count from 0."
    )


def _surprise(name: str, settings: Settings, fold: InnerFold) -> np.ndarray:
    mapping = refit(recipe_of(name), settings, fold.training)
    queries, labels = mapping.queries(fold.queries), mapping.labels(fold.labels)
    return -np.log((search(queries, labels, 0, answers=fold.answers).ranks - 0.5) / len(labels))
