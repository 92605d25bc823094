"""Gather every experiment's measures; those of names as the mean over the names."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import polars as pl

    from hubless.formats.artefacts import read_table, write_table

    parts = [
        pl.DataFrame(read_table(path))
        .group_by(pl.exclude("value", "name"), maintain_order=True)
        .agg(pl.col("value").mean())
        .with_columns(experiment=pl.lit(name), **{key: pl.lit(point[key]) for key in point})
        for (name, point), path in zip(job.params["experiments"], job.input.measures, strict=True)
    ]
    first = ["experiment", "method", "fold", "metric", "value", "seed"]
    metrics = pl.concat(parts, how="diagonal_relaxed").cast({pl.Int32: pl.Int64})
    write_table(
        job.output.metrics, metrics.select(*first, pl.exclude(first)).to_arrow(), job.notes()
    )
