"""Weights on matrices of counts, with a row for each document and a column for each token."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count

import numpy as np
from scipy import sparse

from hubless.names.kernels import Rows, squared_norms


def count_matrix(documents: Iterable[Iterable]) -> sparse.csr_array:
    """A row for each document, and a column for each distinct token, in order of first use."""
    vocabulary: dict[object, int] = defaultdict(count().__next__)
    columns, ends = array("i"), [0]
    for tokens in documents:
        columns.extend(map(vocabulary.__getitem__, tokens))
        ends.append(len(columns))
    shape = len(ends) - 1, max(len(vocabulary), 1)
    counts = sparse.csr_array((np.ones(len(columns)), np.array(columns), ends), shape)
    counts.sum_duplicates()
    return counts


def number_values(values: Iterable[Hashable]) -> np.ndarray:
    """Equal values get one number, from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int64)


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


def smooth_idf(counts: sparse.csr_array) -> np.ndarray:
    """log((N + 1) / (DF + ½)): an IDF that all but ignores a token found everywhere."""
    return np.log((counts.shape[0] + 1) / (frequencies(counts) + 0.5))


def log_tfidf(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Rows of unit length from weights · log(1 + count), since an author's words come in bursts."""
    return unit_rows(scale_columns(counts.log1p(), weights))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """M such that M @ X sums the rows of X that have each label."""
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
