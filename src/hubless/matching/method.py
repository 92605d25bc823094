"""A method's name: `mapping` or `mapping+correction`."""

from typing import NamedTuple

from hubless.errors import InputError, unknown
from hubless.mappings.registry import MAPPINGS
from hubless.search.corrections.registry import CORRECTIONS, entry_of

AUTO = "auto"
WITH_KEYS, NO_KEYS = "no-pairs", "no-pairs-no-keys"
UNPAIRED = {WITH_KEYS: "No pairs", NO_KEYS: "No pairs, no keys"}  # `auto`, denied what they name
CHOOSERS = {AUTO: AUTO, **UNPAIRED}  # these stand where a mapping does, and choose one


class Method(NamedTuple):
    mapping: str
    correction: str | None = None

    @classmethod
    def parse(cls, name: str) -> "Method":
        mapping, plus, correction = str(name).partition("+")
        if mapping not in (known := [*CHOOSERS, *MAPPINGS]):
            raise InputError(f"method {name!r}: {unknown('mapping', mapping, known)}")
        if plus and correction not in CORRECTIONS:
            raise InputError(f"method {name!r}: {unknown('correction', correction, CORRECTIONS)}")
        return cls(mapping, correction or None)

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
        mapping = CHOOSERS.get(self.mapping) or MAPPINGS[self.mapping].title
        correction = f" + {entry_of(self.correction).title}" if self.correction else ""
        return mapping + correction + (" (needs all queries)" if self.needs_all_queries else "")
