"""Summarise each person found, so that a user can check the result."""

import polars as pl

from hubless.names.evidence import years

SHOWN = 5
MAX_ROWS_LISTED = 1000
DOUBTFUL = 0.5  # confidence


def summarise_people(
    fields: pl.DataFrame, results: pl.DataFrame, changes: pl.DataFrame
) -> pl.DataFrame:
    """Each person's spellings, years, main co-authors and venues, and doubtful rows.

    `results` has the output's rows in order, which are counted from 1. Those with one `mention` are
    one author of one paper.
    """
    in_order = results.filter(pl.struct("cluster", "mention").is_first_distinct())
    records = fields[in_order["row"]].with_columns(
        in_order["cluster"],
        in_order["person"],
        pl.col("name").str.strip_chars("{}"),
        block=in_order["name"],
        year=pl.Series(years(fields["year"].gather(in_order["row"]))).fill_nan(None).cast(pl.Int64),
    )
    people = records.group_by("cluster", maintain_order=True).agg(
        person=pl.col("person").first(),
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
    for change, moves in changes.partition_by("change", as_dict=True).items():
        sources = pl.col("previous").str.join(" ").alias(f"{change[0]}_from")
        people = people.join(
            moves.group_by("person").agg(sources), "person", "left", maintain_order="left"
        )
    doubtful = results.with_row_index("number", 1).filter(pl.col("confidence") < DOUBTFUL)
    rows = pl.col("number").head(MAX_ROWS_LISTED).cast(pl.String).str.join(" ")
    doubts = doubtful.group_by("cluster").agg(doubtful=pl.len(), doubtful_rows=rows)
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
