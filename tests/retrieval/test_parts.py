"""BM25, the split into passages, the top k and the evidence of a sample, against plain versions."""

import math
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hubless
from hubless.lexical.bm25 import K1, PAIR_WEIGHT, B, Bm25
from hubless.matching.sample import SampleEvidence
from hubless.retrieval.fusion import Fusion, best
from hubless.retrieval.passages import passage_ends, passages_of

TEXTS = st.lists(st.lists(st.sampled_from("abcde"), max_size=8).map(" ".join), min_size=1)


def terms(text):
    return [*text.split(), *pairwise(text.split())]


@given(TEXTS, TEXTS)
def test_bm25_follows_its_formula(documents, queries):
    counts = [Counter(terms(text)) for text in documents]
    mean = np.mean([one.total() for one in counts])

    def score(term, own):
        having = sum(term in one for one in counts)
        idf = math.log(1 + (len(counts) - having + 0.5) / (having + 0.5))
        weight = PAIR_WEIGHT if isinstance(term, tuple) else 1
        return weight * idf * own[term] / (own[term] + K1 * (1 - B + B * own.total() / mean))

    plain = [[sum(score(t, own) for t in terms(q) if t in own) for own in counts] for q in queries]
    words = Bm25.of(documents, "none")
    np.testing.assert_allclose(words.scores(words.ask(queries).terms), plain, rtol=1e-5)


@pytest.mark.parametrize(
    ("language", "document", "query"),
    [
        ("english", "def readFiles(path)", "reading a file"),
        ("de", "die Häuser", "HAUS"),
        ("none", "हिन्दी भाषा", "भाषा"),
        ("none", "cafe\u0301", "café"),
    ],
)
def test_forms_of_one_word_match(language, document, query):
    words = Bm25.of([document, "भ ष other"], language)
    assert (words.scores(words.ask([query]).terms) > 0).tolist() == [[True, False]]


@pytest.mark.parametrize(
    "query", ["Wie bleibt das Brot in der Küche frisch?", "パンを保存する方法", "?!"]
)
def test_words_that_the_documents_lack_get_next_to_no_weight(query):
    words = Bm25.of(["Keep bread in a cloth.", "パンは布に包んで保存します。"], "english")
    _, *counts = words.ask([query, "keep bread in a cloth"])
    foreign, own = Fusion(0.8, 1).weights(*counts)
    assert foreign < 0.02 and own == pytest.approx(0.8)


@given(st.text("ab .\n。", min_size=1, max_size=300).filter(str.strip), st.integers(2, 40))
def test_passages_fit_and_lose_nothing(text, most):
    def tokens_in(part):
        return len(re.findall(r"\S", part))

    passages = passages_of(text, passage_ends(text, tokens_in, most))
    assert all(0 < tokens_in(one) <= most for one in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_passages_end_with_sentences_and_are_about_even():
    text = " ".join(f"This is sentence {number}." for number in range(11))
    passages = passages_of(text, passage_ends(text, lambda part: len(part.split()), 40))
    assert [one.count(".") for one in passages] == [6, 5]


@given(st.integers(0, 99), st.integers(1, 12))
def test_the_best_are_those_of_a_stable_sort(seed, k):
    scores = np.random.default_rng(seed).integers(4, size=(5, 9)).astype(float)
    np.testing.assert_array_equal(best(scores, k), (-scores).argsort(kind="stable")[:, :k])


def searches(kind):
    """Some labels lean the way that all queries do, and may be asked for more."""
    rng = np.random.default_rng(0)
    own, leaning = rng.normal(size=(1500, 48)), rng.exponential(2, size=1500)
    odds = {"hubs": np.ones(1500), "popular": leaning**4, "one topic": own[:, 1] > 1}[kind]
    right = rng.choice(1500, 900, p=odds / odds.sum())
    queries = own[right] + 1.3 * rng.normal(size=(900, 48))
    queries[:, 0], own[:, 0] = 8, leaning
    return queries, own, right


@pytest.mark.parametrize(
    ("kind", "method", "verdict"),
    [
        ("hubs", "self-adapter+csls", "severe"),
        ("popular", "identity", "popular"),
        ("one topic", "identity", "severe"),
    ],
)
def test_only_hubs_are_corrected(kind, method, verdict):
    queries, labels, right = searches(kind)
    matcher = hubless.fit(queries[:600], labels, same_space=True)
    found = hubless.diagnose(labels, queries[:600], cosine=True)
    assert (matcher.method_, found["verdict"], found["correct"]) == (
        method,
        verdict,
        kind == "hubs",
    )
    lead = hubless.evaluate(matcher, queries[600:], labels, list(enumerate(right[600:])))["lead"]
    assert lead["low"] > 0 if kind == "hubs" else lead["ndcg10"] == 0


def test_the_gap_is_that_of_a_plain_count():
    x, y = (
        side[:200] / np.linalg.norm(side[:200], axis=1)[:, None] for side in searches("hubs")[:2]
    )
    cosines = x @ y.T
    top = (-cosines).argsort()[:, :5]
    margins = np.subtract(*np.take_along_axis(cosines, top[:, :2], axis=1).T)
    gaps = []
    for query in np.flatnonzero(margins >= np.median(margins)):
        hub = np.sort(np.delete(cosines, query, axis=0)[:, top[query]], axis=0)[-10:].mean(axis=0)
        gaps.append(hub[1:].mean() - hub[0])
    expected = np.mean(gaps) / np.sort(cosines, axis=0)[-10:].mean(axis=0).std()
    assert SampleEvidence.of(np.tile(x, (3, 1)), y).gap == pytest.approx(expected, rel=1e-3)


def test_the_labels_alone_give_the_cosine_as_the_score():
    queries, labels, _ = searches("hubs")
    with pytest.warns(hubless.HublessWarning, match="plain cosine"):
        matcher = hubless.fit(labels, same_space=True)
    cosines = (
        queries[:20]
        @ labels.T
        / np.outer(*(np.linalg.norm(s, axis=1) for s in (queries[:20], labels)))
    )
    for count in (1, 20):  # one query takes another path
        scores = matcher.top_k(queries[:count], labels, 3)[1]
        np.testing.assert_allclose(scores, -np.sort(-cosines)[:count, :3], atol=1e-5)
