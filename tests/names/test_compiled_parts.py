"""The compiled parts of the default method, each against its formula written plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from hubless.names.fragments import CONCENTRATIONS, OWN_SHARE, WEIGHTS, merge_records
from hubless.names.pairs import BlockPairs
from hubless.names.trees import link, link_sets


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_products_within_blocks(blocks):
    blocks = np.sort(blocks)
    X = np.random.default_rng(0).normal(size=(len(blocks), 5)).clip(0)
    pairs, same = BlockPairs(blocks), blocks[:, None] == blocks
    wanted = np.tril(same, -1)
    np.testing.assert_array_equal([pairs.i, pairs.j], np.nonzero(wanted))
    for container in (np.asarray, sparse.csr_array):
        np.testing.assert_allclose(pairs.products(container(X)), (X @ X.T)[wanted])
    sums = (X @ X.T * (wanted | wanted.T)) @ X[:, 0]
    np.testing.assert_allclose(pairs.row_sums(pairs.products(X), X[:, 0]), sums)


@pytest.mark.parametrize("seed", range(5))
def test_linking_sets_is_average_linkage_of_their_members(seed):
    rng = np.random.default_rng(seed)
    counts = np.array([1, 9, 2, 14])
    sizes = rng.integers(1, 4, counts.sum())
    pairs = BlockPairs(np.repeat(np.arange(4), counts))
    apart = rng.uniform(0.1, 1, len(pairs.i))
    order, heights, linked = link_sets(apart.copy(), counts, sizes)
    assert linked.sum() == sizes[pairs.i] @ sizes[pairs.j]

    square = np.full((len(sizes), len(sizes)), 9.0) * (1 - np.eye(len(sizes)))
    square[pairs.i, pairs.j] = square[pairs.j, pairs.i] = apart
    members = np.repeat(np.arange(len(sizes)), sizes)
    plain_order, plain_heights = link(square[np.ix_(members, members)], "average")
    for cut in np.linspace(0.1, 1, 10):
        ours = np.cumsum(heights > cut)[np.argsort(order)][members]
        plain = np.cumsum(plain_heights > cut)[np.argsort(plain_order)]
        np.testing.assert_array_equal(ours[:, None] == ours, plain[:, None] == plain)


def log_evidence(fields, name, records):
    """Of `records` being one author's: a Dirichlet-multinomial a field, and the prior."""
    total = gammaln(records.sum())
    for X, beta, weight in zip(fields, CONCENTRATIONS, WEIGHTS, strict=True):
        base = X[~name].sum(axis=0) + OWN_SHARE * X[name].sum(axis=0) + 0.5
        prior, counts = beta * base / base.sum(), X[records].sum(axis=0)
        words = (gammaln(prior + counts) - gammaln(prior)).sum()
        total += weight * (words - gammaln(beta + counts.sum()) + gammaln(beta))
    return total


def plain_round(fields, names, labels, threshold):
    sets = [labels == label for label in range(labels.max() + 1)]
    tokens = np.hstack(fields)
    links = np.zeros((len(sets), len(sets)))
    for a, mine in enumerate(sets):
        name = names == names[mine][0]
        odds = {
            b: log_evidence(fields, name, mine | theirs)
            - log_evidence(fields, name, mine)
            - log_evidence(fields, name, theirs)
            for b, theirs in enumerate(sets)
            if name[theirs].all()
            and (theirs.sum(), -b) > (mine.sum(), -a)
            and tokens[mine].sum(axis=0) @ tokens[theirs].sum(axis=0)
        }
        if odds and max(odds.values()) > threshold:
            links[a, max(odds, key=odds.get)] = 1
    return connected_components(links, directed=False)[1][labels]


@pytest.mark.parametrize("seed", range(3))
def test_bayesian_merging(seed):
    rng = np.random.default_rng(seed)
    fields = [(rng.random((40, width)) < 0.08) * 1.0 for width in (30, 80, 20)]
    names, thresholds = np.repeat([0, 1, 2], [20, 19, 1]), (1, 1, 1.5)
    papers = labels = np.arange(40)
    counts, signatures = list(map(sparse.csr_array, fields)), np.zeros((40, 2), np.int32)
    rounds = merge_records(counts, names, signatures, thresholds, papers, labels)
    for threshold, found in zip(thresholds, rounds, strict=True):
        labels = plain_round(fields, names, labels, threshold)
        np.testing.assert_array_equal(found, labels)
    assert 3 < labels.max() < 35
