"""Summarise each person found, so that a user can check the result."""

import numpy as np
import polars as pl

from hubless.names.evidence import years

SHOWN = 5
MAX_ROWS_LISTED = 1000


def doubtful_rows(clusters: pl.DataFrame, height: float) -> pl.DataFrame:
    """Return the rows outside each cluster's core, which is its largest part below `height`."""
    parts = clusters.with_columns(part=(pl.col("height") > height).cum_sum())
    sized = parts.with_columns(size=pl.len().over("part"))
    core = pl.col("part").get(pl.col("size").arg_max()).over("cluster")
    return sized.filter(pl.col("part") != core).select(clusters.columns)


def summarise_people(
    fields: pl.DataFrame, clusters: pl.DataFrame, doubtful: pl.DataFrame | None
) -> pl.DataFrame:
    """Each cluster's spellings, years and main co-authors and venues, and its `doubtful` rows.

    Rows are counted from 1, among those of `clusters` in the order of the input.
    """
    in_order = clusters.sort("row")
    records = fields[in_order["row"]].with_columns(
        in_order["cluster"],
        pl.col("name").str.strip_chars("{}"),
        block=in_order["name"],
        year=pl.Series(years(fields["year"].gather(in_order["row"]))).fill_nan(None).cast(pl.Int64),
    )
    people = records.group_by("cluster", maintain_order=True).agg(
        name=pl.col("block").first(),
        records=pl.len(),
        first_year=pl.col("year").min(),
        last_year=pl.col("year").max(),
    )
    coauthors = records.select("cluster", pl.col("coauthors").str.split(";")).drop_nulls()
    listed = {
        "name_forms": records.select("cluster", "name"),
        "coauthors": coauthors.explode("coauthors"),
        "venues": records.select("cluster", "venue"),
    }
    for field in ("affiliation", "email", "orcid"):
        if field in records.columns:
            listed[f"{field}s"] = records.select("cluster", field)
    for title, values in listed.items():
        people = people.join(_commonest(values, title), "cluster", "left", maintain_order="left")
    if doubtful is None:
        return people
    numbers = pl.Series(np.searchsorted(in_order["row"], doubtful["row"]) + 1)
    rows = pl.col("row").sort().head(MAX_ROWS_LISTED).cast(pl.String).str.join(" ")
    by_cluster = doubtful.with_columns(row=numbers).group_by("cluster")
    doubts = by_cluster.agg(doubtful=pl.len(), doubtful_rows=rows)
    people = people.join(doubts, "cluster", "left", maintain_order="left")
    return people.with_columns(pl.col("doubtful").fill_null(0))


def _commonest(values: pl.DataFrame, title: str) -> pl.DataFrame:
    """[cluster, title]: the commonest texts of the second column, as `Ada Quill (3); Bo Li (1)`."""
    text = pl.nth(1).str.strip_chars("{} ").alias("text")
    counts = values.select("cluster", text).drop_nulls().group_by("cluster", "text").len()
    return (
        counts.sort("cluster", "len", "text", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("cluster") < SHOWN)
        .select("cluster", pl.format("{} ({})", "text", "len").alias(title))
        .group_by("cluster")
        .agg(pl.col(title).str.join("; "))
    )
