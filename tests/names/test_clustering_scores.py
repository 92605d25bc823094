from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from hubless.names.scores import pairwise_scores, scores_at_every_cut
from hubless.names.trees import link

RECORDS = st.lists(st.tuples(st.integers(-1, 3), st.integers(0, 3)), min_size=1, max_size=14)


def by_listing_pairs(authors, clusters):
    pairs = list(combinations(np.flatnonzero(authors >= 0), 2))
    true = {(i, j) for i, j in pairs if authors[i] == authors[j]}
    linked = {(i, j) for i, j in pairs if clusters[i] == clusters[j]}
    precision = len(true & linked) / len(linked) if linked else 1
    recall = len(true & linked) / len(true) if true else 1
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


@given(RECORDS)
def test_flat_scores(records):
    authors, clusters = np.array(records).T
    assert pairwise_scores(authors, clusters) == pytest.approx(by_listing_pairs(authors, clusters))


@given(RECORDS)
def test_every_cut_takes_tied_merges_together(records):
    authors, heights = np.array(records).T
    cuts = [-1, *np.unique(heights[1:])]
    expected = [by_listing_pairs(authors, np.cumsum(heights > cut)) for cut in cuts]
    np.testing.assert_allclose(np.transpose(scores_at_every_cut(authors, heights)), expected)


@pytest.mark.parametrize("linkage", ["single", "average"])
def test_a_flat_dendrogram_holds_scipys(linkage):
    distances = pdist(np.random.default_rng(0).normal(size=(20, 3)))
    order, heights = link(squareform(distances), linkage)
    expected = squareform(hierarchy.cophenet(hierarchy.linkage(distances, linkage)))
    for left, right in combinations(range(20), 2):
        assert heights[left + 1 : right + 1].max() == expected[order[left], order[right]]
