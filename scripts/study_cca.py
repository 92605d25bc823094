"""Rescale the axes of the first fold's CCA, and follow its accuracy and hubness."""

import pyarrow as pa

from hubless.formats.artefacts import write_table
from hubless.formats.folds import read_folds
from hubless.formats.spaces import read_space
from hubless.matching.storage import load_model
from hubless.pipeline.job import Job
from hubless.reporting.cca_study import rescale_axes


def main(job: Job) -> None:
    source, target = (read_space(job.inputs[side]).matrix for side in ("source", "target"))
    model, fold = load_model(job.inputs["fit"]), next(read_folds(job.inputs["splits"]))
    rows = rescale_axes(model, source, target, fold, job.settings["candidates"])
    write_table(job.output, pa.Table.from_pylist(list(rows)), job.notes())
