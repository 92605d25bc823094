"""Each method's lead in MAP over the experiment's baseline, with a paired bootstrap interval."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hubless.evaluation.intervals import paired_interval
from hubless.evaluation.measures import answers_of
from hubless.formats.artefacts import Notes, read_table, write_table
from hubless.formats.folds import FoldScores, read_scores
from hubless.reporting.experiments import Experiment
from hubless.search.ranks import average_precisions


class Lead(NamedTuple):
    """`groups` is how many source words, or classes, there were to resample."""

    lead: float
    low: float
    high: float
    groups: int


Leads = dict[tuple[str, str], Lead]  # by experiment and method
SCHEMA = pa.schema(
    {"experiment": pa.string(), "method": pa.string()}
    | dict.fromkeys(("lead", "low", "high"), pa.float64())
    | {"groups": pa.int64()}
)


def lead_over(
    baseline: Sequence[FoldScores], rival: Sequence[FoldScores], by_class: bool, seed: int
) -> Lead:
    """Each fold weighs the same, so the lead is the difference of the MAPs in the tables."""
    size = np.mean([len(fold.queries) for fold in baseline])
    differences = np.concatenate(
        [
            (_precisions(other) - _precisions(base)) * size / len(base.queries)
            for base, other in zip(baseline, rival, strict=True)
        ]
    )
    groups = np.concatenate([fold.right.target if by_class else fold.queries for fold in baseline])
    low, high = paired_interval(differences, groups, seed)
    return Lead(float(differences.mean()), low, high, len(np.unique(groups)))


def measure_leads(experiments: Sequence[Experiment], seed: int) -> Leads:
    return {
        (experiment.name, method): lead
        for experiment in experiments
        if experiment.baseline in experiment.methods
        for method, lead in _leads(experiment, seed)
    }


def write_leads(path: str, leads: Leads, notes: Notes) -> None:
    rows = [dict(zip(SCHEMA.names, (*key, *lead), strict=True)) for key, lead in leads.items()]
    write_table(path, pa.Table.from_pylist(rows, SCHEMA), notes)


def read_leads(path: str) -> Leads:
    rows = read_table(path).to_pylist()
    return {(row.pop("experiment"), row.pop("method")): Lead(**row) for row in rows}


def _leads(experiment: Experiment, seed: int) -> Iterator[tuple[str, Lead]]:
    scores = dict(experiment.paths["scores"])
    baseline = list(read_scores(scores.pop(experiment.baseline)))
    for method, path in scores.items():
        rival = list(read_scores(path))
        yield method, lead_over(baseline, rival, experiment.task == "classes", seed)


def _precisions(scores: FoldScores) -> np.ndarray:
    return 100 * average_precisions(answers_of(scores).queries, scores.ranks)
