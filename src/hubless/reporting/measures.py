"""The measured figures of a run, their means over folds, and the published ones."""

import csv
import statistics
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hubless.formats.artefacts import read_table


class Metric(NamedTuple):
    title: str
    decimals: int = 1
    lower_is_better: bool = False


METRICS = {
    "map": Metric("MAP"),
    "acc1": Metric("Acc₁"),
    "acc10": Metric("Acc₁₀"),
    "map_distinct": Metric("MAP without identical strings"),
    "acc1_distinct": Metric("Acc₁ without identical strings"),
    "macro_acc1": Metric("Per-class Acc₁"),
    "mrr10": Metric("MRR@10"),
    "ndcg10": Metric("nDCG@10"),
    "recall10": Metric("Recall@10"),
    "overlap10": Metric("Overlap with the new top 10"),
    "seen": Metric("Seen"),
    "unseen": Metric("Unseen"),
    "harmonic": Metric("Harmonic"),
    "n1": Metric("N₁", 2, lower_is_better=True),
    "n10": Metric("N₁₀", 2, lower_is_better=True),
    "link_precision": Metric("Precision"),
    "link_recall": Metric("Recall"),
    "link_f1": Metric("F1"),
    "max_f": Metric("Maximum F", 3),
    "f": Metric("F at the method's own cut", 3),
}
SPELLING = "_spelling"  # the suffix of a metric measured with the keys' spelling
METRICS |= {
    name + SPELLING: metric._replace(title=f"{metric.title}, with spelling")
    for name, metric in METRICS.items()
}

# By the papers' name for the data (or for a person), method and metric.
Published = dict[tuple[str, str, str], float]


class Measures:
    """`results/metrics.parquet`. `points` has each experiment's main value of each swept key."""

    def __init__(self, path: str, points: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        self._points, self._keys = points or {}, dict[tuple[str, str, str], list[str]]()
        self._folds: dict[tuple[Any, ...], list[float]] = defaultdict(list)
        for row in read_table(path).to_pylist():
            name = row["experiment"], row["method"], row["metric"]
            swept = self._points.get(name[0], ())
            keys = self._keys.setdefault(
                name, [k for k in swept if k != "seed" and row.get(k) is not None]
            )
            self._folds[*name, *map(row.get, keys)].append(row["value"])

    def values(
        self, experiment: str, method: str, metric: str, point: Mapping[str, Any] | None = None
    ) -> list[float]:
        """Return a value for each fold of each seed, or none if the metric was not measured."""
        name, at = (
            (experiment, method, metric),
            {**self._points.get(experiment, {}), **(point or {})},
        )
        return self._folds.get((*name, *map(at.get, self._keys.get(name, ()))), [])

    def mean(self, experiment: str, method: str, metric: str) -> float:
        return statistics.fmean(self.values(experiment, method, metric))


def read_published(path: str) -> Published:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["data"], row["method"], row["metric"]): float(row["value"]) for row in rows}
