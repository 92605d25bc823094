import gc
import weakref

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

import hubless
from hubless.search.blocks import MappedRows
from hubless.search.engine import search
from hubless.search.ranks import Answers


@st.composite
def problems(draw):
    """Queries and labels with repeats, grid ties, odd scales and offsets far from the origin."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    width = draw(st.sampled_from([1, 3, 17, 70]))
    queries = rng.normal(size=(draw(st.sampled_from([0, 1, 9, 40])), width))
    labels = rng.normal(size=(draw(st.sampled_from([1, 5, 90, 300])), width))
    if draw(st.booleans()):
        queries, labels = queries.round(), labels.round()
    if draw(st.booleans()):
        labels = labels[rng.integers(len(labels), size=len(labels))]
    queries *= draw(st.sampled_from([1, 2.0**-10]))
    offset = draw(st.sampled_from([0, 2**10, 2**20]))
    scale = draw(st.sampled_from([1, 2.0**-80, 2.0**70]))
    dtype = draw(st.sampled_from([np.float32, np.float64]))
    return ((queries + offset) * scale).astype(dtype), ((labels + offset) * scale).astype(dtype)


@given(
    problems(),
    st.sampled_from([1, 3, 10, 30, 500]),
    st.tuples(st.sampled_from([1, 7, 64]), st.sampled_from([3, 64, 130, 1024])),
    st.integers(1, 3),
    st.booleans(),
)
def test_top_k_and_ranks_equal_the_float64_reference(problem, k, tile, threads, in_int8):
    queries, labels = problem
    asked = np.repeat(np.arange(len(queries)), 2)
    right = np.random.default_rng(0).integers(len(labels), size=len(asked))
    how = {"tile": tile, "threads": threads, "in_int8": in_int8}
    found = search(queries, labels, k, answers=Answers(asked, right), **how)

    expected = reference.distances(queries, labels)
    np.testing.assert_allclose(np.sqrt(found.costs), reference.smallest(expected, k), rtol=1e-12)
    chosen = np.take_along_axis(expected, found.labels, axis=1)
    np.testing.assert_allclose(chosen, reference.smallest(expected, k), rtol=1e-12)
    own = expected[asked, right][:, None]
    assert (found.ranks >= (expected[asked] < own * (1 - 1e-13)).sum(axis=1) + 1).all()
    assert (found.ranks <= (expected[asked] <= own * (1 + 1e-13)).sum(axis=1)).all()

    whole = search(queries, labels, k, answers=Answers(asked, right), threads=1)
    for part, same in zip(found, whole, strict=True):
        np.testing.assert_array_equal(part, same)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_repeated_labels_come_by_index_and_count_against_the_answer(threads):
    rng = np.random.default_rng(0)
    distinct = rng.normal(size=(150, 37)).astype(np.float32)
    queries = rng.normal(size=(1400, 37)).astype(np.float32)
    answers = Answers(np.arange(1400), rng.integers(450, size=1400))
    tripled = np.tile(distinct, (3, 1))
    found = search(queries, tripled, 3, answers=answers, tile=(32, 100), threads=threads)

    expected = reference.distances(queries, distinct)
    np.testing.assert_array_equal(found.labels, expected.argmin(1)[:, None] + [0, 150, 300])
    own = expected[answers.queries, answers.labels % 150][:, None]
    np.testing.assert_array_equal(found.ranks, 3 * (expected <= own).sum(axis=1))


def test_labels_are_mapped_one_block_at_a_time():
    rng = np.random.default_rng(0)
    queries, labels, sizes = rng.normal(size=(20, 4)), rng.normal(size=(500, 4)), []

    def double(block):
        sizes.append(len(block))
        return 2 * block

    found = search(queries, MappedRows(labels, double), 5, tile=(8, 64))
    np.testing.assert_array_equal(found.labels, hubless.nearest(queries, 2 * labels, 5)[0])
    assert max(sizes) == 64
    assert sum(sizes) == 500


def test_any_memory_layout_and_number_type(tmp_path):
    rng = np.random.default_rng(0)
    queries, labels = rng.integers(99, size=(12, 8)), rng.integers(99, size=(70, 8))
    np.save(tmp_path / "labels.npy", labels.astype(np.float32))
    expected = reference.smallest(reference.distances(queries, labels), 10)
    for form in (
        labels.tolist(),
        labels.astype(np.float16),
        labels.astype(">f4"),
        np.asfortranarray(labels, np.float32),
        np.repeat(labels.astype(np.float32), 2, axis=1)[:, ::2],
        np.load(tmp_path / "labels.npy", mmap_mode="r"),
    ):
        np.testing.assert_allclose(hubless.nearest(queries, form)[1], expected)


def test_no_labels_give_empty_rows():
    assert hubless.nearest(np.ones((3, 2)), np.ones((0, 2)))[0].shape == (3, 0)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("side", ["query", "label"])
def test_nan_and_infinity_are_refused(bad, side):
    arrays = {"query": np.ones((9, 3)), "label": np.ones((5000, 3))}
    arrays[side][-1, 1] = bad
    with pytest.raises(hubless.InputError, match=f"{side} vector {len(arrays[side]) - 1} "):
        hubless.nearest(arrays["query"], arrays["label"])


@pytest.mark.parametrize(
    ("queries", "k", "message"),
    [
        (np.ones((2, 4)), 1, "4 dimensions, but 3"),
        (np.ones(3), 1, "one vector a row"),
        ([["a", "b", "c"]], 1, "matrix of numbers"),
        (np.ones((2, 3)), 0, "k must be"),
        (np.ones((2, 3)), 2.5, "k must be"),
    ],
)
def test_bad_arguments_name_the_cause(queries, k, message):
    with pytest.raises(hubless.InputError, match=message):
        hubless.nearest(queries, np.ones((5, 3)), k)


def test_a_search_keeps_no_hold_on_its_arrays():
    queries, labels = np.random.default_rng(0).normal(size=(2, 20, 4)).astype(np.float32)
    queries, labels = queries.copy(), labels.copy()
    search(queries, labels, 3)
    held = weakref.ref(queries), weakref.ref(labels)
    del queries, labels
    gc.collect()
    assert [one() for one in held] == [None, None]
