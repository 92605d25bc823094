import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

from hubless.arrays import unit_length
from hubless.search.corrections.registry import CORRECTIONS, make_correction
from hubless.search.ranks import NO_ANSWERS, Answers

ONE_AT_A_TIME = [name for name, entry in CORRECTIONS.items() if not entry.needs_all_queries]


def rank(name, queries, labels, seen, k, answers=NO_ANSWERS, **options):
    correction = make_correction(name, options)
    if correction.on_unit_vectors:
        queries, labels, seen = map(unit_length, (queries, labels, seen))
    return correction.rank(queries, labels, correction.label_terms(seen, labels), k, answers)


@pytest.mark.parametrize("name", [None, *ONE_AT_A_TIME])
@settings(max_examples=8)
@given(st.integers(0, 2**32), st.sampled_from([4, 60, 2500]), st.sampled_from([6, 1200]))
def test_scores_and_ranks_follow_the_formula(name, seed, label_count, reference_count):
    rng = np.random.default_rng(seed)
    queries, labels, seen = (rng.normal(1, 1, (n, 5)) for n in (15, label_count, reference_count))
    answers = Answers(np.arange(15), rng.integers(label_count, size=15))
    found = rank(name, queries, labels, seen, 7, answers)

    expected = reference.corrected_scores(name, queries, labels, seen)
    tolerance = 1e-4 if name == "inverted-softmax" else 1e-9  # its sums are in float32
    np.testing.assert_allclose(found.scores, -reference.smallest(-expected, 7), atol=tolerance)
    chosen = np.take_along_axis(expected, found.labels, axis=1)
    np.testing.assert_allclose(found.scores, chosen, atol=tolerance)
    own = expected[answers.queries, answers.labels][:, None]
    assert (found.ranks > (expected > own + tolerance).sum(axis=1)).all()
    assert (found.ranks <= (expected >= own - tolerance).sum(axis=1)).all()


@pytest.mark.parametrize("name", ["nicdm", "local-scaling", "mutual-proximity"])
def test_distance_corrections_keep_their_digits_far_from_the_origin(name):
    rng = np.random.default_rng(1)
    queries, labels, seen = (rng.normal(3e4, 1, (n, 20)).astype(np.float32) for n in (30, 200, 90))
    expected = reference.corrected_scores(name, queries, labels, seen)
    found = rank(name, queries, labels, seen, 5)
    np.testing.assert_array_equal(found.labels, np.argsort(-expected, axis=1)[:, :5])


@pytest.mark.parametrize("name", CORRECTIONS)
def test_identical_vectors_give_finite_scores_and_the_worst_rank(name):
    same = np.ones((30, 4), np.float32)
    found = rank(name, same, same, same, 3, Answers(np.arange(30), np.arange(30)))
    assert np.isfinite(found.scores).all()
    assert (found.ranks == 30).all()


def test_sinkhorn_agrees_with_scaling_the_whole_matrix():
    rng = np.random.default_rng(0)
    queries, labels = rng.normal(size=(700, 6)) / 2, rng.normal(size=(40, 6))
    spread = 2 * ((queries - queries.mean(0)) @ (labels - labels.mean(0)).T).std()
    plan = np.exp(-(reference.distances(queries, labels) ** 2) / (0.5 * spread))
    for _ in range(20):
        plan /= plan.sum(axis=1, keepdims=True)
        plan /= plan.sum(axis=0)
    found = rank("sinkhorn", queries, labels, queries, 1, temperature=0.5, iterations=20)
    np.testing.assert_array_equal(found.labels[:, 0], plan.argmax(axis=1))
