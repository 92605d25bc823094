import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless.lexical import tfidf

TEXTS = st.lists(st.text("abc ", max_size=12), min_size=2, max_size=30)


@given(TEXTS, st.integers(1, 4))
def test_the_sparse_search_finds_the_largest_products(texts, k):
    vectors = tfidf.tfidf(texts, tfidf.trigrams)
    x, y = vectors[:1], vectors[1:]
    for one, other in ((x, y), (y, x), (y, y)):
        dense = (one @ other.T).toarray()
        rows, columns = tfidf.top_products(one, other, k)
        products = tfidf.paired_products(one, other, rows, columns)
        assert products == pytest.approx(dense[rows, columns], abs=1e-6)
        for row, line in enumerate(dense):
            best = np.sort(line[line > 0])[-k:]
            assert np.sort(products[rows == row]) == pytest.approx(best, abs=1e-6)


def test_stored_zeros_find_nothing():
    vectors = tfidf.tfidf(["many of the same words"] * 3, tfidf.trigrams) * np.float32(0)
    assert not len(tfidf.top_products(vectors, vectors, 2)[0])


def test_rare_terms_find_a_row_that_common_ones_would_not_reach(monkeypatch):
    monkeypatch.setattr(tfidf, "POSTINGS", 20)
    vectors = tfidf.tfidf([f"limited company x{row}" for row in range(200)], str.split)
    rows, columns = tfidf.top_products(vectors, vectors, 1)
    assert rows.tolist() == columns.tolist() == list(range(200))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-3, 3)), min_size=1))
def test_ranks_within_groups_break_ties_by_position(rows):
    expected = [
        sum(g == group and (-s, at) < (-score, place) for at, (g, s) in enumerate(rows))
        for place, (group, score) in enumerate(rows)
    ]
    assert tfidf.ranks_within(*np.array(rows).T).tolist() == expected


def test_plain_text_has_no_case_accents_or_punctuation():
    assert tfidf.plain("Ｋ\u0058-TS108/W, Müller's") == "kxts108 w mullers"
    assert tfidf.plain("市") != tfidf.plain("是")  # both are shi
