from itertools import product

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from toy_spaces import two_views

from hubless import HublessWarning, InputError, Matcher
from hubless.linking import assignment
from hubless.linking.assignment import Links, candidate_links, heaviest_matching
from hubless.linking.confidence import marginals


def noisy_copies(count, noise, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.normal(size=(count, 32))
    return labels + noise * rng.normal(size=labels.shape) + 1, labels


@pytest.fixture(scope="module")
def matcher():
    return Matcher("identity").fit(None, None, *noisy_copies(60, 1))


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.sampled_from([0.03, 0.5]))
def test_the_sparse_matching_is_as_heavy_as_the_dense_one(seed, height, width, density):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(size=(height, width)) * (rng.uniform(size=(height, width)) < density)
    links = Links(*np.nonzero(weights), weights[weights > 0], weights.shape)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assignment, "BATCH_ROWS", 5)
        chosen = links.only(heaviest_matching(links))
    assert len(set(chosen.queries)) == len(set(chosen.labels)) == len(chosen.scores)
    assert chosen.scores.sum() == pytest.approx(weights[linear_sum_assignment(-weights)].sum())


def test_candidates_hold_each_querys_best_by_the_formula():
    x, y = (reference.unit(side) for side in noisy_copies(80, 2))
    squared = reference.distances(x, y) ** 2
    rooms = (reference.smallest(d, 10)[:, 1:].mean(axis=1) / 2 for d in (squared, squared.T))
    expected = np.add.outer(*rooms) - squared
    links = candidate_links(x, y)
    np.testing.assert_allclose(links.scores, expected[links.queries, links.labels], atol=1e-9)
    assert set(enumerate(expected.argmax(axis=1))) <= set(zip(*links[:2], strict=True))


def test_marginals_on_a_tree_equal_a_sum_over_all_matchings():
    links = Links(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 1]), np.zeros(5), (3, 3))
    log_odds = np.array([1.0, 2.0, -1.0, 0.5, 3.0])
    subsets = np.array(list(product([False, True], repeat=5)))
    valid = [all(len(set(side[s])) == s.sum() for side in links[:2]) for s in subsets]
    weights = np.exp(subsets @ log_odds) * valid
    np.testing.assert_allclose(marginals(links, log_odds), weights @ subsets / weights.sum())


def test_it_is_as_accurate_as_a_dense_assignment_and_ahead_of_the_nearest(matcher):
    x, y = noisy_copies(600, 1.2)
    centred = [side - side.mean(axis=0) for side in (x, y)]
    cosines = reference.unit(centred[0]) @ reference.unit(centred[1]).T
    rows, _ = matcher.assign(x, y, min_confidence=0)
    assert sorted(rows) == list(range(600))
    found, dense, nearest = (
        (answer == np.arange(600)).mean()
        for answer in (rows, linear_sum_assignment(-cosines)[1], cosines.argmax(axis=1))
    )
    assert found > max(dense - 0.02, nearest + 0.05)


def test_items_without_a_partner_get_none_and_confidence_is_about_right(matcher):
    x, y = noisy_copies(800, 0.8)
    rows, confidence = matcher.assign(x[:600], y[200:])
    right = rows == np.arange(600) - 200
    assert (rows[:200] == -1).mean() > 0.8
    assert right[200:].mean() > 0.9
    assert ((rows >= 0) == (confidence >= 0.5)).all()
    assert confidence[rows >= 0].mean() == pytest.approx(right[rows >= 0].mean(), abs=0.05)


def test_unrelated_sets_are_warned_of(matcher):
    with pytest.warns(HublessWarning, match="stand out"):
        matcher.assign(noisy_copies(500, 1)[0], noisy_copies(500, 1, seed=1)[1])


def test_two_copies_of_a_label_share_the_confidence(matcher):
    x, y = noisy_copies(100, 0.2)
    rows, confidence = matcher.assign(x, np.vstack([y, y[:1]]), 0.4)
    assert rows[0] in (0, 100)
    assert confidence[0] == pytest.approx(0.5, abs=0.01)
    assert confidence[1:].min() > 0.9


def test_two_spaces_are_assigned_through_their_mapping():
    x, y = two_views(500, (14, 10), noise=0.2)
    rows, _ = Matcher("ridge-yx").fit(x[:300], y[:300]).assign(x[300:], y[:299:-1])
    assert (rows == np.arange(200)[::-1]).mean() > 0.95


@settings(max_examples=30)
@given(st.integers(0, 14), st.integers(0, 14), st.sampled_from([1e-200, 1.0, 1e200]))
def test_any_sizes_pair_all_that_can_be_paired(matcher, height, width, scale):
    x, y = noisy_copies(14, 0.1)
    rows, confidence = matcher.assign(scale * (x[:height] - 1), scale * y[:width], 0)
    assert len(set(rows) - {-1}) == (rows >= 0).sum() == min(height, width)
    assert ((confidence >= 0) & (confidence <= 1)).all()
    both = min(height, width)
    assert rows[:both].tolist() == list(range(both))
    assert (confidence[:both] > 0.5).all()


def test_vectors_that_are_all_zeros_are_refused(matcher):
    x, y = noisy_copies(14, 0.1)
    with pytest.raises(InputError, match="all its vectors are zeros"):
        matcher.assign(0 * x, y, 0)


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan"), "high"])
def test_a_threshold_that_is_no_probability_is_refused(matcher, threshold):
    with pytest.raises(InputError, match="min_confidence must be from 0 to 1"):
        matcher.assign(*noisy_copies(5, 1), threshold)
