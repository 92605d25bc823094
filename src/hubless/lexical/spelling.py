"""The similarity of two keys' spelling, as the inner product of dense vectors.

A key is the TF-IDF vector g of its character n-grams, and h is g hashed into a few hundred columns.
A label is h. A query is a (h + gC) + b gR, where ridge regression over the pairs gives

    C  the sound changes: what turns a word into its cognate, as -ité into -ity
    R  the grams of the translation, alike or not, as haus- gives house and -ment gives -ly
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from hubless.arrays import evenly_spaced
from hubless.mappings.transforms import Columns, Folded, Grams, Linear, Mapping, Scale, Sum, Unit

WIDTH = 512
UNKNOWN_COLUMNS = 4096  # for the grams that neither vocabulary had
LEARNED_GRAMS = 4096  # the most frequent
MAX_PAIRS = 30_000
COGNATE = 0.25  # the cosine from which a pair counts as spelt alike
CHANGE_PENALTY = 1.0
TRANSLATION_PENALTY = 3.0
FOLDING = Folded(WIDTH).then(Unit())


class Weights(NamedTuple):
    """The weights a and b. The cosine of the embeddings has a weight of 1."""

    alike: float = 0.0
    learned: float = 0.0


def tf_idf(*codes: np.ndarray) -> Grams:
    """Fit TF-IDF weights to these keys. Random signs make colliding n-grams cancel on average."""
    every = np.vstack(codes)
    known, counts = np.unique(every[every > 0], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    rarity = 1 + np.log((1 + len(every)) / (1 + counts[order].clip(max=len(every))))
    weights = np.r_[rarity, np.full(UNKNOWN_COLUMNS, 1 + np.log(1 + len(every)))]
    signs = np.random.default_rng(0).choice([-1, 1], len(weights))
    return Grams(known[order], (signs * weights).astype(np.float32))


class Spelling(NamedTuple):
    grams: Grams
    changes: np.ndarray
    translations: np.ndarray

    @classmethod
    def learn(cls, grams: Grams, sources: np.ndarray, targets: np.ndarray) -> "Spelling":
        """Fit C and R to the n-gram codes of each pair's two keys."""
        sample = evenly_spaced(len(sources), MAX_PAIRS)
        sources, targets = sources[sample], targets[sample]
        whole, outputs = grams(sources), FOLDING(grams(targets))
        inputs, own = whole[:, : min(LEARNED_GRAMS, len(grams.codes))], FOLDING(whole)
        alike = np.einsum("ij,ij->i", own, outputs) > COGNATE
        return cls(
            grams,
            _ridge(inputs[alike], (outputs - own)[alike], CHANGE_PENALTY),
            _ridge(inputs, outputs - outputs.mean(axis=0), TRANSLATION_PENALTY),
        )

    def mapping(self, weights: Weights) -> Mapping:
        """Map n-gram codes to vectors. All labels have one length, so distance ranks as x · y."""
        length = sum(weights) ** 0.5
        table = (weights.alike * self.changes + weights.learned * self.translations) / length
        alike = FOLDING.then(Scale(weights.alike / length))
        queries = Sum([alike, Columns(0, len(table)).then(Linear(table))])
        return Mapping(self.grams.then(queries), self.grams.then(FOLDING, Scale(length)))


def _ridge(inputs: Any, outputs: np.ndarray, penalty: float) -> np.ndarray:
    """Ridge regression on sparse inputs, without the n-grams that occur in only one pair."""
    used = np.flatnonzero(np.bincount(inputs.indices, minlength=inputs.shape[1]) > 1)
    table = np.zeros((inputs.shape[1], outputs.shape[1]), np.float32)
    if len(used):
        inputs = inputs[:, used]
        scatter = (inputs.T @ inputs).toarray()
        scatter[np.diag_indices(len(used))] += penalty
        factor = scipy.linalg.cho_factor(scatter, overwrite_a=True, check_finite=False)
        table[used] = scipy.linalg.cho_solve(factor, inputs.T @ outputs, check_finite=False)
    return table
