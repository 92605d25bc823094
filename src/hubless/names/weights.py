"""The weight of each measure in log odds, for a name among many and for one on every paper.

A name's own weight lies between the two, by its share of the papers.
`benchmarks/authors_weights.py` fits weights.csv, where an empty `alone` equals `among_many`.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import polars as pl

Weights = Mapping[str, tuple[float, float]]
FILE = Path(__file__).with_name("weights.csv")

# Set by reasoning: the labelled data lacks these fields, and has few long careers.
UNFITTED = {
    # These two are log Bayes factors already.
    "given name": (1.0, 1.0),
    "rare name": (1.0, 1.0),
    # A gap longer than a career outweighs all else.
    "decades apart": (-1.5, -1.5),
    # One address counts as much as one team of co-authors. People move, so two count for little.
    "affiliation": (4.0, 4.0),
    "both affiliated": (-1.0, -1.0),
    # About as much as the words of titles in the first pass.
    "keywords and abstract": (4.0, 4.0),
}


@cache
def fitted_weights(step: str, with_titles: bool) -> Weights:
    """`step` is "first" or "second". The rows with titles are added to the others."""
    steps = [step, f"{step} with titles"][: 1 + with_titles]
    table = pl.read_csv(FILE).filter(pl.col("step").is_in(steps))
    sums = table.group_by("measure").agg(
        pl.sum("among_many"), pl.coalesce("alone", "among_many").sum()
    )
    return {measure: (among_many, alone) for measure, among_many, alone in sums.iter_rows()}
