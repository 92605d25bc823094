"""Each method's lead in MAP over the experiment's baseline, with a paired bootstrap interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hubless.evaluation.measures import answers_of
from hubless.formats.artefacts import Notes, read_table, write_table
from hubless.formats.folds import FoldScores, read_scores
from hubless.matching.selection.comparison import paired_interval
from hubless.reporting.experiments import Experiment
from hubless.search.ranks import average_precisions


class Lead(NamedTuple):
    lead: float
    low: float
    high: float
    groups: int  # the number of source words, or classes, that the bootstrap resampled


Leads = dict[tuple[str, str], Lead]  # by experiment and method
SCHEMA = pa.schema(
    {"experiment": pa.string(), "method": pa.string()}
    | dict.fromkeys(("lead", "low", "high"), pa.float64())
    | {"groups": pa.int64()}
)


def lead_over(
    baseline: Sequence[FoldScores], method: Sequence[FoldScores], by_class: bool, seed: int
) -> Lead:
    """Weight the folds equally, so that the lead equals the difference of the tables' MAPs."""
    size = np.mean([len(fold.queries) for fold in baseline])
    differences = np.concatenate(
        [
            (_precisions(other) - _precisions(base)) * size / len(base.queries)
            for base, other in zip(baseline, method, strict=True)
        ]
    )
    groups = np.concatenate([fold.right.target if by_class else fold.queries for fold in baseline])
    low, high = paired_interval(differences, groups, seed)
    return Lead(float(differences.mean()), low, high, len(np.unique(groups)))


def measure_leads(experiments: Sequence[Experiment], seed: int) -> Leads:
    leads = {}
    for one in experiments:
        if one.baseline in one.methods:
            paths = dict(one.paths["scores"])
            baseline = list(read_scores(paths.pop(one.baseline)))
            for method, path in paths.items():
                other = list(read_scores(path))
                leads[one.name, method] = lead_over(baseline, other, one.task == "classes", seed)
    return leads


def write_leads(path: str, leads: Leads, notes: Notes) -> None:
    rows = [dict(zip(SCHEMA.names, (*key, *lead), strict=True)) for key, lead in leads.items()]
    write_table(path, pa.Table.from_pylist(rows, SCHEMA), notes)


def read_leads(path: str) -> Leads:
    rows = read_table(path).to_pylist()
    return {(row.pop("experiment"), row.pop("method")): Lead(**row) for row in rows}


def _precisions(scores: FoldScores) -> np.ndarray:
    return 100 * average_precisions(answers_of(scores).queries, scores.ranks)
