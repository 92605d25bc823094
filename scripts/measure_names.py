"""Score the clusters of each method, fold and name, and trace precision against recall."""

import polars as pl

from hubless.formats.artefacts import read_table, write_table
from hubless.names.protocol import score_clusters
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    draws = pl.DataFrame(read_table(job.inputs["records"])).partition_by("fold")
    scored = []
    for method, path in job.inputs["clusters"].items():
        for fold, clusters in enumerate(pl.DataFrame(read_table(path)).partition_by("fold")):
            labels = {"method": pl.lit(method), "fold": pl.lit(fold, pl.Int64)}
            scored.append(
                [part.with_columns(**labels) for part in score_clusters(draws[fold], clusters)]
            )
    for output, parts in zip(job.outputs, zip(*scored, strict=True), strict=True):
        write_table(output, pl.concat(parts).to_arrow(), job.notes())
