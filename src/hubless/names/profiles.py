"""The default, which needs no labels: join fragments by their co-author and topic profiles.

A logistic model turns the evidence on two fragments into the probability that one author wrote
both. Average linkage then joins while that is worth the risk. A link raises the expected F if its
probability is above about F / 2, and F is higher for a name of few records, so the bar for a name
of n records is 1/4 + 1/2n: even odds for two, and a quarter for many.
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

BATCH_PAIRS = 1 << 20

# Log odds for a unit of each measure: for a name among many, and for one that is the whole file.
# A name blends the two by its share of the records. Fitted by benchmarks/authors_weights.py.
WEIGHTS = {
    "constant": (2.25, 2.76),
    "records": (-0.04, -1.42),
    "fragments": (-1.21, -0.17),
    "smallness": (0.75, 0.56),
    "topic": (1.77, 1.69),
    "topic x records": (0.44, 0.15),
    "typical of the name": (-0.69, -1.29),
    "close company": (0.39, 0.51),
    "hubness": (-1.40, -1.76),
    "words": (3.21, 3.68),
    "phrases": (1.30, 1.38),
    "full co-author names": (3.08, 3.01),
    "circles": (1.83, 2.88),
    "team size": (-0.46, -0.41),
    "both write alone": (0.67, 0.71),
    # The rest are not fitted. This one is a log Bayes factor already,
    "given name": (1.0, 1.0),
    # and this one makes a gap longer than a career outweigh all else.
    "decades apart": (-1.5, -1.5),
}
# Few records have few authors, so the odds alone would join a small name's unrelated papers. The
# probability is held below the bar unless the fragments have something in common.
IN_COMMON = ("topic", "words", "circles", "given name")
CEILING, CEILING_SLOPE = 0.2, 3


def cluster(collection: Collection, seed: int) -> Trees:
    if not collection.blocks:
        return
    report("Finding fragments and topics")
    evidence = Evidence(collection, seed)
    done = 0
    for (name, rows), distances in zip(
        collection.blocks.items(), _distances(evidence), strict=True
    ):
        fragments = evidence.fragments[done : done + len(rows)] - evidence.fragments[done]
        done += len(rows)
        if len(rows) == 1:  # most names of a bibliography, so worth a short cut
            yield name, Tree(fragments, np.array([np.inf]), fragments)
            continue
        signatures = collection.signatures[rows]
        between = np.where(conflicts(signatures), NEVER, distances[np.ix_(fragments, fragments)])
        least_probability = 0.25 + 0.5 / len(rows)
        yield name, cut_tree(between, "average", 1 - least_probability, signatures)


def _batches(names: np.ndarray) -> Iterator[slice]:
    """Runs of fragments that hold whole names, and about `BATCH_PAIRS` pairs each."""
    sizes = np.bincount(names)
    batch = (np.cumsum(sizes**2) // BATCH_PAIRS)[names]
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(names)])


def _distances(evidence: Evidence) -> Iterator[np.ndarray]:
    """For each name in turn, 1 − the probability that two of its fragments are one author's."""
    for fragments in _batches(evidence.names):
        pairs = BlockPairs(evidence.names[fragments])
        share = evidence.share(fragments)[pairs.i]
        odds, common = np.zeros((2, len(share)))
        for measure, values in evidence.measure(fragments, pairs):
            among_many, alone = WEIGHTS[measure]
            odds += (among_many + (alone - among_many) * share) * values
            if measure in IN_COMMON:
                common += values.clip(0)
        apart = 1 - np.minimum(expit(odds), CEILING + CEILING_SLOPE * common)
        done = 0
        for size in np.unique(evidence.names[fragments], return_counts=True)[1].tolist():
            lower, start = np.zeros((size, size)), done
            done += size * (size - 1) // 2
            lower[np.tri(size, k=-1, dtype=bool)] = apart[start:done]
            yield lower + lower.T
