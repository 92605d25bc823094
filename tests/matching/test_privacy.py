"""A saved search model holds no query of its users."""

import pickle

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from toy_models import two_models

import hubless
from hubless.formats.encoded import Origin
from hubless.formats.spaces import Space, number_rows
from hubless.matching.reference import GROUP, group_means
from hubless.matching.storage import Packed

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
OLD, NEW, BEFORE, AFTER, RIGHT = two_models(400, 200, (24, 24))


def fits():
    encoded = Space(number_rows(200), AFTER).replace(origin=Origin("new", "1"))
    pairs = list(enumerate(RIGHT))
    yield BEFORE, hubless.fit(BEFORE, OLD, method="auto+csls", same_space=True).model_
    yield BEFORE, hubless.fit(BEFORE, OLD, pairs, method="auto+csls").model_
    yield AFTER, hubless.fit(encoded, OLD, pairs, method="ridge-yx+csls").model_
    yield AFTER, hubless.migrate(OLD, NEW[:150], AFTER).matcher_.model_


def test_nothing_stored_points_as_a_query_does():
    for queries, model in fits():
        assert len(np.unique(model.reference, axis=0)) == len(queries) // GROUP
        arrays = [np.frombuffer(blob, "<f4") for blob in Packed.of(model).blobs]
        arrays += [sketch.examples.ravel() for sketch in model.record.sketches]
        with np.errstate(all="ignore"):
            stored = np.vstack([one.reshape(-1, 24) for one in arrays if one.size % 24 == 0])
            cosines = queries @ stored.T / np.linalg.norm(stored, axis=1)
        assert np.nanmax(cosines) < 0.999


def test_an_adapter_of_wide_vectors_does_not_keep_them_as_its_factors():
    labels = np.random.default_rng(0).normal(size=(120, 600)).astype(np.float32)
    queries = labels[:40] + 9 * np.random.default_rng(1).normal(size=(40, 600)).astype(np.float32)
    model = hubless.Matcher("adapter").fit(queries, labels[:40], queries, labels).model_
    factors = [np.frombuffer(blob, "<f4") for blob in Packed.of(model).blobs if len(blob) > 8 * 600]
    assert len(factors) == 2
    stored = np.vstack([factors[0].reshape(600, -1).T, factors[1].reshape(-1, 600)])
    assert np.abs(reference.unit(queries) @ reference.unit(stored).T).max() < 0.9


def test_a_pickled_migration_holds_no_query():
    assert AFTER[0].tobytes() not in pickle.dumps(hubless.migrate(OLD, NEW[:150], AFTER))


@given(st.integers(GROUP, 90), st.integers(1, 7), st.integers(0, 99))
def test_each_mean_is_of_five_different_queries_or_more(count, copies, seed):
    # Each query has an axis of its own, so a mean shows its members.
    distinct = np.hstack([np.eye(count), np.random.default_rng(seed).normal(size=(count, 3))])
    members = group_means(np.tile(distinct, (copies, 1)))[:, :count]
    is_member = np.isclose(members, members.max(axis=1, keepdims=True))
    assert len(members) == count // GROUP
    assert (is_member.sum(axis=1) >= GROUP).all()
    assert (is_member.sum(axis=0) == 1).all()
