"""Collections made from the Han and Kim sets, to tune and check the default method."""

from pathlib import Path

import numpy as np
import polars as pl

from hubless.encoding.encode import encode
from hubless.formats.records import read_records
from hubless.names.collection import Embed
from hubless.names.protocol import draw_records

# Every other name in order of size. No weight is fitted to the other seven.
TUNING_NAMES = ("S. Lee", "Y. Chen", "C. Chen", "M. Miller", "K. Tanaka", "A. Kumar", "M. Brown")


def collections(folder: Path, seed: int) -> dict[str, list[pl.DataFrame]]:
    """Lists of files, each clustered by itself. `source` is a record's name in Han or Kim."""
    han, kim = (
        read_records(folder / name).fields.with_columns(source="name")
        for name in ("han.tsv", "kim.tsv")
    )
    # With seed 0 these are the four folds of the benchmark config's `authors-kim`.
    kim_draws = [kim[draw_records(kim, 8, 100, seed * 2**16 + fold)] for fold in range(4)]
    rng = np.random.default_rng(seed)
    han, kim = (fields[rng.permutation(fields.height)] for fields in (han, kim))
    small = sample_names(han, 7, 80, rng)
    return {
        "Han": [han],
        "Kim": [kim],
        **{
            f"Han, {authors} authors in {records} records": [
                sample_names(han, authors, records, rng)
            ]
            for authors, records in ((3, 10), (4, 30), (15, 60), (7, 120))
        },
        "Kim, 7 authors in 60 records": [sample_names(kim, 7, 60, rng)],
        "Kim, a row for every author": [_every_author(kim)],
        "Han, files of 8 names x 100": [han[draw_records(han, 8, 100, seed + k)] for k in range(4)],
        "Han, files of 5 names x 80": _files(small, 5),
        "Han, files of 3 names x 10": _files(sample_names(han, 3, 10, rng), 3),
        "Han, files of one name x 80": _files(small, 1),
        "Han and Kim, files of one name": han.partition_by("name") + kim.partition_by("name"),
        "Kim, files of 8 names x 100": kim_draws,
        "Han, one large author": [skewed_names(han, rng)],
        "Kim, one large author": [skewed_names(kim, rng)],
        "Kim, files of one name x 30": _files(sample_names(kim, 5, 30, rng), 1),
        "Kim, a search for one name, a row for every author": list(
            map(_every_author, kim.partition_by("name"))
        ),
    }


def sample_names(
    fields: pl.DataFrame, authors: int, records: int, rng: np.random.Generator
) -> pl.DataFrame:
    """Deal each name's authors into groups of about `authors`. Each group makes a new name."""
    names = []
    for (name,), rows in fields.group_by("name", maintain_order=True):
        people = rng.permutation(rows["author_id"].unique().sort().to_numpy())
        for k, group in enumerate(np.array_split(people, max(1, round(len(people) / authors)))):
            theirs = rows.filter(pl.col("author_id").is_in(group.tolist()))
            drawn = theirs[rng.permutation(theirs.height)[:records]]
            names.append(_renamed(drawn, name, k))
    return pl.concat(names)


def skewed_names(fields: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """New names as full ones often are: one prolific author, and a few records each of others."""
    names = []
    for (name,), rows in fields.group_by("name", maintain_order=True):
        people = sorted(rows.partition_by("author_id"), key=len, reverse=True)
        large = max(1, len(people) // 6)
        groups = np.array_split(rng.permutation(np.arange(large, len(people))), large)
        for k, group in enumerate(groups):
            small = [people[one].head(rng.geometric(0.25)) for one in group]
            names.append(_renamed(pl.concat([people[k].head(80), *small]), name, k))
    return pl.concat(names)


def _renamed(rows: pl.DataFrame, name: str, number: int) -> pl.DataFrame:
    suffix = "".join(chr(ord("a") + digit) for digit in divmod(number, 26))
    return rows.with_columns(name=pl.lit(f"{name}x{suffix}"))


def _files(fields: pl.DataFrame, names_per_file: int) -> list[pl.DataFrame]:
    names = fields.partition_by("name")
    count = len(names) // names_per_file
    return [pl.concat(names[start::count]) for start in range(count)]


def _every_author(fields: pl.DataFrame) -> pl.DataFrame:
    """As a BibTeX file is read: each co-author has a row too, here without a label."""
    bylines = fields.with_columns(
        coauthors=pl.concat_str("name", "coauthors", separator=";", ignore_nulls=True)
    )
    others = bylines.with_columns(
        name=fields["coauthors"].str.split(";"), author_id=pl.lit(None, pl.String)
    )
    return pl.concat([bylines, others.explode("name").drop_nulls("name")])


def scored_names(fields: pl.DataFrame) -> pl.DataFrame:
    """[name, tuned] for the names with 10 records and 2 authors or more."""
    return (
        fields.drop_nulls("author_id")
        .group_by("name")
        .agg(
            tuned=pl.col("source").first().is_in(TUNING_NAMES),
            enough=(pl.len() >= 10) & (pl.col("author_id").n_unique() > 1),
        )
        .filter("enough")
        .drop("enough")
    )


def remembering(model: str) -> Embed:
    """The model's vectors. The collections share their titles, so each is encoded once."""
    known = {}

    def embed(titles: list[str]) -> np.ndarray:
        if new := [title for title in titles if title not in known]:
            known.update(zip(new, encode(new, model).matrix, strict=True))
        return np.array([known[title] for title in titles])

    return embed
