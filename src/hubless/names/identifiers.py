"""Ids for people, which later runs keep."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from hubless.errors import InputError
from hubless.formats.records.papers import content_id
from hubless.names.authorships import AMBIGUOUS, Authorships
from hubless.names.decisions import read_table

SCHEMA = {"row": pl.Int64, "previous": pl.String}


def read_previous(table: Any, authorships: Authorships) -> pl.DataFrame:
    """[row, previous]: each `person` of an earlier result, with a null row where it is gone."""
    if table is None:
        return pl.DataFrame(schema=SCHEMA)
    source, old = read_table(table, "previous", headings := ("record_id", "name", "person"))
    old = old.select(headings).drop_nulls("person")
    rows = [authorships.find(record, name) for record, name, _ in old.iter_rows()]
    if all(row is None for row in rows):
        raise InputError(
            f"{source}: has none of these records, so no id would be kept. Give an earlier "
            "output for the same records."
        )
    rows = [None if row == AMBIGUOUS else row for row in rows]
    return pl.DataFrame([rows, old["person"]], SCHEMA).unique(maintain_order=True)


def name_people(
    keys: pl.DataFrame, clusters: np.ndarray, previous: pl.DataFrame
) -> tuple[pl.Series, pl.DataFrame]:
    """Each cluster's id, and the changes as [change, previous, person, records].

    An earlier id goes to the cluster with most of its records. A new one is made from a record's
    key, and is none of the earlier ones.
    """
    old = previous.drop_nulls()
    moves = old.group_by("previous", cluster=pl.Series(clusters[old["row"].to_numpy()])).len(
        "records"
    )
    moves = moves.sort("records", "previous", "cluster", descending=[True, False, False])
    ids: dict[int, str] = {}
    kept: set[str] = set()
    for person, cluster, _ in moves.iter_rows():
        if cluster not in ids and person not in kept:
            ids[cluster] = person
            kept.add(person)

    used, seen = set(previous["previous"]), Counter[str]()
    least = (
        keys.with_columns(cluster=clusters)
        .sort(keys.columns)
        .unique("cluster", keep="first", maintain_order=True)
    )
    for *key, cluster in least.iter_rows():
        while cluster not in ids:
            if (person := "p" + content_id(key, seen)[1:]) not in used:
                ids[cluster] = person
    people = pl.Series("person", [ids[cluster] for cluster in range(len(ids))], pl.String)

    moves = moves.with_columns(people.gather(moves["cluster"]))
    is_merge = pl.col("person").is_in(list(kept))
    changes = moves.filter(pl.col("previous") != pl.col("person")).select(
        pl.when(is_merge).then(pl.lit("merged")).otherwise(pl.lit("split")).alias("change"),
        "previous",
        "person",
        "records",
    )
    return people, changes
