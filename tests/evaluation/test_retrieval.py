import numpy as np
import pytest
import reference
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from hubless.classification.ranking import seen_and_unseen
from hubless.evaluation.diagnosis import diagnose
from hubless.evaluation.measures import hubness, measure_distinct
from hubless.formats.folds import FoldScores, PairRows
from hubless.matching.selection.comparison import Difference, paired_interval
from hubless.search.engine import search
from hubless.search.ranks import Answers, RankingTask, accuracy, search_accuracy


@given(st.integers(0, 2**32), st.integers(1, 60))
def test_accuracy_equals_that_of_a_full_sort(seed, count):
    rng = np.random.default_rng(seed)
    queries, labels = rng.normal(size=(12, 3)), rng.normal(size=(40, 3))
    sources, targets = rng.integers(12, size=count), rng.integers(40, size=count)
    trial = RankingTask.of(sources, targets, np.arange(40))
    found = accuracy(
        trial.answers, search(queries[trial.queries], labels, 0, answers=trial.answers).ranks
    )

    scores = -reference.distances(queries[trial.queries], labels)
    right = [set(targets[sources == query]) for query in trial.queries]
    assert found["map"] == pytest.approx(reference.mean_average_precision(scores, right))
    for k in (1, 10):
        hits = [bool(r & set(np.argsort(-row)[:k])) for row, r in zip(scores, right, strict=True)]
        assert found[f"acc{k}"] == pytest.approx(100 * np.mean(hits))


def test_a_collapsed_mapping_scores_at_the_bottom():
    answers = Answers(np.arange(20), np.arange(20))
    ranks = search(np.ones((20, 2)), np.zeros((20, 2)), 0, answers=answers).ranks
    assert accuracy(answers, ranks) == pytest.approx(
        {"map": 5, "acc1": 0, "acc10": 0, "macro_acc1": 0}
    )


def test_right_answers_that_tie_with_each_other_lose_nothing():
    answers = Answers(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    found = accuracy(answers, np.array([2, 2, 3, 3]))
    assert found["map"] == pytest.approx(100 * (1 + (1 / 2 + 2 / 3) / 2) / 2)
    assert found["acc1"] == 50


def test_classes_count_equally_whatever_their_size():
    answers = Answers(np.arange(7), np.array([0, 0, 0, 0, 1, 2, 2]))
    ranks = np.array([1, 1, 1, 1, 2, 1, 3])
    assert accuracy(answers, ranks)["macro_acc1"] == pytest.approx(50)
    assert seen_and_unseen(answers.labels, ranks == 1, np.arange(3) == 0) == pytest.approx(
        {"seen": 100, "unseen": 25, "h": 40}
    )


def test_skewness_counts_the_labels_never_retrieved():
    top = np.array([[7, 3], [7, 9], [7, 3], [9, 7]])
    assert hubness(top, 5) == pytest.approx(
        {"n1": scipy.stats.skew([3, 1, 0, 0, 0]), "n10": scipy.stats.skew([4, 2, 2, 0, 0])}
    )
    assert hubness(np.array([[0], [1]]), 2) == {"n1": 0, "n10": 0}


def test_errors_and_intervals_respect_groups():
    differences = np.random.default_rng(0).normal(1, 2, 400)
    error = scipy.stats.sem(differences)
    repeated, groups = np.tile(differences, 3), np.tile(np.arange(400), 3)
    assert Difference.of(repeated, 0, groups).error == pytest.approx(error)
    expected = differences.mean() + np.array([-1.96, 1.96]) * error
    np.testing.assert_allclose(paired_interval(repeated, groups, 0), expected, atol=0.2 * error)


def test_diagnosis_tells_a_plane_from_many_dimensions(monkeypatch):
    monkeypatch.setattr("hubless.evaluation.diagnosis.HUBS_LISTED", 800)
    rng = np.random.default_rng(0)
    flat, deep = rng.normal(size=(800, 2)), rng.normal(size=(800, 150))
    assert diagnose(flat)["verdict"] == "slight"
    found = diagnose(deep)
    assert found["verdict"] == "severe"
    others = np.argsort(reference.distances(deep[:, :], deep), axis=1)[:, 1:11]
    counts = {int(hub["key"]): hub["count"] for hub in found["hubs"]}
    assert counts == dict(enumerate(np.bincount(others.ravel(), minlength=800)))


@given(st.integers(0, 2**32), st.integers(1, 150))
def test_search_accuracy_equals_that_of_a_full_sort(seed, count):
    rng = np.random.default_rng(seed)
    queries, labels = rng.normal(size=(6, 3)), rng.normal(size=(40, 3))
    sources, targets = rng.integers(6, size=count), rng.integers(40, size=count)
    trial = RankingTask.of(sources, targets, np.arange(40))
    ranks = search(queries[trial.queries], labels, 0, answers=trial.answers).ranks
    found = search_accuracy(trial.answers, ranks)

    scores = -reference.distances(queries[trial.queries], labels)
    right = np.array([np.isin(np.arange(40), targets[sources == one]) for one in trial.queries])
    top = np.take_along_axis(right, np.argsort(-scores)[:, :10], axis=1)
    assert found["ndcg10"] == pytest.approx(100 * ndcg_score(right, scores, k=10))
    assert found["recall10"] == pytest.approx(100 * np.mean(top.sum(axis=1) / right.sum(axis=1)))
    assert found["mrr10"] == pytest.approx(
        100 * np.mean(top.any(axis=1) / (top.argmax(axis=1) + 1))
    )


def test_a_query_that_may_be_answered_by_itself_is_left_out_of_the_distinct_figures():
    right = PairRows(np.array([0, 0, 1, 2]), np.array([0, 1, 2, 3]))
    scores = FoldScores(np.arange(3), np.zeros((3, 1), int), right, np.array([1, 2, 1, 4]), 4)
    found = measure_distinct(scores, ["taxi", "hund", "katze"], ["taxi", "cab", "dog", "cat"])
    assert found == {"map_distinct": 62.5, "acc1_distinct": 50}
    assert measure_distinct(scores, "acd", "abcd") == {}
