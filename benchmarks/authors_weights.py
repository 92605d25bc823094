"""Fit the weights in `hubless.names.profiles` on the tuning names, and print them.

python -m benchmarks.authors_weights FOLDER    # holding han.tsv and kim.tsv
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from benchmarks.author_sets import collections, scored_names
from hubless.names.collection import Collection
from hubless.names.evidence import Evidence
from hubless.names.pairs import BlockPairs
from hubless.names.profiles import WEIGHTS
from hubless.names.weighting import membership

SEED = 100
LIGHT_PAIR = 0.002
# Han and Kim have no given names and few long careers, so these two weights are set by reasoning.
NOT_FITTED = ("given name", "decades apart")
FITTED = [measure for measure in WEIGHTS if measure not in NOT_FITTED]


def examples(fields: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of fragments: measures, share of true record pairs, and weight in the name's F."""
    collection = Collection(fields)
    evidence = Evidence(collection, SEED)
    everything, pairs = slice(0, len(evidence.names)), BlockPairs(evidence.names)
    measures = dict(evidence.measure(everything, pairs))
    X = np.column_stack([measures[measure] for measure in FITTED])
    X = np.hstack([X, X * evidence.share(everything)[pairs.i, None]])

    authors = fields["author_id"].rank("dense").fill_null(0).to_numpy()
    authors = authors[np.concatenate(list(collection.blocks.values()))]
    counts = (membership(evidence.fragments) @ membership(authors).T).tocsr()[:, 1:]
    record_pairs = pairs.products(counts.sum(axis=1)[:, None])
    true_pairs = ((membership(evidence.names) @ counts) ** 2).sum(axis=1)
    tuned = np.isin(list(collection.blocks), scored_names(fields).filter("tuned")["name"])
    weights = record_pairs * (tuned / true_pairs.clip(1))[evidence.names[pairs.i]]
    # Most pairs weigh next to nothing, so a sample of them stands in for all.
    chance = np.minimum(1, weights / LIGHT_PAIR)
    used = np.random.default_rng(SEED).random(len(chance)) < chance
    truth = pairs.products(counts)[used] / record_pairs[used]
    return X[used], truth, weights[used] / chance[used]


def main(folder: Path) -> None:
    parts = []
    for files in collections(folder, SEED).values():
        names = [scored_names(fields)["tuned"].sum() for fields in files]
        for fields in (fields for fields, count in zip(files, names, strict=True) if count):
            X, truth, weights = examples(fields)
            parts.append((X, truth, weights / sum(names)))
    X, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    model = LogisticRegression(C=500, fit_intercept=False, solver="newton-cholesky", tol=1e-7)
    model.fit(
        np.vstack([X, X]),
        np.repeat([1, 0], len(X)),
        sample_weight=np.concatenate([weights * truth, weights * (1 - truth)]),
    )
    for measure, among_many, change in zip(FITTED, *model.coef_.reshape(2, -1), strict=True):
        print(f'    "{measure}": ({among_many:.2f}, {among_many + change:.2f}),')


if __name__ == "__main__":
    main(Path(sys.argv[1]))
