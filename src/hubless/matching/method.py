"""A method's name: `mapping` or `mapping+correction`."""

from collections.abc import Mapping
from typing import NamedTuple

from hubless.errors import InputError, unknown
from hubless.mappings.registry import MAPPINGS, entry_of_mapping
from hubless.plugin import Plugin
from hubless.search.corrections.registry import CORRECTIONS, entry_of

AUTO = "auto"
WITH_KEYS, NO_KEYS = "no-pairs", "no-pairs-no-keys"
UNPAIRED = {WITH_KEYS: "No pairs", NO_KEYS: "No pairs, no keys"}  # `auto`, denied what they name
CHOOSERS = {AUTO: AUTO, **UNPAIRED}  # these stand where a mapping does, and choose one
Plugins = Mapping[str, Plugin]
NO_PLUGINS: Plugins = {}


class Method(NamedTuple):
    mapping: str
    correction: str | None = None

    @classmethod
    def parse(cls, name: str, plugins: Plugins = NO_PLUGINS) -> "Method":
        """From a name that a user typed."""
        mapping, plus, correction = str(name).partition("+")
        corrections = [*CORRECTIONS, *(one for one in plugins.values() if one.is_correction)]
        mappings = [*CHOOSERS, *MAPPINGS, *(one for one in plugins if one not in corrections)]
        if mapping not in mappings:
            raise InputError(f"method {name!r}: {unknown('mapping', mapping, mappings)}")
        if plus and correction not in corrections:
            raise InputError(f"method {name!r}: {unknown('correction', correction, corrections)}")
        return cls.of(name, plugins)

    @classmethod
    def of(cls, name: str, plugins: Plugins = NO_PLUGINS) -> "Method":
        """From a name that was checked before. A part that hubless lacks is a plugin."""
        own = {*CHOOSERS, *MAPPINGS, *CORRECTIONS}
        parts = (
            part if part in own else plugins.get(part, Plugin(part))
            for part in str(name).split("+", 1)
        )
        return cls(*parts)

    @property
    def plugins(self) -> Plugins:
        return {str(part): part for part in self if isinstance(part, Plugin)}

    def __str__(self) -> str:
        return "+".join(filter(None, self))

    @property
    def needs_all_queries(self) -> bool:
        return entry_of(self.correction).needs_all_queries

    @property
    def fitted(self) -> "Method":
        """The part that the fit depends on, so that methods which agree in it can share one.

        `auto` must choose under a correction that needs all queries. Self-learning may win without
        it, but fixes its wrong guesses in the mapping, where balancing cannot undo them.
        """
        return self if self.mapping == AUTO and self.needs_all_queries else Method(self.mapping)

    @property
    def title(self) -> str:
        """The name in tables and figures, with its mark if it needs all queries."""
        mapping = CHOOSERS.get(self.mapping) or entry_of_mapping(self.mapping).title
        correction = f" + {entry_of(self.correction).title}" if self.correction else ""
        return mapping + correction + (" (needs all queries)" if self.needs_all_queries else "")
