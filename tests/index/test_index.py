import copy
import gc
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from indexes import KEYS, LABELS, QUERIES, assert_same_answers, fitted
from threadpoolctl import threadpool_info, threadpool_limits

from hubless import InputError, Matcher
from hubless.index import labels as mapped_labels
from hubless.index import recent
from hubless.index.index import Index
from hubless.search.corrections.registry import CORRECTIONS

ONE_AT_A_TIME = [name for name, entry in CORRECTIONS.items() if not entry.needs_all_queries]
METHODS = ["ridge-yx", "kernel-ridge+csls", *(f"ridge-yx+{name}" for name in CORRECTIONS)]


@pytest.mark.parametrize("correction", [None, *ONE_AT_A_TIME])
def test_answers_follow_the_formula_alone_or_in_a_batch(correction):
    matcher = fitted(f"ridge-yx+{correction}" if correction else "ridge-yx")
    index, mapped = Index(matcher, LABELS, KEYS), matcher.transform(QUERIES)
    expected = reference.corrected_scores(
        correction, mapped[300:], matcher.transform_labels(LABELS), mapped
    )
    keys, scores = index.search(QUERIES[300:])
    np.testing.assert_array_equal(keys, KEYS[np.argsort(-expected, axis=1)[:, :10]])
    np.testing.assert_allclose(scores, -reference.smallest(-expected, 10), atol=1e-4)
    for row in range(0, 100, 9):
        alone = index.search(QUERIES[300 + row][None])
        np.testing.assert_array_equal(alone[0][0], keys[row])
        rounding = 1e-12 if correction == "mutual-proximity" else 0
        np.testing.assert_allclose(alone[1][0], scores[row], rtol=rounding)


@pytest.mark.parametrize("method", METHODS)
def test_adding_and_removing_give_exactly_a_rebuild(method):
    index = Index(fitted(method), LABELS[:100], KEYS[:100])
    index.add(LABELS[100:101], KEYS[100])
    index.add(LABELS[101:], KEYS[101:])
    index.remove(KEYS[50:150])
    index.add(LABELS[60:63], list(KEYS[60:63]))
    rows = np.r_[:50, 150:400, 60:63]
    assert index.keys.tolist() == KEYS[rows].tolist()
    assert_same_answers(index, Index(fitted(method), LABELS[rows], KEYS[rows]))


@pytest.mark.parametrize("method", METHODS)
def test_a_few_removed_labels_are_neither_found_nor_kept_nor_saved(method, tmp_path):
    index = Index(fitted(method), LABELS, KEYS)
    best = np.flatnonzero(np.isin(KEYS, index.search(QUERIES[:20], 1)[0]))
    for row in best[::-1]:
        index.remove(KEYS[row])
    with pytest.raises(InputError, match="does not have"):
        index.remove(KEYS[best[0]])
    index.add(LABELS[best[:1]], KEYS[best[0]])
    assert len(index._backend.gone) == len(best)  # so that this is the path under test
    rows = np.r_[np.delete(np.arange(len(KEYS)), best), best[0]]
    rebuilt = Index(fitted(method), LABELS[rows], KEYS[rows])
    index.save(tmp_path / "saved")
    for one in (index, Index.load(tmp_path / "saved")):
        assert (len(one), one.keys.tolist()) == (len(rows), KEYS[rows].tolist())
        assert_same_answers(one, rebuilt)
        np.testing.assert_equal(one.search(QUERIES[:3]), rebuilt.search(QUERIES[:3]))
        np.testing.assert_equal(one.vectors_of(KEYS[::3]), rebuilt.vectors_of(KEYS[::3]))


@settings(max_examples=25)
@given(st.lists(st.sets(st.integers(0, 29), max_size=30), max_size=6))
def test_any_history_gives_the_index_of_what_is_left(changes):
    matcher, labels = fitted("ridge-yx+nicdm"), LABELS[np.arange(30) % 20]
    index, held = Index(matcher, labels[:0]), []
    for change in changes:
        leaving, coming = sorted(change & {*held}), sorted(change - {*held})
        index.remove(leaving)
        index.add(labels[coming], coming)
        held = [row for row in held if row not in change] + coming
    assert_same_answers(index, Index(matcher, labels[held], held))


def test_keys_default_to_row_numbers_and_go_on_from_the_highest():
    matcher = fitted("ridge-yx+csls")
    index = Index(matcher, LABELS[:390])
    index.add(LABELS[390:])
    found = index.search(QUERIES, 1000)
    assert (found[0].dtype, found[0].shape) == (np.int64, (400, 400))
    np.testing.assert_array_equal(found, recent.top_k(matcher.model_, QUERIES, LABELS, 1000))
    assert index.search(QUERIES[:0])[0].shape == (0, 10)
    index.remove(range(400))
    assert index.search(QUERIES[:2])[0].shape == (2, 0)


