"""Every mapping, by name. A mapping's module is imported only when the mapping is used."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from hubless.errors import InputError, require_choice
from hubless.plugin import Plugin

if TYPE_CHECKING:
    from hubless.mappings.recipe import Recipe

Grids = Mapping[str, Mapping[str, Sequence[Any]]]  # by mapping and setting
MOST_VALUES = 100


class Entry(NamedTuple):
    """
    home         where the recipe is, as "module.name" within this package
    title        the mapping's name in tables and figures
    in_auto      whether `auto` compares it
    is_costly    whether it is slow, so that `auto` prefers any other mapping that is as good
    one_space    whether it takes queries and labels that already share a space
    needs_pairs  whether it cannot be fitted without training pairs
    pairs_only   whether it ignores the unlabelled source vectors
    """

    home: str
    title: str
    in_auto: bool = True
    is_costly: bool = False
    one_space: bool = False
    needs_pairs: bool = True
    pairs_only: bool = False

    @property
    def module(self) -> str:
        return f"{__package__}.{self.home.partition('.')[0]}"


def _without_pairs(home: str, title: str) -> Entry:
    return Entry(home, title, one_space=True, needs_pairs=False)


MAPPINGS = {
    "identity": _without_pairs("one_space.identity", "Cosine")._replace(pairs_only=True),
    "centre": _without_pairs("one_space.centre", "Centred"),
    "whiten": _without_pairs("one_space.whiten", "Partly whitened"),
    "self-adapter": _without_pairs("self_adapter.self_adapter", "Self-adapter"),
    "adapter": Entry("adapter.adapter", "Adapter", one_space=True, pairs_only=True),
    "ridge-yx": Entry("ridge.ridge_yx", "Ridge Y→X", pairs_only=True),
    "ridge-xy": Entry("ridge.ridge_xy", "Ridge X→Y", pairs_only=True),
    "procrustes": Entry("procrustes.procrustes", "Procrustes"),
    "muse": Entry("procrustes.muse", "MUSE's Procrustes", in_auto=False, pairs_only=True),
    "ridge-yx-whitened": Entry("ridge.ridge_yx_whitened", "Whitened ridge Y→X", pairs_only=True),
    "cca": Entry("cca.cca", "CCA", pairs_only=True),
    "vecmap": Entry("vecmap.vecmap", "VecMap"),
    "eszsl": Entry("eszsl.eszsl", "ESZSL", pairs_only=True),
    "sae": Entry("sae.sae", "SAE", pairs_only=True),
    "robust-procrustes": Entry("procrustes.robust_procrustes", "Robust Procrustes"),
    "document-procrustes": Entry(
        "documents.document_procrustes", "Procrustes on documents", in_auto=False
    ),
    "document-self-learning": Entry(
        "documents.document_self_learning", "Self-learning from queries", in_auto=False
    ),
    "kernel-ridge-yx": Entry(
        "kernel_ridge.kernel_ridge_yx", "Kernel ridge Y→X", is_costly=True, pairs_only=True
    ),
    "kernel-ridge-xy": Entry(
        "kernel_ridge.kernel_ridge_xy", "Kernel ridge X→Y", in_auto=False, pairs_only=True
    ),
    "self-learning": Entry("self_learning.self_learning", "Self-learning", in_auto=False),
    "contrastive": Entry("contrastive.contrastive", "Contrastive", is_costly=True),
    "kernel-ridge": Entry("kernel_ridge.kernel_ridge", "Kernel ridge, both ways", in_auto=False),
    "ensemble": Entry("kernel_ridge.ensemble", "Ensemble", in_auto=False),
    "prototypes": Entry("prototypes.prototypes", "Prototypes", in_auto=False, pairs_only=True),
    "network-yx": Entry("network.network_yx", "Network Y→X", in_auto=False, pairs_only=True),
    "network-xy": Entry("network.network_xy", "Network X→Y", in_auto=False, pairs_only=True),
}


def entry_of_mapping(name: str) -> Entry:
    if isinstance(name, Plugin):
        return Entry("plugins.recipe_from", name.shown, False, pairs_only=name.is_regressor)
    return MAPPINGS[name]


def recipe_of(name: str, grids: Grids | None = None) -> "Recipe":
    """Return the mapping's recipe, with the values of `grids` in place of its own."""
    entry = entry_of_mapping(name)
    recipe = getattr(import_module(entry.module), entry.home.partition(".")[2])
    recipe = recipe(name) if isinstance(name, Plugin) else recipe
    return replace(recipe, grid={**recipe.grid, **(grids or {}).get(name, {})})


def settings_of(name: str) -> dict[str, Any]:
    """What a grid of this mapping may set, each with a usual value."""
    if isinstance(name, Plugin) and name.is_regressor:
        return name.code.get_params()
    return {setting: values[0] for setting, values in recipe_of(name).grid.items()}


def checked_grids(grids: Grids, plugins: Mapping[str, Plugin]) -> Grids:
    own = {name: plugin for name, plugin in plugins.items() if not plugin.is_correction}
    for name in grids:
        require_choice("mapping", name, [*MAPPINGS, *own])
    return {name: _checked_grid(own.get(name, name), grid) for name, grid in grids.items()}


def _checked_grid(name: str, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Return each setting's distinct values in order, or refuse those that make no sense."""
    usual, checked = settings_of(name), {}
    if not usual:
        raise InputError(f"{name} has no settings to tune. Leave it out of `grids`.")
    for setting, given in grid.items():
        require_choice(f"setting of {name}", setting, usual)
        values = [given] if isinstance(given, str | int | float) else list(given)
        if not 0 < len(values) <= MOST_VALUES:
            raise InputError(f"{name}'s {setting} needs 1 to {MOST_VALUES} values.")
        if isinstance(name, Plugin):  # whose own code judges them
            checked[setting] = list(dict.fromkeys(map(_number_if_any, values)))
        else:
            choices = recipe_of(name).grid[setting]
            checked[setting] = sorted({_checked_value(setting, one, choices) for one in values})
    return checked


def _number_if_any(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    return float(value) if re.fullmatch(r"-?[\d.]+[eE][-+]?\d+", str(value)) else value


def _checked_value(setting: str, value: Any, usual: Sequence[Any]) -> Any:
    if isinstance(usual[0], str):
        require_choice(setting, value, usual)
        return value
    is_whole, may_be_0 = isinstance(usual[0], int), setting.endswith("penalty")
    low, high = (1, 10_000) if is_whole else (1e-12, 1 if setting == "share" else 1e12)
    try:
        number = float(value)  # YAML reads 1e-3 as text
    except (TypeError, ValueError):
        number = -1
    if not (low <= number <= high or (may_be_0 and number == 0)) or (is_whole and number % 1):
        kind = "0 or " * may_be_0 + ("a whole number" if is_whole else "a number")
        raise InputError(f"{setting} must be {kind} from {low:g} to {high:g}, not {value!r}.")
    return int(number) if is_whole else number
