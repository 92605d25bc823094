"""What the tables, the figures and the report know about each experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hubless.formats.artefacts import read_notes
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import Method
from hubless.migration.routes import ROUTES
from hubless.names.registry import METHODS as NAMES_METHODS
from hubless.reporting.measures import SPELLING
from hubless.reporting.table import Cell

RIDGE_XY, RIDGE_YX, IDENTITY = "ridge-xy", "ridge-yx", "identity"
USES_LABELS = " (uses labels)"


@dataclass(frozen=True)
class Experiment:
    name: str
    task: str
    methods: list[str]
    note: str = ""
    published: str | None = None  # the paper's name for the data
    substituted: bool = False  # whether the data only stands in for the paper's
    sources: list[str] = field(default_factory=list)  # files, models and URLs without credentials
    downloads: list[str] = field(default_factory=list)  # the local paths of those URLs
    spaces: list[str] = field(default_factory=list)
    inductive: bool = False
    candidates: str = "test"
    with_spelling: list[str] = field(default_factory=list)  # the methods that also ran with it
    paths: dict[str, Any] = field(default_factory=dict)  # by input name; see `experiments_of`

    @property
    def is_matching(self) -> bool:
        return self.task not in ("names", "migration")

    @property
    def baseline(self) -> str:
        """The method that the others are compared with."""
        return IDENTITY if self.task == "retrieval" else RIDGE_YX

    @property
    def main_metric(self) -> str:
        return {"retrieval": "mrr10", "migration": "mrr10", "names": "f"}.get(self.task, "map")

    def title_of(self, method: str) -> str:
        """Return the method's display name, which says if it needs all queries or uses labels."""
        if self.is_matching:
            return Method.parse(method).title
        if self.task == "migration":
            return ROUTES[method]
        return NAMES_METHODS[method].title + USES_LABELS * NAMES_METHODS[method].uses_labels

    def row_title(self, method: str) -> str:
        """Like `title_of`, but it also says if the method is transductive in this experiment."""
        return self.title_of(method) + " (transductive)" * self.is_transductive(method)

    def is_transductive(self, method: str) -> bool:
        """Whether the method saw the unlabelled test examples of a task on classes."""
        if self.task != "classes" or self.inductive:
            return False
        mapping, correction = Method.parse(method)
        return bool(correction) or mapping not in MAPPINGS or not MAPPINGS[mapping].pairs_only

    def csv_rows(self, cells: Iterable[Cell]) -> list[dict[str, Any]]:
        return [asdict(cell) | {"mark": self._extra_information(cell)} for cell in cells]

    def fits(self, mapping: str) -> list[dict[str, Any]]:
        """Return the metadata of each fold's model, without loading its arrays."""
        return read_notes(self.paths["fits"][mapping])["models"]

    def _extra_information(self, cell: Cell) -> str | None:
        if self.task == "names" and NAMES_METHODS[cell.method].uses_labels:
            return "uses labels"
        if self.is_matching and Method.parse(cell.method).needs_all_queries:
            return "needs all queries"
        if cell.metric.endswith(SPELLING):
            return "uses spelling"
        return "transductive" if self.is_transductive(cell.method) else None


def experiments_of(described: Mapping[str, Any], files: Any) -> list[Experiment]:
    """Build the experiments, and give each one its own files among a rule's named inputs.

    Each input lists its files in the order of the experiments. `scores` has a file for each
    method and `fits` one for each mapping, so these two become dictionaries in `paths`.
    """
    pending = {role: iter(paths) for role, paths in files.items()}
    experiments = [Experiment(name, **about) for name, about in described.items()]
    for experiment in experiments:
        roles = ("routes",) if experiment.task == "migration" else ("names", "curves")
        wanted: dict[str, list[str] | None] = dict.fromkeys(roles)
        if experiment.is_matching:
            fits = list(dict.fromkeys(str(Method.parse(one).fitted) for one in experiment.methods))
            wanted = dict.fromkeys(("source", "target", "pairs", "splits"))
            wanted |= {"scores": experiment.methods, "fits": fits}
            wanted |= {"cca": None} if "cca" in fits else {}
        for role in wanted.keys() & pending.keys():
            keys, paths = wanted[role], pending[role]
            experiment.paths[role] = {key: next(paths) for key in keys} if keys else next(paths)
    return experiments


def grid_ends(model: Mapping[str, Any]) -> dict[str, str]:
    """Return "lowest" or "highest" for each setting whose best value may lie past its grid."""
    points = model["notes"]["validation"]
    ends: dict[str, str] = {}
    for setting, value in max(points, key=lambda point: point["map"]).items() if points else ():
        grid = sorted({point[setting] for point in points})
        is_bound = value == 0 or (setting == "share" and value == 1)
        if setting != "map" and grid[1:] and not isinstance(value, str) and not is_bound:
            ends |= {setting: "lowest"} if value == grid[0] else {}
            ends |= {setting: "highest"} if value == grid[-1] else {}
    return ends


def by_stem(paths: Iterable[str]) -> dict[str, str]:
    return {Path(path).stem: path for path in paths}