def test_bad_input_is_refused_and_changes_nothing():
    matcher = fitted("ridge-yx+csls")
    index = Index(matcher, LABELS[:50], KEYS[:50])
    broken = np.where(np.arange(3)[:, None] == 2, np.nan, LABELS[:3])
    for call, message in [
        (lambda: Index(Matcher(), LABELS), "Call its `fit` first"),
        (lambda: Index(matcher, QUERIES), "labels has 14 dimensions, but 11"),
        (lambda: Index(matcher, LABELS, KEYS[1:]), "399 keys for 400 vectors"),
        (lambda: Index(matcher, LABELS[:2], ["a", "a"]), "some repeat: 'a'"),
        (lambda: Index(matcher, LABELS[:2], ["a", 1]), "not int and str"),
        (lambda: Index(matcher, LABELS[:2], [0.5, 1.5]), "not float"),
        (lambda: Index(matcher, LABELS[:1], [2**70]), "too large"),
        (lambda: Index(matcher, LABELS, backend="fais"), "Did you mean 'faiss'"),
        (lambda: Index(matcher, LABELS, backend="mysql://u:secret@h"), r"^(?!.*secret)unknown"),
        (lambda: index.add(LABELS[:2], ["new", "t7"]), "already has 't7'"),
        (lambda: index.add(LABELS[:1], [77]), "are text, unlike 77"),
        (lambda: index.add(LABELS[:1]), "needs a key for each row"),
        (lambda: index.add(broken, ["a", "b", "c"]), "row 2 of vectors"),
        (lambda: index.remove(["t1", "absent"]), "does not have 'absent'"),
        (lambda: index.search(LABELS), "queries has 11 dimensions"),
        (lambda: index.search(QUERIES[0]), "one vector a row"),
        (lambda: index.search(QUERIES, 0), "k must be"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert_same_answers(index, Index(matcher, LABELS[:50], KEYS[:50]))


def test_it_owns_its_labels_its_keys_and_its_fit():
    matcher, labels, keys = copy.deepcopy(fitted("ridge-yx")), LABELS.copy(), np.arange(400)
    index = Index(matcher, labels, keys)
    labels[:], keys[:], index.keys[:] = 0, 0, 0
    matcher.fit(-QUERIES, LABELS)
    assert_same_answers(index, Index(fitted("ridge-yx"), LABELS))


@pytest.mark.parametrize("twin_of", [copy.copy, lambda index: pickle.loads(pickle.dumps(index))])
def test_a_copy_goes_its_own_way(twin_of):
    matcher = fitted("ridge-yx+csls")
    index = Index(matcher, LABELS[:99])
    index.add(LABELS[99:100])
    twin = twin_of(index)
    index.add(LABELS[100:110])
    twin.add(LABELS[340:350])
    assert_same_answers(index, Index(matcher, LABELS[:110]))
    assert_same_answers(twin, Index(matcher, LABELS[np.r_[:100, 340:350]]))


def test_threads_see_each_change_whole_and_leave_the_blas_alone():
    matcher, steps = fitted("ridge-yx+csls"), range(100, 400, 20)
    queries = [QUERIES[390:391], QUERIES[380:]]
    states = [Index(matcher, LABELS[:count]) for count in [*steps, 400]]
    allowed = {state.search(asked)[1].tobytes() for state in states for asked in queries}
    index, done = Index(matcher, LABELS[:100]), threading.Event()

    def search(asked):
        seen = {index.search(asked)[1].tobytes()}
        while not done.is_set():
            seen.add(index.search(asked)[1].tobytes())
        return seen

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    with threadpool_limits(2), ThreadPoolExecutor(4) as pool:
        before, readers = threadpool_info(), [pool.submit(search, asked) for asked in 2 * queries]
        try:
            for start in steps:
                index.add(LABELS[start : start + 20])
        finally:
            done.set()
            sys.setswitchinterval(interval)
        assert set().union(*(reader.result() for reader in readers)) <= allowed
        assert threadpool_info() == before
    assert_same_answers(index, states[-1])


def test_writers_in_many_threads_lose_nothing():
    index = Index(fitted("ridge-yx"), LABELS[:0])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: index.add(LABELS[row : row + 1]), range(200)))
    assert index.keys.tolist() == list(range(200))


@pytest.mark.parametrize("max_held_out", [0, 2**27])
def test_top_k_prepares_labels_once_and_is_never_stale(max_held_out, monkeypatch):
    model, labels, calls = copy.copy(fitted("ridge-yx+csls").model_), LABELS.copy(), []
    prepare = recent._prepare
    monkeypatch.setattr(mapped_labels, "MAX_VALUES_HELD", max_held_out)
    monkeypatch.setattr(recent, "_prepare", lambda *given: calls.append(1) or prepare(*given))
    recent.top_k(model, QUERIES[:3], labels, 5)
    recent.top_k(model, QUERIES[3:30], labels.copy(), 5)
    assert len(calls) == 1
    labels[150] = -labels[150]
    rows, scores = recent.top_k(model, QUERIES, labels, 5)
    expected = Index(model, labels).search(QUERIES, 5)
    np.testing.assert_array_equal(rows, expected[0])
    np.testing.assert_allclose(scores, expected[1], atol=1e-5)
    labels[7, 3] = np.nan
    with pytest.raises(InputError, match="row 7 of labels"):
        recent.top_k(model, QUERIES, labels, 5)


def test_what_top_k_keeps_goes_with_the_model():
    model = copy.copy(fitted("ridge-yx").model_)
    recent.top_k(model, QUERIES, LABELS, 5)
    gc.collect()
    kept = len(recent._kept)
    del model
    assert len(recent._kept) == kept - 1
