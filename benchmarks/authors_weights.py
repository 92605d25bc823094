"""Fit the weights in `hubless.names.weights` on the tuning names, and print them.

python -m benchmarks.authors_weights FOLDER [MODEL]    # FOLDER holds han.tsv and kim.tsv

With a model, sentence-transformers/all-MiniLM-L6-v2, these are the weights with title vectors.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from benchmarks.author_sets import TUNING_NAMES, collections, remembering, scored_names
from hubless.datasets.authors import generate_records
from hubless.errors import HublessWarning
from hubless.names.collection import Collection, Embed
from hubless.names.comparison import Comparison
from hubless.names.evidence import Evidence
from hubless.names.pairs import BlockPairs
from hubless.names.profiles import FIRST_THRESHOLD, Weights, link_fragments
from hubless.names.weighting import membership
from hubless.names.weights import UNFITTED

SEED = 100
LIGHT_PAIR = 0.002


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


def fit(parts: list[pl.DataFrame]) -> Weights:
    table = pl.concat(parts, how="diagonal").fill_null(0)
    share, truth, weights = table.select("share", "truth", "weight").to_numpy().T
    features = table.drop("share", "truth", "weight")
    X = np.hstack([features.to_numpy(), features.to_numpy() * share[:, None]])
    weights = np.concatenate([weights * truth, weights * (1 - truth)])
    rows = np.flatnonzero(weights)
    model = LogisticRegression(C=500, fit_intercept=False, solver="newton-cholesky", tol=1e-7)
    model.fit(X[rows % len(X)], rows < len(X), sample_weight=weights[rows])
    return {
        feature: (round(among_many, 2), round(among_many + change, 2))
        for feature, among_many, change in zip(
            features.columns, *model.coef_.reshape(2, -1).tolist(), strict=True
        )
    }


def fit_both(folder: Path, embed: Embed | None) -> tuple[Weights, Weights]:
    """The second pass learns from what the first leaves."""
    first = []
    for sample in samples(folder, embed):
        small = np.unique(sample.evidence.fragments[sample.records], return_inverse=True)[1]
        first.append((sample, small, Comparison(sample.evidence, sample.records, small)))
    weights = fit([examples(*one) for one in first])
    second = []
    for sample, small, comparison in first:
        large = link_fragments(comparison, weights, FIRST_THRESHOLD)[2][small]
        second.append(examples(sample, large, Comparison(sample.evidence, sample.records, large)))
    return weights, fit(second)


def show(folder: Path, embed: Embed | None) -> None:
    first, second = fit_both(folder, embed)
    print("WITH_TITLE_VECTORS = {" if embed else "PLAIN = {")
    for feature in first:
        row = ", ".join(f"{weight:.2f}" for weight in first[feature] + second[feature])
        print(f'    "{feature}": ({row}),')
    print("}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", HublessWarning)
    show(Path(sys.argv[1]), remembering(sys.argv[2]) if sys.argv[2:] else None)
