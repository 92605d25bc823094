"""Seed pairs from similarity profiles (Artetxe et al., 2018).

A word's profile is the sorted list of its cosines with the other words of its language. It depends
on neither the axes nor the order of the words, so a word and its translation have similar profiles.
"""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.seeders.sides import Side

WORDS = (1500, 2500)  # each restart draws its own number of words, and of axes
WIDTHS = (40, 60)
QUANTILES = 400
RANK_WEIGHT = 2.0
MAX_QUERIES = 2000
BLOCK = 1000


def similar_profiles(source: Side, target: Side, rng: np.random.Generator) -> np.ndarray:
    """A noisy link for each frequent word of either side. Few are right, but enough to start."""
    count, width = int(rng.integers(*WORDS)), int(rng.integers(*WIDTHS))
    picked, features = [], []
    for side in (source, target):
        own = side.pick(count, rng)
        vectors = side.view(width, own)[own]
        picked.append(own)
        features.append(np.hstack([profiles(vectors), side.rank_features(own, RANK_WEIGHT)]))
    return links_both_ways(*features, *picked)


def equal_profiles(source: Side, target: Side) -> np.ndarray:
    """Links that are right if both sides hold the same items, whose profiles then match in full."""
    x, y = source.view(source.components.shape[1]), target.view(target.components.shape[1])
    queries = evenly_spaced(len(x), MAX_QUERIES)
    scores = profiles(x, queries) @ profiles(y).T
    best = scores.argmax(axis=1)
    mutual = scores.argmax(axis=0)[best] == np.arange(len(queries))
    return np.column_stack([queries[mutual], best[mutual]])


def profiles(vectors: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Quantiles of the cosines of `rows` with all others, less those of the average row."""
    kept = np.linspace(0, len(vectors) - 2, QUANTILES).round().astype(int)
    queries = vectors[rows]
    blocks = (queries[start : start + BLOCK] for start in range(0, len(queries), BLOCK))
    quantiles = unit_length(np.vstack([np.sort(block @ vectors.T)[:, kept] for block in blocks]))
    return unit_length(quantiles - quantiles.mean(axis=0))


def links_both_ways(
    x: np.ndarray, y: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Link every row to its best match by CSLS (k = 1), numbered as in `sources` and `targets`."""
    scores = x @ y.T
    scores -= scores.max(axis=1, keepdims=True) / 2 + scores.max(axis=0) / 2
    forward, backward = targets[scores.argmax(axis=1)], sources[scores.argmax(axis=0)]
    return np.column_stack([np.append(sources, backward), np.append(forward, targets)])
