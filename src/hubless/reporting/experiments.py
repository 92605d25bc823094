"""What the tables, the figures and the report know about each experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any

from hubless.formats.artefacts import read_notes
from hubless.formats.folds import FoldScores, read_scores
from hubless.linking.methods import LINKAGE_METHODS
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import Method
from hubless.migration.routes import ROUTES
from hubless.names.registry import METHODS as NAMES_METHODS
from hubless.reporting.measures import SPELLING
from hubless.reporting.table import Cell
from hubless.retrieval.methods import TEXT_METHODS

RIDGE_XY, RIDGE_YX, IDENTITY = "ridge-xy", "ridge-yx", "identity"
USES_LABELS = " (uses labels)"
Point = dict[str, Any]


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
    baseline: str = RIDGE_YX  # the method that the others are compared with
    regressors: list[str] = field(default_factory=list)  # the plugins that are
    seeds: list[int] = field(default_factory=lambda: [0])
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    point: Point = field(default_factory=dict)  # the first seed, and the main tables' swept values
    runs: list[tuple[str, Point]] = field(default_factory=list)  # of the files in paths["runs"]
    paths: dict[str, Any] = field(default_factory=dict)  # by input name; see `experiments_of`

    @property
    def is_matching(self) -> bool:
        return self.task not in ("names", "migration", "linkage")

    @property
    def has_two_spaces(self) -> bool:
        return self.is_matching and self.task != "retrieval"

    @property
    def swept_metrics(self) -> tuple[str, str]:
        """A measure of accuracy, and one of hubness."""
        return self.main_metric, "n1" if self.task == "classes" else "n10"

    def is_at_main_point(self, row: Mapping[str, Any]) -> bool:
        return all(row.get(key) in (None, self.point[key]) for key in self.sweep)

    def swept_keys(self, *methods: str) -> list[str]:
        """Those that matter to any of the methods."""
        return [key for key in self.sweep if any(key in self._files[one][0] for one in methods)]

    def points(self, *methods: str) -> list[Point]:
        keys = self.swept_keys(*methods)
        values = product(*(self.sweep[key] for key in keys))
        return [dict(zip(keys, one, strict=True)) for one in values]

    def score_file(self, method: str, point: Point) -> str:
        keys, files = self._files[method]
        return files[tuple(map((self.point | point).get, keys))]

    def scores(self, method: str, point: Point | None = None) -> list[list[FoldScores]]:
        """The folds of each seed. What `point` leaves out is as in the main tables."""
        points = ((point or {}) | {"seed": seed} for seed in self.seeds)
        return [list(read_scores(self.score_file(method, one))) for one in points]

    @cached_property
    def _files(self) -> dict[str, tuple[list[str], dict[tuple[Any, ...], str]]]:
        """For each method, the keys of its points and the file for each of their values."""
        files: dict[str, Any] = {}
        for (method, point), path in zip(self.runs, self.paths["runs"], strict=True):
            files.setdefault(method, (list(point), {}))[1][tuple(point.values())] = path
        return files

    @property
    def main_metric(self) -> str:
        metrics = {"retrieval": "mrr10", "migration": "mrr10", "linkage": "link_f1", "names": "f"}
        return metrics.get(self.task, "map")

    def title_of(self, method: str) -> str:
        """Return the method's display name, which says if it needs all queries or uses labels."""
        if self.is_matching:
            return TEXT_METHODS.get(method) or Method.of(method).title
        if self.task != "names":
            return (ROUTES | LINKAGE_METHODS)[method]
        return NAMES_METHODS[method].title + USES_LABELS * NAMES_METHODS[method].uses_labels

    def row_title(self, method: str) -> str:
        """Like `title_of`, but it also says if the method is transductive in this experiment."""
        return self.title_of(method) + " (transductive)" * self.is_transductive(method)

    def is_transductive(self, method: str) -> bool:
        """Whether the method saw the unlabelled test examples of a task on classes."""
        if self.task != "classes" or self.inductive:
            return False
        mapping, correction = Method.of(method)
        pairs_only = mapping in MAPPINGS and MAPPINGS[mapping].pairs_only
        return bool(correction) or not (pairs_only or mapping in self.regressors)

    def csv_rows(self, cells: Iterable[Cell]) -> list[dict[str, Any]]:
        return [asdict(cell) | {"mark": self._extra_information(cell)} for cell in cells]

    def fits(self, mapping: str) -> list[dict[str, Any]]:
        """Return the metadata of each fold's model, without loading its arrays."""
        return read_notes(self.paths["fits"][mapping])["models"]

    def _extra_information(self, cell: Cell) -> str | None:
        if self.task == "names" and NAMES_METHODS[cell.method].uses_labels:
            return "uses labels"
        if self.is_matching and Method.of(cell.method).needs_all_queries:
            return "needs all queries"
        if cell.metric.endswith(SPELLING):
            return "uses spelling"
        return "transductive" if self.is_transductive(cell.method) else None


def experiments_of(described: Mapping[str, Any], files: Any) -> list[Experiment]:
    """Build the experiments, and give each one its own files among a rule's named inputs.

    Each input lists its files in the order of the experiments. `names` has one for each seed. In
    `paths`, `fits` and `scores` become dictionaries of the main point's, by mapping and by method.
    """
    pending = {role: iter(paths) for role, paths in files.items()}
    experiments = [Experiment(name, **about) for name, about in described.items()]
    for experiment in experiments:
        roles = {"migration": ["routes"], "names": ["curves"]}.get(experiment.task, [])
        paths = experiment.paths
        if experiment.task == "names" and "names" in pending:
            paths["names"] = list(islice(pending["names"], len(experiment.seeds)))
        if experiment.is_matching:
            mapped = (one for one in experiment.methods if one not in TEXT_METHODS)
            fits = dict.fromkeys(str(Method.of(one).fitted) for one in mapped)
            roles = ["source", "target", "pairs", "splits", *["cca"] * ("cca" in fits)]
            paths["fits"] = {mapping: next(pending["fits"]) for mapping in fits}
            paths["runs"] = list(islice(pending["scores"], len(experiment.runs)))
            paths["scores"] = {one: experiment.score_file(one, {}) for one in experiment.methods}
        paths |= {role: next(pending[role]) for role in roles if role in pending}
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
