"""The slides' three distances and the baselines, each followed by linkage within a name."""

import warnings
from collections.abc import Iterator

import numpy as np

from hubless.errors import InputError, warn
from hubless.names.collection import Collection
from hubless.names.kernels import Rows, squared_distances
from hubless.names.trees import Tree, Trees, cut_tree, link
from hubless.names.weighting import frequencies, scale_columns, tfidf
from hubless.names.xing import diagonal_weights

BATCH_RECORDS = 1000
SAMPLED_OTHERS = 500
MERGES_KEPT = 0.75
COSINE_CUT = 0.97


def learned(collection: Collection, seed: int) -> Trees:
    """Oyama and Tanaka's metric, refitted on each batch with its names as the groups."""
    from hubless.names.metric import CannotLinkMetric  # the one method that needs scikit-learn

    if len(collection.blocks) == 1:
        warn("one name gives no cannot-link pairs, so the learned distance is the Euclidean one.")
        yield from euclidean(collection, seed)
        return
    for names, rows, groups in _batches(collection.blocks, np.random.default_rng(seed)):
        words = collection.words[rows]
        with warnings.catch_warnings():
            # A paper by two of the names is two such rows, and nothing is wrong with it.
            warnings.filterwarnings("ignore", ".*identical rows")
            used = words[:, np.union1d(words.indices, 0)]
            points = CannotLinkMetric().fit_transform(used, groups)
        for group, name in enumerate(names):
            own = groups == group
            yield name, _single_linkage(points[own], collection.signatures[rows[own]])


def euclidean(collection: Collection, seed: int) -> Trees:
    return _link_names(collection, collection.words)


def idf(collection: Collection, seed: int) -> Trees:
    """Euclidean distance with the slides' weights, (N / (log DF + 1))²."""
    words = collection.words
    weighted = scale_columns(words, words.shape[0] / (np.log(frequencies(words).clip(1)) + 1))
    return _link_names(collection, weighted)


def tfidf_single(collection: Collection, seed: int) -> Trees:
    return _link_names(collection, tfidf(collection.terms))


def tfidf_average(collection: Collection, seed: int) -> Trees:
    """Cosine distance, average linkage and a fixed cut."""
    vectors = tfidf(collection.terms)
    for name, rows in collection.blocks.items():
        distances = squared_distances(vectors[rows], vectors[rows]) / 2
        yield name, cut_tree(distances, "average", COSINE_CUT, collection.signatures[rows])


def xing(collection: Collection, seed: int) -> Trees:
    """Trained on the true authors of the very records that it then clusters."""
    authors = collection.fields["author_id"]
    known = np.flatnonzero(authors.is_not_null().to_numpy())
    if not len(known):
        raise InputError("the method xing learns from author_id, and no record has one.")
    words, rng = collection.words, np.random.default_rng(seed)
    weights = diagonal_weights(words[known], authors.drop_nulls().to_numpy(), rng)
    weighted = scale_columns(words, np.sqrt(weights))
    return _link_names(collection, weighted)


def _link_names(collection: Collection, points: Rows) -> Trees:
    for name, rows in collection.blocks.items():
        yield name, _single_linkage(points[rows], collection.signatures[rows])


def _single_linkage(points: Rows, signatures: np.ndarray) -> Tree:
    """These distances have no scale of their own, so the cut keeps a fixed share of the merges."""
    # Rounding must not break the ties of equal distances, which a cut cannot part.
    distances = np.sqrt(squared_distances(points, points)).astype(np.float32).astype(float)
    heights = link(distances, "single")[1][1:]
    cut = np.quantile(heights, MERGES_KEPT) if len(heights) else 0
    return cut_tree(distances, "single", cut, signatures)


def _batches(
    blocks: dict[str, np.ndarray], rng: np.random.Generator
) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
    """Some names, their rows followed by a sample of other names' rows, and each row's group.

    A batch is bounded, so time is linear in the number of names.
    """
    names = list(blocks)
    if not names:
        return
    rows = np.concatenate(list(blocks.values()))
    sizes = [len(block) for block in blocks.values()]
    groups, ends = np.repeat(np.arange(len(names)), sizes), np.cumsum(sizes)
    first = start = 0
    while first < len(names):
        last = max(first + 1, int(np.searchsorted(ends, start + BATCH_RECORDS, "right")))
        stop = ends[last - 1]
        outside = len(rows) - (stop - start)
        others = rng.choice(outside, min(outside, SAMPLED_OTHERS), replace=False)
        chosen = np.append(np.arange(start, stop), others + (others >= start) * (stop - start))
        yield names[first:last], rows[chosen], groups[chosen] - first
        first, start = last, stop
