"""Weights on matrices of counts, with a row for each document and a column for each token."""

import numpy as np
from scipy import sparse

from hubless.names.kernels import Rows, squared_norms


def frequencies(counts: sparse.csr_array) -> np.ndarray:
    """DF: the number of documents that hold each token."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def scale_columns(X: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((X.data * weights[X.indices], X.indices, X.indptr), shape=X.shape)


def unit_rows(X: Rows) -> Rows:
    """Rows of length 1, or 0 where they were 0."""
    lengths = np.sqrt(squared_norms(X))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1), format="csr") @ X


def tfidf(counts: sparse.csr_array) -> sparse.csr_array:
    """Rows of unit length, with weights log((1 + N) / (1 + DF)) + 1."""
    idf = np.log((1 + counts.shape[0]) / (1 + frequencies(counts))) + 1
    return unit_rows(scale_columns(counts, idf))


def rarity(counts: sparse.csr_array) -> np.ndarray:
    """log((N + 1) / (DF + ½)): an IDF that all but ignores a token found everywhere."""
    return np.log((counts.shape[0] + 1) / (frequencies(counts) + 0.5))


def damped(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Rows of unit length from weights · log(1 + count), since an author's words come in bursts."""
    return unit_rows(scale_columns(counts.log1p(), weights))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """M such that M @ X sums the rows of X that have each label."""
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
