"""Cluster the records of every fold with one method."""

import polars as pl

from hubless.formats.artefacts import read_table, write_table
from hubless.names.protocol import cluster_records
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    draws = pl.DataFrame(read_table(job.inputs["records"])).partition_by("fold", include_key=False)
    clusters = [
        cluster_records(fields, **job.settings).with_columns(fold=fold)
        for fold, fields in enumerate(draws)
    ]
    write_table(job.output, pl.concat(clusters).to_arrow(), job.notes())
