"""Split the pairs into folds."""

from hubless.datasets.splits import make_folds
from hubless.formats.folds import read_pair_rows, write_folds
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    folds = make_folds(*read_pair_rows(job.inputs["pairs"]), **job.settings)
    write_folds(job.output, folds, job.notes())
