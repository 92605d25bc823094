"""The default method, which needs no labels: join fragments by their co-authors and topics.

A logistic model turns the features of two fragments into the probability that one author wrote
both, and average linkage joins them while that is above a threshold. There are two passes. The
first makes the likelier joins. The second computes the features again for the larger fragments,
which says more than the mean over their parts. A link raises F if its probability is above F / 2,
so the second pass's threshold follows the F that the probabilities themselves promise for the name.
"""

import numpy as np
from scipy.special import expit

from hubless.names.collection import Collection
from hubless.names.comparison import BATCH_PAIRS, Comparison
from hubless.names.evidence import Evidence
from hubless.names.pairs import runs
from hubless.names.trees import CANNOT_LINK, Tree, Trees, link_sets
from hubless.names.weights import UNFITTED, Weights, fitted_weights
from hubless.progress import report

FIRST_THRESHOLD = 0.55  # and 1/2n more, for a name of n records
SHARE_OF_F = 0.33  # less than a half, as the probabilities were fitted to other names
RIGHT_SO_FAR = 0.9  # the share of the first pass's links that are taken to be right
BATCH_FRAGMENTS = 20_000

# Few records have few authors, so the odds alone would join a small name's unrelated papers. The
# probability is capped below the threshold unless one of these features exceeds its value here.
IN_COMMON = {"rare name": 1.5, "title vectors": 0.2} | dict.fromkeys(
    ["topic", "words", "circles", "given name", "affiliation", "keywords and abstract"], 0.0
)
CEILING, CEILING_SLOPE = 0.2, 3
LOWEST_THRESHOLD = 0.24


def cluster(collection: Collection, seed: int) -> Trees:
    if not collection.blocks:
        return
    report("Finding fragments and topics")
    evidence = Evidence(collection, seed)
    titles = list(collection.blocks)
    starts = np.searchsorted(evidence.names, np.arange(len(titles) + 1))
    counts = np.diff(np.append(evidence.fragments[starts[:-1]], evidence.fragments.max() + 1))
    for name in np.flatnonzero(counts == 1):  # most names of a bibliography
        leaves = np.arange(starts[name + 1] - starts[name])
        yield titles[name], Tree(leaves, np.where(leaves, 0, np.inf), 0 * leaves)
    names = np.flatnonzero(counts > 1)
    costs = counts[names] * (counts[names] + BATCH_PAIRS // BATCH_FRAGMENTS)
    for batch in (names[run] for run in runs(costs, BATCH_PAIRS)):
        records = np.concatenate([np.arange(starts[name], starts[name + 1]) for name in batch])
        order, heights, clusters = _link_twice(evidence, records)
        done = 0
        for name in batch:
            own = slice(done, done + starts[name + 1] - starts[name])
            numbers = clusters[own] - clusters[done]
            yield titles[name], Tree(order[own] - done, heights[own], numbers)
            done = own.stop


def link_fragments(
    comparison: Comparison, weights: Weights, is_last: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each fragment's position and height in its name's dendrogram, and its cluster."""
    apart = np.empty((comparison.counts * (comparison.counts - 1) // 2).sum(), np.float32)
    weights, done = {**weights, **UNFITTED}, 0
    for pairs in comparison.pairs():
        share = comparison.shares[pairs.i]
        odds, common = np.zeros((2, len(share)))
        for feature, values in comparison.features(pairs):
            among_many, alone = weights.get(feature, (0, 0))
            odds += (among_many + (alone - among_many) * share) * values
            if feature in IN_COMMON:
                common += (values - IN_COMMON[feature]).clip(0)
        probability = np.minimum(expit(odds), CEILING + CEILING_SLOPE * common)
        clash = pairs.conflicts(comparison.signatures)
        apart[done : done + len(share)] = np.where(clash, CANNOT_LINK, 1 - probability)
        done += len(share)
    order, heights, linked = link_sets(apart, comparison.counts, comparison.sizes)
    threshold = FIRST_THRESHOLD + 0.5 / comparison.records
    if is_last:
        by_f = SHARE_OF_F * _expected_f(comparison, heights, linked)
        threshold = np.maximum(by_f, LOWEST_THRESHOLD + 0.5 / comparison.records)
    clusters = np.cumsum(heights > 1 - threshold) - 1
    places = np.argsort(order)
    return places, heights[places], clusters[places]


def _expected_f(comparison: Comparison, heights: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """For each fragment's name, at the best cut. `linked` counts each merge's pairs of records."""
    starts = np.cumsum(comparison.counts) - comparison.counts
    name = np.repeat(np.arange(len(starts)), comparison.counts)
    before = np.bincount(name, comparison.sizes * (comparison.sizes - 1) / 2)[name]
    order = np.lexsort((np.where(np.isinf(heights), -1, heights), name))

    def so_far(values: np.ndarray) -> np.ndarray:
        sums = np.cumsum(values[order])
        return sums - sums[starts][name]

    right = RIGHT_SO_FAR * before + so_far(linked * (1 - heights).clip(0))
    true = np.maximum.reduceat(right, starts)[name]
    f = 2 * right / (before + so_far(linked) + true).clip(1e-9)
    return np.maximum.reduceat(f, starts)[name]


def _link_twice(evidence: Evidence, records: np.ndarray) -> Tree:
    """Run both passes on the `records` of some names, and return their dendrograms as one."""
    with_titles = evidence.title_vectors is not None
    first, second = (fitted_weights(step, with_titles) for step in ("first", "second"))
    small = np.unique(evidence.fragments[records], return_inverse=True)[1]
    inner, low, large = link_fragments(Comparison(evidence, records, small), first, is_last=False)
    comparison = Comparison(evidence, records, large[small])
    outer, high, clusters = link_fragments(comparison, second, is_last=True)

    order = np.lexsort((inner[small], outer[large[small]]))
    small, large = small[order], large[small][order]
    heights = np.where(np.diff(small, prepend=-1), low[small], 0)
    # The second pass stays above the first, in its own order.
    above = np.maximum(high, 1 - FIRST_THRESHOLD + high / 1000)
    return Tree(order, np.where(np.diff(large, prepend=-1), above[large], heights), clusters[large])
