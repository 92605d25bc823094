"""Users' own mappings and corrections: their names in a method, and their steps in a file."""

import re
import sys
from collections.abc import Mapping
from typing import Any

from hubless.errors import InputError, listed
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import CHOOSERS, Plugins
from hubless.plugin import DIRECTIONS, Plugin
from hubless.search.corrections.registry import CORRECTIONS

NAME = re.compile(r"\w[\w-]{0,39}", re.ASCII)


def by_name(given: Mapping[str, Any] | None) -> Plugins:
    """A regressor has three names: `NAME-xy`, `NAME-yx`, and `NAME` for the second."""
    plugins = {}
    for name, code in (given or {}).items():
        plugin = code if isinstance(code, Plugin) else Plugin(name, code)
        if not NAME.fullmatch(plugin):
            raise InputError(f"a plugin's name is up to 40 letters, digits and -, not {name!r}.")
        with plugin.blamed():
            if plugin.is_regressor and isinstance(plugin.code, type):
                plugin = Plugin(name, plugin.code(), plugin.file)
            _require_usable(plugin)
        endings = DIRECTIONS if plugin.is_regressor and name[-3:] not in DIRECTIONS else ()
        for each in (name, *(name + ending for ending in endings)):
            if each in {*MAPPINGS, *CORRECTIONS, *CHOOSERS, "spelling"}:
                raise InputError(f"the plugin {name!r} would hide hubless's {each}. Rename it.")
            plugins[each] = Plugin(each, plugin.code, plugin.file)
    return plugins


def _require_usable(plugin: Plugin) -> None:
    is_class = isinstance(plugin.code, type)
    is_mapping = plugin.is_regressor or hasattr(plugin.code, "grid") or callable(plugin.code)
    if not (is_class if plugin.is_correction else is_mapping and not is_class):
        raise InputError(
            "it is not a recipe, a function that returns a Mapping, a scikit-learn regressor, or a "
            "subclass of Correction."
        )


def as_bytes(plugin: Plugin, step: Any) -> bytes:
    """A regressor, or a step of the user's own class, in skops's format, which is no pickle."""
    import skops.io

    with plugin.blamed():
        try:
            from_bytes(blob := skops.io.dumps(step))
        except Exception as error:
            raise InputError(
                f"its step {step!r:.60} cannot be saved ({error}). Write the step as a subclass "
                "of Transform, at the top level of the file."
            ) from error
    return blob


def from_bytes(blob: bytes) -> Any:
    """It builds only objects of modules that are already imported, and none of Python's own."""
    import skops.io

    names = skops.io.get_untrusted_types(data=blob)
    modules = {name.rpartition(".")[0] for name in names}
    if barred := sorted(
        module
        for module in modules
        if module not in sys.modules or module.partition(".")[0] in sys.stdlib_module_names
    ):
        raise InputError(f"it needs code from {listed(barred)}, which its plugin does not bring")
    return skops.io.loads(blob, trusted=names)
