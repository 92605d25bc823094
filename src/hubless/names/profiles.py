"""The default, which needs no labels: join fragments by their co-author and topic profiles.

A logistic model turns the evidence on two fragments into the probability that one author wrote
both. Average linkage then joins while that probability is worth the risk: a pair raises the
expected F if its probability exceeds F / 2.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from hubless.names.collection import Collection
from hubless.names.evidence import Evidence
from hubless.names.pairs import BlockPairs
from hubless.names.people import conflicts
from hubless.names.trees import NEVER, Tree, Trees, cut_tree
from hubless.progress import report

LEAST_PROBABILITY = 0.3
BATCH_PAIRS = 1 << 20

# Log odds for a unit of each measure: for a name among many, and for one that is the whole file.
# A name takes a blend of the two by its share of the records.
WEIGHTS = {
    "constant": (0.58, 1.36),
    "name size": (-0.47, -0.83),
    "smallness": (0.36, 0.63),
    "topic": (4.05, 2.70),
    "typical of the name": (0.60, 1.57),
    "hubness": (-0.97, -2.80),
    "words": (3.21, 3.66),
    "phrases": (1.43, 1.46),
    "full co-author names": (3.12, 2.94),
    "circles": (1.74, 2.93),
    "team size": (-0.48, -0.36),
    "both write alone": (0.73, 0.79),
    # The rest are not fitted. This one is a log Bayes factor already,
    "given name": (1.0, 1.0),
    # and this one makes a gap longer than a career outweigh all else.
    "decades apart": (-1.5, -1.5),
}


def cluster(collection: Collection, seed: int) -> Trees:
    if not collection.blocks:
        return
    report("Finding fragments and topics")
    evidence = Evidence(collection, seed)
    done = 0
    for (name, rows), distances in zip(
        collection.blocks.items(), _distances(evidence), strict=True
    ):
        fragments = evidence.fragments[done : (done := done + len(rows))]
        fragments = fragments - fragments[0]
        if len(rows) == 1:  # most names of a bibliography, so worth a short cut
            yield name, Tree(fragments, np.array([np.inf]), fragments)
            continue
        signatures = collection.signatures[rows]
        between = np.where(conflicts(signatures), NEVER, distances[np.ix_(fragments, fragments)])
        yield name, cut_tree(between, "average", 1 - LEAST_PROBABILITY, signatures)


def batches(names: np.ndarray) -> Iterator[slice]:
    """Runs of whole names, from the sorted `names` of the fragments, of about `BATCH_PAIRS` each."""
    sizes = np.bincount(names)
    batch = (np.cumsum(sizes**2) // BATCH_PAIRS)[names]
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(names)])


def _distances(evidence: Evidence) -> Iterator[np.ndarray]:
    """For each name in turn, 1 − the probability that two of its fragments are one author's."""
    for fragments in batches(evidence.names):
        pairs = BlockPairs(evidence.names[fragments])
        share = evidence.share(fragments)[pairs.i]
        odds = np.zeros(len(share))
        for measure, values in evidence.measure(fragments, pairs):
            among_many, alone = WEIGHTS[measure]
            odds += (among_many + (alone - among_many) * share) * values
        apart, done = expit(-odds), 0
        for size in np.unique(evidence.names[fragments], return_counts=True)[1].tolist():
            lower = np.zeros((size, size))
            lower[np.tri(size, k=-1, dtype=bool)] = apart[
                done : (done := done + size * (size - 1) // 2)
            ]
            yield lower + lower.T
