"""One-to-one assignment over a few candidates per item, so that memory grows linearly."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

from hubless.search.engine import Cost, search
from hubless.search.kernels import LINEAR

CANDIDATES = 10
BATCH_ROWS = 2000  # the time of SciPy's solver grows with rows × columns


class Links(NamedTuple):
    """Candidate pairs, as rows of the two sides, with a score each; `shape` counts the sides."""

    queries: np.ndarray
    labels: np.ndarray
    scores: np.ndarray
    shape: tuple[int, int]

    def only(self, kept: np.ndarray) -> "Links":
        return Links(self.queries[kept], self.labels[kept], self.scores[kept], self.shape)


def candidate_links(queries: np.ndarray, labels: np.ndarray) -> Links:
    """Each query's best labels by CSLS, and each label's nearest queries, for unit vectors.

    The CSLS terms leave out the nearest neighbour, which is the item's partner if it has one.
    """
    backward = search(labels, queries, CANDIDATES)
    label_terms = _csls_term(backward.costs)
    cost = Cost(LINEAR, np.stack([np.ones(len(labels)), -label_terms]))
    forward = search(queries, labels, CANDIDATES, cost=cost, plain_k=CANDIDATES)
    rows = np.concatenate([np.indices(forward.labels.shape)[0].ravel(), backward.labels.ravel()])
    columns = np.concatenate([forward.labels.ravel(), np.indices(backward.labels.shape)[0].ravel()])
    costs = np.concatenate([forward.costs.ravel(), (backward.costs - label_terms[:, None]).ravel()])
    kept = np.unique(rows * len(labels) + columns, return_index=True)[1]
    scores = _csls_term(forward.nearest)[rows[kept]] - costs[kept]
    return Links(rows[kept], columns[kept], scores, (len(queries), len(labels)))


def _csls_term(squared_distances: np.ndarray) -> np.ndarray:
    others = squared_distances[:, 1:]
    return others.mean(axis=1) / 2 if others.size else np.ones(len(others))


def heaviest_matching(links: Links) -> np.ndarray:
    """The positions of the links in a maximum-weight matching. Scores must be positive."""
    count = links.shape[0]
    ends = links.queries, count + links.labels
    graph = scipy.sparse.coo_array((np.ones(len(links.scores)), ends), (sum(links.shape),) * 2)
    component = connected_components(graph, directed=False)[1][:count]
    batches = (np.cumsum(np.bincount(component)) // BATCH_ROWS)[component[links.queries]]
    chosen = [np.empty(0, np.int64)]
    for batch in np.unique(batches):
        part = np.flatnonzero(batches == batch)
        chosen.append(part[_solve(links.queries[part], links.labels[part], links.scores[part])])
    return np.concatenate(chosen)


def _solve(queries: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each row gets a dummy column with a score of zero, which stands for having no partner."""
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (queries, labels))
    height, width = rows.max() + 1, columns.max() + 1
    alone = np.arange(height)
    # The solver reads a zero as no link, so every weight is raised by 1.
    weights = np.concatenate([1 + scores, np.ones(height)])
    ends = np.concatenate([rows, alone]), np.concatenate([columns, width + alone])
    graph = scipy.sparse.csr_array((weights, tuple(end.astype(np.int32) for end in ends)))
    matched, partners = min_weight_full_bipartite_matching(graph, maximize=True)
    partner_of = np.empty(height, np.int64)
    partner_of[matched] = partners
    return np.flatnonzero(partner_of[rows] == columns)
