"""A query that is also a passage is left out of its own ranking."""

import numpy as np
import pytest

import hubless


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    first = rng.standard_normal((60, 16))
    return list(map(str, range(120))), np.vstack([first, first + rng.standard_normal((60, 16))])


def evaluate(queries, corpus, **options):
    matcher = hubless.fit(queries, corpus, method="identity", same_space=True)
    pairs = [(str(row), str(row + 60)) for row in range(60)]
    return hubless.evaluate(matcher, queries, corpus, pairs, **options)


def plain_map(queries, passages, leave_out):
    cosines = queries @ (passages / np.linalg.norm(passages, axis=1, keepdims=True)).T
    if leave_out:
        cosines[range(60), range(60)] = -np.inf
    return 100 * np.mean(1 / (cosines >= cosines[range(60), range(60, 120)][:, None]).sum(axis=1))


def test_each_query_is_left_out_of_its_own_ranking(corpus):
    keys, matrix = corpus
    with pytest.warns(hubless.HublessWarning, match="60 queries are also passages"):
        found = evaluate((keys[:60], matrix[:60]), corpus)
    assert (found["pairs"], found["map"]) == (
        60,
        pytest.approx(plain_map(matrix[:60], matrix, True)),
    )
    assert found["map"] > plain_map(matrix[:60], matrix, False) + 20


def test_keys_that_are_equal_by_chance_leave_nothing_out(corpus):
    keys, matrix = corpus
    queries = matrix[60:] + np.random.default_rng(1).standard_normal((60, 16))
    found = evaluate((keys[:60], queries), corpus)
    assert found["map"] == pytest.approx(plain_map(queries, matrix, False))
