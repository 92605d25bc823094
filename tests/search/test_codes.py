import numpy as np
import reference
from hypothesis import given
from hypothesis import strategies as st

from hubless.search import codes


@given(
    st.integers(0, 2**32),
    st.sampled_from([1, 3, 40, 600]),
    st.sampled_from([1, 7, 300]),
    st.sampled_from([1, 10, 400]),
    st.sampled_from([0, 10]),
    st.sampled_from([1, 2.0**-60, 2.0**60]),
    st.sampled_from(["normal", "signs", "outlying axis", "far", "tight"]),
)
def test_the_shortlist_holds_the_best_and_all_that_tie(seed, width, count, k, plain_k, unit, kind):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(count + 1, width))
    vectors = {
        "normal": vectors,
        "signs": np.sign(vectors + 2),  # the largest products, and ties
        "outlying axis": vectors * np.r_[1000, np.ones(width - 1)],
        "far": vectors + 1e4,
        "tight": vectors[0] + vectors / 100,
    }[kind]
    query, labels = np.split((unit * vectors).astype(np.float32), [1])
    terms = np.column_stack([rng.uniform(0.5, 2, count), rng.normal(size=count) * unit**2])
    rows = codes.exact_shortlist(query[0], codes.encode(labels, np.zeros(width)), terms, k, plain_k)

    squared = reference.distances(query, labels)[0] ** 2
    for costs, most in ((squared * terms[:, 0] + terms[:, 1], k), (squared, plain_k)):
        if most:
            assert set(np.flatnonzero(costs <= np.sort(costs)[:most][-1])) <= set(rows)
    assert (np.diff(rows) > 0).all()


def test_the_shortlist_is_short_on_any_number_of_threads(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(5001, 64)).astype(np.float32)
    coded, terms = codes.encode(vectors[1:], np.zeros(64)), np.tile([1.0, 0.0], (5000, 1))
    whole = codes.exact_shortlist(vectors[0], coded, terms, 10, 0)
    monkeypatch.setattr(codes, "MIN_VALUES_PER_THREAD", 1)
    monkeypatch.setattr(codes, "allowed_threads", lambda: 3)
    shared = codes.exact_shortlist(vectors[0], coded, terms, 10, 0)
    assert set(whole) < set(shared)
    assert len(whole) < 40
