"""Gather every experiment's measures; those of names as the mean over the names."""

import polars as pl

from hubless.formats.artefacts import read_table, write_table
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    parts = [
        pl.DataFrame(read_table(path))
        .group_by("method", "fold", "metric", maintain_order=True)
        .agg(pl.col("value").mean())
        .select(pl.lit(experiment).alias("experiment"), pl.all())
        for experiment, path in job.inputs["measures"].items()
    ]
    write_table(job.output, pl.concat(parts).to_arrow(), job.notes())
