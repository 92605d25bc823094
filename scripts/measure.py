"""Measure the accuracy and hubness of each method and fold of an experiment."""

import pyarrow as pa

from hubless.evaluation.measures import measure
from hubless.formats.artefacts import write_table
from hubless.formats.folds import read_folds, read_scores
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    generalised = job.settings["generalised"]
    seen = [train.target if generalised else None for train, _ in read_folds(job.inputs["splits"])]
    rows = [
        {"method": method, "fold": fold, "metric": metric, "value": value}
        for method, path in job.inputs["scores"].items()
        for fold, scores in enumerate(read_scores(path))
        for metric, value in measure(scores, seen[fold]).items()
        if job.settings["classes"] or metric != "macro_acc1"
    ]
    write_table(job.output, pa.Table.from_pylist(rows), job.notes())
