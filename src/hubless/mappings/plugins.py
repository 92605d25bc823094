"""Recipes from users' own objects: a recipe, a function, or any scikit-learn regressor."""

from typing import Any

import numpy as np

from hubless.errors import InputError
from hubless.mappings.recipe import Recipe, Solver, untuned
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping, Regression, Shift
from hubless.plugin import Plugin

PROBED = 3  # rows


def recipe_from(plugin: Plugin) -> Recipe:
    """The plugin's recipe, whose errors and unusable results are laid at its door."""
    own = plugin.required()
    if plugin.is_regressor:
        own = _regression(own, maps_queries=plugin.endswith("-xy"))
    elif not isinstance(own, Recipe):
        own = untuned(own)

    def prepare(training: Training) -> Solver:
        with plugin.blamed():
            solve = own.prepare(training)

        def solve_and_check(**settings: Any) -> Mapping:
            with plugin.blamed():
                mapping = _checked(solve(**settings), training)
                settings |= mapping.settings
                plain = {name: np.asarray(value).tolist() for name, value in settings.items()}
                return Mapping(mapping.queries, mapping.labels, plain)

        return solve_and_check

    return Recipe(prepare, own.grid)


def _regression(regressor: Any, maps_queries: bool) -> Recipe:
    """Centre both sides, as the paper does, and predict one from the other."""
    from sklearn.base import clone
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.utils import get_tags

    def prepare(training: Training) -> Solver:
        inputs, outputs = (training.x, training.y)[:: 1 if maps_queries else -1]
        before, after = (Shift(-side.mean(axis=0, dtype=np.float64)) for side in (inputs, outputs))

        def solve(**settings: Any) -> Mapping:
            model = clone(regressor).set_params(**settings)
            unset = (name for name, value in model.get_params().items() if value is None)
            model.set_params(**{n: training.seed for n in unset if n.endswith("random_state")})
            if not get_tags(model).target_tags.multi_output:
                model = MultiOutputRegressor(model)
            model.fit(before(inputs), after(outputs))
            mapping = Mapping(before.then(Regression(model)), after)
            return mapping if maps_queries else mapping.swapped()

        return solve

    return Recipe(prepare, {})


def _checked(mapping: Any, training: Training) -> Mapping:
    if not isinstance(mapping, Mapping):
        raise InputError(f"it returned {type(mapping).__name__}, and not a Mapping.")
    x, y = training.x[:PROBED], training.y[:PROBED]
    queries, labels = mapping.queries(x), mapping.labels(y)
    if np.ndim(queries) != 2 or len(queries) != len(x) or np.shape(queries) != np.shape(labels):
        raise InputError(
            f"it maps {len(x)} queries to the shape {np.shape(queries)} and as many labels to "
            f"{np.shape(labels)}. Both must be a row for each, in one space."
        )
    if not (np.isfinite(queries).all() and np.isfinite(labels).all()):
        raise InputError("it maps vectors to NaN or infinity.")
    return mapping
