"""An experiment as tables, figures and the report see it: what it was, and where its files are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hubless.formats.artefacts import read_notes
from hubless.matching.method import Method
from hubless.names.registry import METHODS as NAMES_METHODS

BASELINE = "ridge-yx"
REGRESSIONS = {"ridge": "Ridge", "kernel-ridge": "Kernel ridge", "network": "Network"}
USES_LABELS = " (uses labels)"


@dataclass(frozen=True)
class Experiment:
    """
    published  the papers' name for the data, if it is the same as theirs
    stood_in   whether a later source stood in for the papers' own
    sources    the files, addresses and models behind it, without passwords
    spaces     the names of its source and target spaces
    paths      its outputs by role; `scores` and `fits` hold one for each method and mapping
    """

    name: str
    task: str
    methods: list[str]
    note: str = ""
    published: str | None = None
    stood_in: bool = False
    sources: list[str] = field(default_factory=list)
    spaces: list[str] = field(default_factory=list)
    candidates: str = "test"
    paths: dict[str, Any] = field(default_factory=dict)

    @property
    def is_matching(self) -> bool:
        return self.task != "names"

    def title_of(self, method: str) -> str:
        """With its mark, if it needs all queries or uses labels."""
        if self.is_matching:
            return Method.parse(method).title
        return NAMES_METHODS[method].title + USES_LABELS * NAMES_METHODS[method].uses_labels

    def fits(self, mapping: str) -> list[dict[str, Any]]:
        """The description of each fold's model, without its arrays."""
        return read_notes(self.paths["fits"][mapping])["models"]


def experiments_of(described: Mapping[str, Any], paths: Mapping[str, Any]) -> list[Experiment]:
    return [Experiment(name, **about, paths=paths[name]) for name, about in described.items()]
