"""Simulate a migration whose end is known: fit on the first documents, and measure the rest."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import numpy as np
    import polars as pl

    from hubless.datasets.pairing import in_order_of
    from hubless.datasets.splits import held_out_queries
    from hubless.formats.artefacts import write_table
    from hubless.formats.pairs import pair_rows
    from hubless.formats.spaces import read_space
    from hubless.migration.migration import Migration
    from hubless.migration.routes import FUSED, HALF_WAY
    from hubless.migration.simulation import JudgedQueries, simulate

    old, queries = read_space(job.input.old), read_space(job.input.queries)
    new = in_order_of(old, read_space(job.input.new))
    before = in_order_of(queries, read_space(job.input.old_queries))
    files = filter(None, (job.file("pairs"), job.file("train_pairs")))
    test, *train = (np.column_stack(pair_rows(f, queries.keys, old.keys)[:2]) for f in files)
    seed = job.params["seed"]
    sample, test = held_out_queries(test, train[0] if train else None, seed)

    order = np.random.default_rng(seed).permutation(len(new))
    first = order[: job.params["first"]]
    migration = Migration(job.params["method"], random_state=seed).fit(
        new[first], old.matrix[first], old.matrix, queries.matrix[sample], before[sample]
    )
    asked = JudgedQueries.of(queries.matrix, before, test)
    measured = pl.DataFrame(simulate(migration.searcher_, asked, old.matrix, new, order))
    expected = pl.DataFrame(migration.report_["routes"]).select(
        "route", "share", "low", "high", expected="overlap10"
    )
    routes = measured.join(expected, ["route", "share"], "left", maintain_order="left")
    measures = (
        measured.filter((pl.col("share") == 0.5) | ~pl.col("route").is_in([HALF_WAY, FUSED]))
        .select(pl.exclude("route", "share"), method="route", fold=pl.lit(0, pl.Int64))
        .unpivot(index=["method", "fold"], variable_name="metric")
    )
    counts = {"pairs": len(first), "documents": len(new), "queries": len(asked.new)}
    notes = job.notes(method=migration.method_, **counts)
    write_table(job.output.measures, measures.to_arrow(), notes)
    write_table(job.output.routes, routes.to_arrow(), notes)
