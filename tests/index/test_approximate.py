import pickle
import sys

import numpy as np
import pytest
from toy_spaces import two_views

from hubless import InputError, Matcher
from hubless.index.index import Index

pytest.importorskip("faiss")
QUERIES, LABELS = two_views(4500, (16, 16), noise=0.5)
ASKED = QUERIES[3000:3300]


@pytest.fixture(autouse=True)
def small_indexes_are_approximate(monkeypatch):
    monkeypatch.setattr("hubless.index.approximate.MIN_LABELS", 1000)


def fitted(method, unit=1.0):
    return Matcher(method).fit(unit * QUERIES[:500], unit * LABELS[:500])


def recall(index, exact, asked=ASKED, k=10):
    pairs = zip(index.search(asked, k)[0], exact.search(asked, k)[0], strict=True)
    return np.mean([len({*found} & {*right}) / k for found, right in pairs])


@pytest.mark.parametrize(
    ("method", "unit"), [("ridge-yx", 1e12), ("procrustes+csls", 1), ("ridge-yx+nicdm", 1e-6)]
)
def test_the_recall_that_it_states_holds_for_other_queries(method, unit):
    matcher, sample = fitted(method, unit), unit * QUERIES[:600]
    index = Index(matcher, unit * LABELS, backend="faiss", sample_queries=sample)
    exact = Index(matcher, unit * LABELS)
    found = recall(index, exact, unit * ASKED)
    assert 0.95 < found < 1
    assert index.recall == pytest.approx(found, abs=0.015)
    assert f"recall@10 {index.recall:.3f} on sample queries" in repr(index)
    assert recall(index, exact, unit * ASKED, 50) > 0.95
    assert recall(index, exact, unit * ASKED[:2], 4500) == 1


def test_what_it_finds_has_its_exact_score():
    matcher = fitted("ridge-yx")
    index = Index(matcher, LABELS, backend="faiss")
    keys, scores = index.search(ASKED)
    gaps = matcher.transform(ASKED)[:, None] - matcher.transform_labels(LABELS)[keys]
    np.testing.assert_allclose(scores, -np.linalg.norm(gaps, axis=2), rtol=1e-5)
    assert (np.diff(scores) <= 0).all()
    assert "on labels" in repr(index)


def test_it_keeps_its_recall_through_changes_saving_and_pickling(tmp_path):
    matcher = fitted("procrustes+csls")
    index, exact = Index(matcher, LABELS[:900], backend="faiss"), Index(matcher, LABELS[:900])
    assert (index.recall, recall(index, exact)) == (1, 1)
    favourites = np.unique(Index(matcher, LABELS[:3000]).search(ASKED[:2], 300)[0])
    for change in (
        lambda one: one.add(LABELS[900:3000]),  # now enough to train
        lambda one: one.remove(favourites),
        lambda one: one.add(LABELS[3000:], range(3000, 4500)),
        lambda one: one.remove(one.keys[1200:]),  # so few that it trains again
    ):
        change(index), change(exact)
        assert 0.94 < recall(index, exact) < 1
        assert {*index.search(ASKED)[0].ravel()} <= {*exact.keys}
        index.save(tmp_path)
        for twin in (Index.load(tmp_path), pickle.loads(pickle.dumps(index))):
            np.testing.assert_array_equal(twin.search(ASKED), index.search(ASKED))
        index = Index.load(tmp_path)


def test_labels_that_are_all_alike_still_give_answers():
    index = Index(fitted("procrustes+csls"), np.ones((1200, 16)), backend="faiss")
    assert index.search(ASKED[:2])[0].shape == (2, 10)


def test_refusals_name_the_remedy(monkeypatch):
    with pytest.raises(InputError, match="cannot hold the correction mutual-proximity"):
        Index(fitted("ridge-yx+mutual-proximity"), LABELS, backend="faiss")
    monkeypatch.setitem(sys.modules, "faiss", None)
    for module in ("approximate", "inverted_file"):
        monkeypatch.delitem(sys.modules, f"hubless.index.{module}")
    with pytest.raises(InputError, match=r'pip install "\.\[faiss\]"'):
        Index(fitted("ridge-yx"), LABELS, backend="faiss")
