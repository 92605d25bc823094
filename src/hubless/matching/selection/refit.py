"""Fitting a mapping again, to other pairs, at the settings that tuning chose."""

from hubless.mappings.recipe import Recipe, Settings
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping
from hubless.matching.magnitudes import in_ordinary_units


def refit(recipe: Recipe, settings: Settings, training: Training) -> Mapping:
    """A setting that `settings` lacks takes the middle of its grid."""
    scaled, scaling = in_ordinary_units(training)
    point = {name: settings.get(name, middle) for name, middle in recipe.middle().items()}
    mapping = recipe.prepare(scaled)(**point)
    return scaling.then(mapping) if scaling else mapping
