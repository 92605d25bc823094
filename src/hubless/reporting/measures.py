"""The measured figures of a run, their means over folds, and the published ones."""

import csv
import statistics
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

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
    """`results/metrics.parquet`, looked up by experiment, method and metric."""

    def __init__(self, path: str) -> None:
        self.folds: dict[tuple[str, str, str], list[float]] = defaultdict(list)
        for row in read_table(path).to_pylist():
            self.folds[row["experiment"], row["method"], row["metric"]].append(row["value"])

    def values(self, experiment: str, method: str, metric: str) -> list[float]:
        """Return a value for each fold, or an empty list if the metric was not measured."""
        return self.folds.get((experiment, method, metric), [])

    def mean(self, experiment: str, method: str, metric: str) -> float:
        return statistics.fmean(self.values(experiment, method, metric))


def read_published(path: str) -> Published:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["data"], row["method"], row["metric"]): float(row["value"]) for row in rows}
