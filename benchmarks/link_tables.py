"""Tables to link: the real ones, generated people, and parts of either with fewer true links."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

REAL = ("abt-buy", "amazon-google", "dblp-acm")
SYLLABLES = [a + b + c for a in "bdfghjklmnprstvz" for b in "aeiou" for c in ("", "n", "r", "l")]


class Tables(NamedTuple):
    left: pl.DataFrame
    right: pl.DataFrame
    truth: list[tuple[str, str]]

    def only(self, left: set[str], right: set[str]) -> "Tables":
        return Tables(
            self.left.filter(pl.col("id").is_in(left)),
            self.right.filter(pl.col("id").is_in(right)),
            [pair for pair in self.truth if pair[0] in left and pair[1] in right],
        )


def read_real(folder: Path) -> Tables:
    sides = (pl.read_csv(folder / f"{side}.csv", infer_schema=False) for side in ("left", "right"))
    truth = pl.read_csv(folder / "truth.tsv", separator="\t", infer_schema=False)
    return Tables(*sides, truth.rows())


def people(count: int, noise: float, seed: int = 0) -> Tables:
    """Generated people, of whom one in five shares a surname and an address with the one before.

    In the right table, each cell has a slip, is shortened or is empty with the chance `noise`.
    """
    rng = np.random.default_rng(seed)

    def words(kinds: int, syllables: int) -> np.ndarray:
        stock = np.array(list(map("".join, rng.choice(SYLLABLES, (kinds, syllables)))))
        chances = 1 / (np.arange(kinds) + 20)
        return rng.choice(stock, count, p=chances / chances.sum())

    def spoil(cell: str) -> str:
        kind, place = rng.random() / noise, rng.integers(len(cell))
        slip = cell[:place] + rng.choice(list(cell)) + cell[place + 1 :]
        return slip if kind < 0.6 else cell[: place + 1] if kind < 0.8 else "" if kind < 1 else cell

    home = np.maximum.accumulate(np.arange(count) * (rng.random(count) > 0.2))
    streets = [f"{rng.integers(1, 200)} {name} road" for name in words(20_000, 2)]
    cells = {
        "given": words(2000, 2),
        "surname": words(50_000, 3)[home],
        "street": np.array(streets)[home],
        "town": words(300, 3)[home],
        "born": rng.integers(1930, 2010, count).astype(str),
    }
    left = pl.DataFrame({"id": [f"p{row}" for row in range(count)], **cells})
    right = left.with_columns(pl.Series(name, list(map(spoil, cells[name]))) for name in cells)
    right = right[rng.permutation(count)]
    return Tables(left, right, [(key, key) for key in left["id"]])


def parts(tables: Tables) -> Iterator[tuple[str, Tables]]:
    """The whole, and parts in which most, a third, a twentieth or none of the links are left."""
    rng = np.random.default_rng(0)
    pairs = [tables.truth[row] for row in rng.permutation(len(tables.truth))]
    left, right = set(tables.left["id"]), set(tables.right["id"])
    yield "whole", tables
    for name, share in (("most", 0.8), ("third", 1 / 3), ("twentieth", 0.05), ("none", 0)):
        broken = pairs[int(share * len(pairs)) :]
        yield (
            name,
            tables.only(left - {a for a, _ in broken[::2]}, right - {b for _, b in broken[1::2]}),
        )
    yield "32 rows", tables.only({a for a, _ in pairs[:32]}, {b for _, b in pairs[8:40]})
    yield "100 left", tables.only({a for a, _ in pairs[:100]}, right - {b for _, b in pairs[:20]})
