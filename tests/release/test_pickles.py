"""What the manual says can be pickled names no module of hubless, so that any module may move."""

import copy
import pickle
import pickletools

import numpy as np
import pytest
from indexes import KEYS, LABELS, QUERIES, fitted

import hubless


class OwnMetric(hubless.CannotLinkMetric):
    pass


def index(backend):
    return hubless.Index(fitted("procrustes+csls"), LABELS, KEYS, backend)


def metric(kind=hubless.CannotLinkMetric):
    return kind(kernel="rbf").fit(QUERIES[:20], np.arange(20) % 3)


def embedding():
    return fitted("ridge-yx+nicdm").embed(LABELS)


KINDS = {
    "exact": (lambda: index("exact"), lambda one: one.search(QUERIES)),
    "faiss": (lambda: index("faiss"), lambda one: one.search(QUERIES)),
    "embedding": (embedding, lambda one: (one.labels, one.queries(QUERIES))),
    "query function": (lambda: embedding().queries, lambda one: one(QUERIES)),
    "metric": (metric, lambda one: one.transform(QUERIES)),
    "unfitted metric": (lambda: hubless.CannotLinkMetric(3.0), lambda one: one.get_params()),
}


@pytest.mark.parametrize(("make", "answers"), KINDS.values(), ids=KINDS)
def test_a_pickle_names_only_the_package_and_states_its_version(make, answers, monkeypatch):
    monkeypatch.setattr("hubless.index.approximate.MIN_LABELS", 100)
    data = pickle.dumps(made := make())
    texts = {value for _, value, _ in pickletools.genops(data) if isinstance(value, str)}
    assert {text for text in texts if text.startswith(("hubless", "faiss.s"))} == {"hubless"}
    assert type(pickle.loads(data)) is type(made)
    np.testing.assert_equal(answers(pickle.loads(data)), answers(made))

    monkeypatch.setattr(hubless, "_PICKLE_VERSION", 0)
    with pytest.raises(hubless.InputError, match=r"format version 1, newer.*Upgrade"):
        pickle.loads(data)


def test_a_users_subclass_stays_one():
    assert type(copy.deepcopy(metric(OwnMetric))) is OwnMetric
