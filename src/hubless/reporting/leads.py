"""Each method's lead in MAP over the experiment's baseline, with its interval and p-value."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hubless.evaluation.measures import answers_of
from hubless.formats.artefacts import Notes, read_table, with_plain_strings, write_table
from hubless.formats.folds import FoldScores
from hubless.matching.selection.comparison import Difference, paired_interval
from hubless.reporting.experiments import Experiment
from hubless.reporting.noise import Error, holm, p_value
from hubless.search.ranks import average_precisions


class Lead(NamedTuple):
    lead: float
    low: float
    high: float
    groups: int  # the number of source words, or classes, that the bootstrap resampled
    p: float = 1.0
    p_holm: float = 1.0  # among all the leads of its experiment


Row = dict[str, Any]  # of `leads.parquet`: a `Lead`, with what it compares and any swept values
Leads = dict[tuple[str, str], Lead]  # at the main point, by experiment and method
Seeds = Sequence[Sequence[FoldScores]]  # the folds of each seed
SCHEMA = {"experiment": str, "method": str, **Lead.__annotations__, "baseline": str}


def lead_over(baseline: Seeds, method: Seeds, by_class: bool, seed: int) -> Lead:
    """Weight the folds equally, so that the lead equals the difference of the tables' MAPs."""
    size = np.mean([len(fold.queries) for folds in baseline for fold in folds])
    by_seed = [_differences(*both, size, by_class) for both in zip(baseline, method, strict=True)]
    differences, groups = map(np.concatenate, zip(*by_seed, strict=True))
    lead, error = Difference.of(differences, np.zeros(1), groups)
    each = [Difference.of(one, np.zeros(1), group) for one, group in by_seed]
    of_seeds, count = Error.of_seeds(*zip(*each, strict=True)), len(np.unique(groups))
    below, above = np.hypot(
        np.subtract(paired_interval(differences, groups, seed), lead), of_seeds.margin()
    )
    p = p_value(lead, Error(error, count), of_seeds)
    return Lead(lead, float(lead - below), float(lead + above), count, p, p)


def measure_leads(experiments: Sequence[Experiment], seed: int) -> list[Row]:
    rows: list[Row] = []
    for experiment in filter(lambda one: one.is_matching, experiments):
        own = list(_leads_of(experiment, seed))
        adjusted = holm([row["p"] for row in own])
        rows += [row | {"p_holm": p} for row, p in zip(own, adjusted, strict=True)]
    return rows


def at_main_points(rows: Sequence[Row], experiments: Sequence[Experiment]) -> Leads:
    named = {one.name: one for one in experiments}
    return {
        (row["experiment"], row["method"]): Lead(*(row[name] for name in Lead._fields))
        for row in rows
        if named[row["experiment"]].is_at_main_point(row)
    }


def write_leads(path: str, rows: Sequence[Row], notes: Notes) -> None:
    frame = pl.DataFrame(rows, infer_schema_length=None) if rows else pl.DataFrame(schema=SCHEMA)
    write_table(path, with_plain_strings(frame.to_arrow()), notes)


def read_leads(path: str) -> list[Row]:
    return read_table(path).to_pylist()


def _leads_of(experiment: Experiment, seed: int) -> Iterator[Row]:
    baseline, by_class = experiment.baseline, experiment.task == "classes"
    of_baseline = lru_cache(1)(lambda items: experiment.scores(baseline, dict(items)))
    for method in (one for one in experiment.methods if one != baseline):
        for point in experiment.points(method, baseline):
            scores = of_baseline(tuple(point.items())), experiment.scores(method, point)
            lead = lead_over(*scores, by_class, seed)._asdict()
            yield {
                "experiment": experiment.name,
                "method": method,
                **lead,
                "baseline": baseline,
            } | point


def _differences(
    baseline: Sequence[FoldScores], method: Sequence[FoldScores], size: Any, by_class: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each query of each fold: the weighted difference, and the word or class that it is of."""
    differences = [
        (_precisions(other) - _precisions(base)) * size / len(base.queries)
        for base, other in zip(baseline, method, strict=True)
    ]
    groups = [fold.right.target if by_class else fold.queries for fold in baseline]
    return np.concatenate(differences), np.concatenate(groups)


def _precisions(scores: FoldScores) -> np.ndarray:
    return 100 * average_precisions(answers_of(scores).queries, scores.ranks)
