"""An experiment as tables, figures and the report see it: what it was, and where its files are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hubless.formats.artefacts import read_notes
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import Method
from hubless.migration.routes import ROUTES
from hubless.names.registry import METHODS as NAMES_METHODS

BASELINE = "ridge-yx"
UNTOUCHED = "identity"
REGRESSIONS = {"ridge": "Ridge", "kernel-ridge": "Kernel ridge", "network": "Network"}
ROLES = (
    "source",
    "target",
    "pairs",
    "splits",
    "scores",
    "fits",
    "cca",
    "names",
    "curves",
    "routes",
)
TRANSDUCTIVE = "transductive"
USES_LABELS = " (uses labels)"


@dataclass(frozen=True)
class Experiment:
    """
    published  the papers' name for the data, if it is the same as theirs
    stood_in   whether a later source stood in for the papers' own
    sources    the files, addresses and models behind it, without passwords
    downloads  where those of them that were fetched lie
    spelt      those of its methods that also ran with spelling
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
    downloads: list[str] = field(default_factory=list)
    spaces: list[str] = field(default_factory=list)
    inductive: bool = False
    candidates: str = "test"
    paths: dict[str, Any] = field(default_factory=dict)
    spelt: list[str] = field(default_factory=list)

    @property
    def is_matching(self) -> bool:
        return self.task not in ("names", "migration")

    @property
    def baseline(self) -> str:
        """The method that leads are over: the paper's or, for a search, doing nothing."""
        return UNTOUCHED if self.task == "retrieval" else BASELINE

    @property
    def main_metric(self) -> str:
        return {"retrieval": "mrr10", "migration": "mrr10", "names": "f"}.get(self.task, "map")

    def title_of(self, method: str) -> str:
        """With its mark, if it needs all queries or uses labels."""
        if self.is_matching:
            return Method.parse(method).title
        if self.task == "migration":
            return ROUTES[method]
        return NAMES_METHODS[method].title + USES_LABELS * NAMES_METHODS[method].uses_labels

    def is_transductive(self, method: str) -> bool:
        """Whether it saw the unlabelled test examples of the classes."""
        mapping, correction = Method.parse(method)
        pairs_only = mapping in MAPPINGS and MAPPINGS[mapping].pairs_only and not correction
        return self.task == "classes" and not self.inductive and not pairs_only

    def marked(self, method: str) -> str:
        """Its title in this experiment's own table."""
        is_transductive = self.is_matching and self.is_transductive(method)
        return self.title_of(method) + f" ({TRANSDUCTIVE})" * is_transductive

    def fits(self, mapping: str) -> list[dict[str, Any]]:
        """The description of each fold's model, without its arrays."""
        return read_notes(self.paths["fits"][mapping])["models"]


def experiments_of(described: Mapping[str, Any], files: Any) -> list[Experiment]:
    """Deal out `files`, which has by role a list over the experiments and then their methods."""
    pending = {role: iter(paths) for role, paths in files.items() if role in ROLES}
    experiments = [Experiment(name, **about) for name, about in described.items()]
    for experiment in experiments:
        roles = ("routes",) if experiment.task == "migration" else ("names", "curves")
        wanted: dict[str, list[str] | None] = dict.fromkeys(roles)
        if experiment.is_matching:
            fitted = (Method.parse(method).fitted for method in experiment.methods)
            fits = list(dict.fromkeys(map(str, fitted)))
            wanted = dict.fromkeys(("source", "target", "pairs", "splits"))
            wanted |= {"scores": experiment.methods, "fits": fits}
            wanted |= {"cca": None} if "cca" in fits else {}
        for role in wanted.keys() & pending.keys():
            keys, paths = wanted[role], pending[role]
            experiment.paths[role] = {key: next(paths) for key in keys} if keys else next(paths)
    return experiments


def by_stem(paths: Iterable[str]) -> dict[str, str]:
    return {Path(path).stem: path for path in paths}
