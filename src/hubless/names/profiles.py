"""The default method, which needs no labels: join fragments by their co-authors and topics.

A logistic model turns the features of two fragments into the probability that one author wrote
both, and average linkage joins them while that is above a threshold. There are two passes. The
first makes the likelier joins. The second computes the features again for the larger fragments,
which says more than the mean over their parts. A link raises the expected F if its probability is
above about F / 2, and F is higher for small names, so the threshold is 1/2n higher for n records.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from hubless.names.collection import Collection
from hubless.names.comparison import BATCH_PAIRS, Comparison
from hubless.names.evidence import Evidence
from hubless.names.pairs import runs
from hubless.names.trees import CANNOT_LINK, Tree, Trees, link_sets
from hubless.names.weights import PLAIN, UNFITTED, WITH_TITLE_VECTORS
from hubless.progress import report

FIRST_THRESHOLD, SECOND_THRESHOLD = 0.55, 0.25
# A join higher in the dendrogram than this was left to the second pass.
DOUBTFUL_HEIGHT = 1 - FIRST_THRESHOLD
BATCH_FRAGMENTS = 20_000

# Few records have few authors, so the odds alone would join a small name's unrelated papers. The
# probability is capped below the threshold unless one of these features exceeds its value here.
IN_COMMON = {"rare name": 1.5, "title vectors": 0.2} | dict.fromkeys(
    ["topic", "words", "circles", "given name", "affiliation", "keywords and abstract"], 0.0
)
CEILING, CEILING_SLOPE = 0.2, 3

Weights = Mapping[str, tuple[float, ...]]


def cluster(collection: Collection, seed: int) -> Trees:
    if not collection.wanted:
        return
    report("Finding fragments and topics")
    evidence = Evidence(collection, seed)
    titles = list(collection.blocks)
    starts = np.searchsorted(evidence.names, np.arange(len(titles) + 1))
    counts = np.diff(np.append(evidence.fragments[starts[:-1]], evidence.fragments.max() + 1))
    wanted = np.array([name in collection.wanted for name in titles])
    for name in np.flatnonzero(wanted & (counts == 1)):  # most names of a bibliography
        leaves = np.arange(starts[name + 1] - starts[name])
        yield titles[name], Tree(leaves, np.where(leaves, 0, np.inf), 0 * leaves)
    names = np.flatnonzero(wanted & (counts > 1))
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
    comparison: Comparison, weights: Weights, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each fragment's position and height in its name's dendrogram, and its cluster."""
    apart = np.empty((comparison.counts * (comparison.counts - 1) // 2).sum(), np.float32)
    weights, done = {**weights, **UNFITTED}, 0
    for pairs in comparison.pairs():
        share = comparison.shares[pairs.i]
        odds, common = np.zeros((2, len(share)))
        for feature, values in comparison.features(pairs):
            among_many, alone = weights[feature]
            odds += (among_many + (alone - among_many) * share) * values
            if feature in IN_COMMON:
                common += (values - IN_COMMON[feature]).clip(0)
        probability = np.minimum(expit(odds), CEILING + CEILING_SLOPE * common)
        clash = pairs.conflicts(comparison.signatures)
        apart[done : done + len(share)] = np.where(clash, CANNOT_LINK, 1 - probability)
        done += len(share)
    order, heights = link_sets(apart, comparison.counts, comparison.sizes)
    clusters = np.cumsum(heights > 1 - threshold - 0.5 / comparison.records) - 1
    places = np.argsort(order)
    return places, heights[places], clusters[places]


def _link_twice(evidence: Evidence, records: np.ndarray) -> Tree:
    """Run both passes on the `records` of some names, and return their dendrograms as one."""
    table = PLAIN if evidence.title_vectors is None else WITH_TITLE_VECTORS
    first, second = ({name: row[at : at + 2] for name, row in table.items()} for at in (0, 2))
    small = np.unique(evidence.fragments[records], return_inverse=True)[1]
    inner, low, large = link_fragments(Comparison(evidence, records, small), first, FIRST_THRESHOLD)
    comparison = Comparison(evidence, records, large[small])
    outer, high, clusters = link_fragments(comparison, second, SECOND_THRESHOLD)

    order = np.lexsort((inner[small], outer[large[small]]))
    small, large = small[order], large[small][order]
    heights = np.where(np.diff(small, prepend=-1), low[small], 0)
    # The second pass stays above the first, in its own order.
    above = np.maximum(high, DOUBTFUL_HEIGHT + high / 1000)
    return Tree(order, np.where(np.diff(large, prepend=-1), above[large], heights), clusters[large])
