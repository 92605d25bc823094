"""`auto` for classes: `prototypes`, unless one of a few others is clearly better.

Validation has only as many independent cases as there are classes. Of dozens of methods compared
on so few cases, the best is mostly the luckiest.
"""

from collections.abc import Sequence

import numpy as np

from hubless import progress
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.method import Method
from hubless.matching.selection.auto import SelectionRow
from hubless.matching.selection.comparison import best_or_default
from hubless.matching.selection.folds import InnerFold

DEFAULT = "prototypes"
ALTERNATIVES = ("ridge-yx", "ridge-yx-whitened")  # linear, and mindful of the vectors' lengths


def choose_for_classes(
    folds: Sequence[InnerFold], training: Training
) -> tuple[Method, list[SelectionRow]]:
    """The chosen method, and how each candidate did, best first."""
    if not folds:
        only = DEFAULT if _applies(DEFAULT, training) else ALTERNATIVES[0]
        return Method(only), [SelectionRow(only, "chosen: too few classes to compare methods")]
    precisions, passed_over = {}, []
    for name in (DEFAULT, *ALTERNATIVES, *(["identity"] if training.same_space else [])):
        try:
            precisions[name] = _precisions(name, folds)
        except NotApplicable as reason:
            passed_over.append(SelectionRow(name, f"passed over: {reason}"))

    groups = np.concatenate([fold.groups for fold in folds])
    means = {name: float(values.mean()) for name, values in precisions.items()}
    winner = best_or_default(precisions, groups)

    def row(name: str) -> SelectionRow:
        lead = means[name] - means[winner]
        outcome = "chosen" if name == winner else "behind" if lead < 0 else "not clearly ahead"
        return SelectionRow(name, outcome, len(folds), means[name], lead)

    ranked = sorted(precisions, key=lambda name: (name != winner, -means[name]))
    return Method(winner), [*map(row, ranked), *passed_over]


def _applies(name: str, training: Training) -> bool:
    try:
        recipe_of(name).prepare(training)()
    except NotApplicable:
        return False
    return True


def _precisions(name: str, folds: Sequence[InnerFold]) -> np.ndarray:
    """Each held-out example's average precision, at the mapping's best settings."""
    recipe, by_fold = recipe_of(name, folds[0].training.grids), []
    for done, fold in enumerate(folds):
        progress.report(f"auto: trying {name}", done, len(folds))
        solve = recipe.prepare(fold.training)
        by_fold.append([fold.precisions(solve(**point)) for point in recipe.points()])
    by_point = np.hstack(by_fold)
    return by_point[by_point.mean(axis=1).argmax()]
