"""Choosing a mapping's settings by cross-validated MAP, and fitting it again at those."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from hubless import progress
from hubless.errors import warn
from hubless.mappings.recipe import Recipe, Settings, Solver
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping
from hubless.matching.magnitudes import in_ordinary_units
from hubless.matching.selection.folds import FOLDS, InnerFold


def grid_scores(recipe: Recipe, solve: Solver, fold: InnerFold) -> np.ndarray:
    """The MAP on `fold` at each point of the grid."""
    return np.array([fold.precisions(solve(**point)).mean() for point in recipe.points()])


def hill_climb(recipe: Recipe, solve: Solver, fold: InnerFold) -> Settings:
    """The top of the grid's hill, from its middle, one setting at a time: a few of its points."""

    def point(places: tuple[int, ...]) -> Settings:
        return {name: recipe.grid[name][at] for name, at in zip(recipe.grid, places, strict=True)}

    score = cache(lambda places: fold.precisions(solve(**point(places))).mean())
    sizes = [len(values) for values in recipe.grid.values()]
    best, last = tuple(size // 2 for size in sizes), None
    while best != last:
        last = best
        for axis, size in reversed(list(enumerate(sizes))):  # the last is the cheapest to change
            near = range(max(0, best[axis] - 1), min(size, best[axis] + 2))
            best = max([best, *((*best[:axis], at, *best[axis + 1 :]) for at in near)], key=score)
    return point(best)


def tune(
    name: str, training: Training, folds: Iterable[InnerFold]
) -> tuple[Mapping, list[dict[str, Any]]]:
    """The mapping at its best settings, and the validation MAP at each point of its grid."""
    recipe = recipe_of(name, training.grids)
    scores = []
    for done, fold in enumerate(folds if recipe.grid else ()):
        progress.report(f"tuning {name}", done, FOLDS)
        scores.append(grid_scores(recipe, recipe.prepare(fold.training), fold))

    best, curve = recipe.middle(), []
    if scores:
        means = np.mean(scores, axis=0)
        best = recipe.points()[int(means.argmax())]
        curve = [{**point, "map": mean} for point, mean in zip(recipe.points(), means, strict=True)]
        if (penalties := recipe.grid.get("penalty", ()))[1:] and best["penalty"] == penalties[-1]:
            warn(
                f"{name}: the best penalty, {best['penalty']:g}, is the top of the grid. "
                "The pairs may be few or noisy, or tell little about unseen labels."
            )
    elif recipe.points()[1:]:
        warn(f"{name}: too few distinct pairs to validate on, so its settings are not tuned.")
    progress.report(f"fitting {name}")
    return recipe.prepare(training)(**best), curve


def refit(recipe: Recipe, settings: Settings, training: Training) -> Mapping:
    """A setting that `settings` lacks takes the middle of its grid."""
    scaled, scaling = in_ordinary_units(training)
    point = {name: settings.get(name, middle) for name, middle in recipe.middle().items()}
    mapping = recipe.prepare(scaled)(**point)
    return scaling.then(mapping) if scaling else mapping
