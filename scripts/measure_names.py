"""Score the clusters of each method, fold and name, and trace precision against recall."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import polars as pl

    from hubless.formats.artefacts import read_table, write_table
    from hubless.names.protocol import score_clusters

    draws = pl.DataFrame(read_table(job.input.records)).partition_by("fold")
    scored = []
    for method, path in zip(job.params["methods"], job.input.clusters, strict=True):
        for fold, clusters in enumerate(pl.DataFrame(read_table(path)).partition_by("fold")):
            labels = {"method": pl.lit(method), "fold": pl.lit(fold, pl.Int64)}
            parts = score_clusters(draws[fold], clusters)
            scored.append([part.with_columns(**labels) for part in parts])
    measures, curves = zip(*scored, strict=True)
    notes = job.notes(records=len(draws[0]))
    write_table(job.output.measures, pl.concat(measures).to_arrow(), notes)
    write_table(job.output.curves, pl.concat(curves).to_arrow(), job.notes())
