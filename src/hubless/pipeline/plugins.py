"""Import the plugins that a config names as `FILE.py:NAME` or `MODULE:NAME`."""

import sys
from collections.abc import Mapping
from functools import cache, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from hubless.errors import InputError
from hubless.matching.method import Plugins
from hubless.matching.plugins import by_name
from hubless.pipeline.paths import expand_user
from hubless.plugin import Plugin
from hubless.retrieval.methods import TEXT_METHODS


def import_plugins(addresses: Mapping[str, str], data_dir: str | Path) -> Plugins:
    return by_name({name: _import(name, addresses[name], data_dir) for name in addresses})


def _import(name: str, address: str, data_dir: str | Path) -> Plugin:
    place, _, attribute = address.rpartition(":")
    if name in TEXT_METHODS:
        raise InputError(f"the plugin {name!r} would hide hubless's own. Rename it.")
    if not place or not attribute:
        raise InputError(f"plugins.{name}: write it as FILE.py:NAME or MODULE:NAME.")
    if is_file := place.endswith(".py"):
        choices = expand_user(place), expand_user(str(data_dir)) / place
        if not (file := next(filter(Path.is_file, choices), None)):
            raise InputError(f"plugins.{name}: {place} is neither in this folder nor in data_dir.")
        place = str(file)
    # Last on the path, so that a file beside the plugin hides no library.
    if (folder := str(Path(place).absolute().parent if is_file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    with Plugin(name, file=place).blamed():
        place = place if is_file else getattr(find_spec(place), "origin", None) or place
    with Plugin(name, file=place).blamed():
        module = _run(place) if is_file else import_module(address.rpartition(":")[0])
        return Plugin(name, reduce(getattr, attribute.split("."), module), place)


@cache
def _run(file: str) -> ModuleType:
    """From the source, as Python's cache misses an edit of the same size in the same second."""
    stem = Path(file).stem
    found = sys.modules.get(stem) or (stem.isidentifier() and find_spec(stem))
    origin = getattr(found, "__file__", None) or getattr(found, "origin", None)
    # Under its own name where that is free, so that a script can import it and load its models.
    is_free = not found or (origin and Path(origin).resolve() == Path(file).resolve())
    module = ModuleType(stem if is_free else f"{stem}_plugin")
    module.__file__, sys.modules[module.__name__] = file, module
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return module
