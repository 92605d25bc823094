"""Fit src/hubless/names/weights.csv on the tuning names, and print it.

python -m benchmarks.authors_weights FOLDER [MODEL]    # FOLDER holds han.tsv and kim.tsv

The file's own rows say which weights there are. Those with titles are fitted only with a model,
sentence-transformers/all-MiniLM-L6-v2, as additions to the others.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from benchmarks.author_sets import TUNING_NAMES, collections, remembering, scored_names
from hubless.datasets.authors import generate_records
from hubless.errors import HublessWarning
from hubless.names.collection import Collection, Embed
from hubless.names.comparison import Comparison
from hubless.names.evidence import Evidence
from hubless.names.pairs import BlockPairs
from hubless.names.profiles import link_fragments
from hubless.names.weighting import membership
from hubless.names.weights import FILE, UNFITTED, Weights, fitted_weights

SEED = 100
LIGHT_PAIR = 0.002
PENALTY = 0.002


class Sample(NamedTuple):
    """The records of one file's tuning names, and the weight of each such name in the fit."""

    evidence: Evidence
    records: np.ndarray
    authors: np.ndarray
    weight: float


def samples(folder: Path, embed: Embed | None) -> Iterator[Sample]:
    collected = list(collections(folder, SEED).values())
    if not embed:
        # In Han and Kim, a lone name whose titles are all alike is mostly one author. These
        # generated files stand for the fields where all titles have words in common.
        generated = generate_records(SEED, 16, 50, 6).with_columns(source=pl.lit(TUNING_NAMES[0]))
        collected.append(generated.partition_by("name"))
    for files in collected:
        tuned = [scored_names(fields).filter("tuned")["name"].to_list() for fields in files]
        for fields, names in zip(files, tuned, strict=True):
            if names:
                collection = Collection(fields, embed=embed)
                if embed and collection.title_vectors is None:
                    continue
                evidence = Evidence(collection, SEED)
                records = np.flatnonzero(np.isin(list(collection.blocks), names)[evidence.names])
                authors = fields["author_id"].rank("dense").fill_null(0).to_numpy()
                weight = 1 / sum(map(len, tuned))
                yield Sample(evidence, records, authors[evidence.rows[records]], weight)


def examples(sample: Sample, fragments: np.ndarray, comparison: Comparison) -> pl.DataFrame:
    """Pairs of fragments: features, share of true record pairs, and weight in the name's F."""
    pairs = BlockPairs(comparison.names)
    counts = (membership(fragments) @ membership(sample.authors).T).tocsr()[:, 1:]
    record_pairs = pairs.products(counts.sum(axis=1)[:, None])
    true_pairs = ((membership(comparison.names) @ counts) ** 2).sum(axis=1)
    weights = record_pairs / true_pairs[comparison.names[pairs.i]]
    # Most pairs weigh next to nothing, so a sample of them stands in for all.
    chance = np.minimum(1, weights / LIGHT_PAIR)
    used = np.random.default_rng(SEED).random(len(chance)) < chance
    columns = {name: x[used] for name, x in comparison.features(pairs) if name not in UNFITTED}
    columns["share"] = comparison.shares[pairs.i[used]]
    columns["truth"] = pairs.products(counts)[used] / record_pairs[used]
    columns["weight"] = sample.weight * weights[used] / chance[used]
    return pl.DataFrame(columns)


def fit(parts: list[pl.DataFrame], rows: pl.DataFrame, base: Weights) -> pl.DataFrame:
    """`rows` with new weights, which are added to `base`: logistic regression with an offset."""
    table = pl.concat(parts, how="diagonal").fill_null(0)
    share, truth, weights = table.select("share", "truth", "weight").to_numpy().T
    offset = sum((a + (b - a) * share) * table[name].to_numpy() for name, (a, b) in base.items())
    X, varies = table[rows["measure"].to_list()].to_numpy(), rows["alone"].is_not_null().to_numpy()
    X = np.hstack([X, X[:, varies] * share[:, None]])
    w = np.zeros(X.shape[1])
    for _ in range(12):
        p = expit(X @ w + offset)
        curvature = (X.T * (weights * p * (1 - p))) @ X + PENALTY * np.eye(len(w))
        w += np.linalg.solve(curvature, X.T @ (weights * (truth - p)) - PENALTY * w)
    among_many, alone = w[: len(rows)], np.full(len(rows), np.nan)
    alone[varies] = among_many[varies] + w[len(rows) :]
    return rows.with_columns(among_many=among_many.round(2), alone=alone.round(2)).fill_nan(None)


def refitted(folder: Path, embed: Embed | None) -> pl.DataFrame:
    """The second pass learns from what the first leaves."""
    table, parts = pl.read_csv(FILE), []
    drawn = list(samples(folder, embed))
    fragments = [np.unique(s.evidence.fragments[s.records], return_inverse=True)[1] for s in drawn]
    for step in ("first", "second"):
        pairs = list(zip(drawn, fragments, strict=True))
        compared = [Comparison(s.evidence, s.records, small) for s, small in pairs]
        found = [examples(*pair, one) for pair, one in zip(pairs, compared, strict=True)]
        weights = dict(fitted_weights(step, False)) if embed else {}
        parts.append(fit(found, table.filter(step=step + " with titles" * bool(embed)), weights))
        for _, measure, among_many, alone in parts[-1].iter_rows():
            added = among_many, among_many if alone is None else alone
            weights[measure] = tuple(np.add(weights.get(measure, 0), added))
        clusters = (link_fragments(one, weights, is_last=False)[2] for one in compared)
        fragments = [large[small] for large, small in zip(clusters, fragments, strict=True)]
    return table.update(pl.concat(parts), on=["step", "measure"])


if __name__ == "__main__":
    warnings.simplefilter("ignore", HublessWarning)
    embed = remembering(sys.argv[2]) if sys.argv[2:] else None
    print(refitted(Path(sys.argv[1]), embed).write_csv(), end="")
