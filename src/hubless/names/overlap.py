"""What two groups of records share, and how much that says in this collection.

The weights are learned from pairs that need no labels. A record and the rest of its cluster are one
person, the more surely the rarer the name. A record and another cluster are two.
"""

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, log_expit

from hubless.names.collection import Collection
from hubless.names.kernels import squared_norms
from hubless.names.pairs import runs
from hubless.names.weighting import membership, scale_columns, smooth_idf, unit_rows

# Before anything is learned: the log likelihood ratio for all in common, and for nothing in common.
PRIOR = {
    "co-authors": (6, -1),
    "title": (4, -0.5),
    "venue": (1, -0.5),
    "affiliation": (3, -1),
    "keywords": (4, -0.5),
    "email": (10, 0),
}
PRIOR_SPREAD = 2.0
SAMPLE = 3000
BATCH_ENTRIES = 1 << 21


class Overlap:
    """`clusters` numbers each record's cluster from 0. A row of features describes one pair."""

    def __init__(self, collection: Collection, clusters: np.ndarray) -> None:
        self._clusters, members = clusters, membership(clusters)
        bags = {
            "co-authors": collection.coauthors(lambda person: [person.block]),
            "venue": collection.tokens("venue", lambda text: [text.lower()] if text else []),
            "email": collection.tokens("email", lambda text: [text.lower()] * ("@" in text)),
        }
        counts = (bags[kind] if kind in bags else collection.tokens(kind) for kind in PRIOR)
        self._rows: list[sparse.csr_array] = [
            unit_rows(scale_columns(X.sign(), smooth_idf(members @ X))) for X in counts
        ]
        self._sums = [members @ X for X in self._rows]
        self._own_paper = membership(collection.papers).T.tocsr()
        self._papers = members @ self._own_paper
        for sums in (*self._sums, self._papers):
            sums.sort_indices()
        self._norms = list(map(squared_norms, self._sums))
        self.coauthors, self.emails = self._sums[0], self._sums[-1]

    def of_clusters(self, small: np.ndarray, large: np.ndarray) -> np.ndarray:
        kinds = zip(self._sums, self._norms, strict=True)
        return _features([(_dots(X, small, X, large), n[small] * n[large]) for X, n in kinds])

    def of_records(self, rows: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """A record is left out of its own cluster."""
        is_member, found = self._clusters[rows] == clusters, []
        for X, sums, norms in zip(self._rows, self._sums, self._norms, strict=True):
            dots, own = _dots(X, rows, sums, clusters), np.diff(X.indptr)[rows] > 0
            rest = norms[clusters] - is_member * (2 * dots - own)
            found.append((dots - is_member * own, own * rest))
        return _features(found)

    def share_a_paper(self, small: np.ndarray, large: np.ndarray) -> np.ndarray:
        return _dots(self._papers, small, self._papers, large) > 0

    def share_an_email(self, small: np.ndarray, large: np.ndarray) -> np.ndarray:
        return _dots(self.emails, small, self.emails, large) > 0

    def examples(
        self, sureness: np.ndarray, seed: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Features, outcomes and weights. `sureness` is the trust in each record's cluster."""
        rng, clusters = np.random.default_rng(seed), self._clusters
        rows = rng.permutation(np.flatnonzero(np.bincount(clusters)[clusters] > 1))[:SAMPLE]
        others = clusters[rng.permutation(rows)]
        apart = _dots(self._own_paper, rows, self._papers, others) == 0
        rows, others = rows[apart], others[apart]
        features = self.of_records(np.tile(rows, 2), np.append(clusters[rows], others))
        weights = sureness[rows] / sureness[rows].max(initial=1e-300)
        return features, np.repeat([True, False], len(rows)), np.tile(weights, 2)


def learn_weights(
    features: np.ndarray, same: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Logistic regression, drawn towards `PRIOR`, which scikit-learn's cannot be."""
    everything, nothing = np.array(list(PRIOR.values()), float).T
    prior, signs = np.concatenate([everything - nothing, nothing, [0]]), 2.0 * same - 1

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        margins, pull = signs * (features @ w + offsets), (w - prior) / PRIOR_SPREAD**2
        gradient = pull - (weights * signs * expit(-margins)) @ features
        return (w - prior) @ pull / 2 - weights @ log_expit(margins), gradient

    return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B").x


def _features(kinds: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """From inner products and squared norms: the root of each cosine, and whether it exists."""
    dots, norms = np.array(kinds).round(9).transpose(1, 2, 0)
    cosines = dots.clip(0) / np.sqrt(norms.clip(1e-9))
    return np.column_stack([np.sqrt(cosines), norms > 0, np.ones(len(dots))])


def _dots(X: sparse.csr_array, xs: np.ndarray, Y: sparse.csr_array, ys: np.ndarray) -> np.ndarray:
    """⟨X[x], Y[y]⟩ for each pair, in time that grows with the rows of X and not those of Y."""
    found = np.zeros(len(xs))
    for batch in runs(np.diff(X.indptr)[xs] + 1, BATCH_ENTRIES) if len(xs) else ():
        if (part := X[xs[batch]].tocoo()).nnz:
            products = part.data * Y[ys[batch][part.row], part.col]
            found[batch] = np.bincount(part.row, products, part.shape[0])
    return found
