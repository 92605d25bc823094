import pickle
from contextlib import nullcontext

import numpy as np
import pytest
from indexes import LABELS, QUERIES, fitted

from hubless import HublessWarning, InputError, Matcher
from hubless.matching.embedding import embed

METHODS = ["ridge-yx", "ridge-yx+nicdm", "procrustes+csls"]


def best(queries, labels):
    return np.argsort(-queries @ labels.T, axis=1)[:, :5]


@pytest.mark.parametrize("width", [None, 32])
@pytest.mark.parametrize("method", METHODS)
def test_labels_embedded_apart_rank_rightly_together(method, width):
    matcher, labels = fitted(method), LABELS * np.where(np.arange(400) == 399, 40, 1)[:, None]
    parts = [matcher.embed(part, width) for part in np.split(labels, [1, 100, 380])]
    together = np.vstack([part.labels for part in parts])
    assert together.shape[1] == (width or matcher.model_.width + 3)
    for part in (parts[0], pickle.loads(pickle.dumps(parts[-1]))):
        found = best(part.queries(QUERIES[:80]), together)
        np.testing.assert_array_equal(found, matcher.top_k(QUERIES[:80], labels, 5)[0])
    np.testing.assert_allclose(together[:380], matcher.embed(labels[:380], width).labels, atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(together[:380], axis=1), 1, rtol=1e-6)
    norms = np.linalg.norm(parts[-1].labels, axis=1)
    np.testing.assert_allclose(norms, norms[-1], rtol=1e-6)


@pytest.mark.parametrize(
    ("method", "has_sketch"), [("ridge-yx", True), ("ridge-yx", False), ("ridge-xy+nicdm", False)]
)
@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_any_units_and_a_model_with_no_sketch_keep_the_ranking(unit, method, has_sketch):
    queries, labels = unit * QUERIES, unit * LABELS
    matcher = Matcher(method).fit(queries, labels)
    model = matcher.model_ if has_sketch else matcher.model_.with_record(sketches=[])
    knows_nothing = not has_sketch and method == "ridge-yx"
    with pytest.warns(HublessWarning, match="this batch") if knows_nothing else nullcontext():
        vectors, embed_queries = embed(model, labels)
    asked = embed_queries(queries[:80])
    np.testing.assert_array_equal(best(asked, vectors), matcher.top_k(queries[:80], labels, 5)[0])
    by_distance = np.linalg.norm(asked[:, None] - vectors, axis=2).argsort(axis=1)[:, :5]
    assert (by_distance == best(asked, vectors)).mean() > 0.99


def test_a_width_too_small_and_queries_of_another_space_are_refused():
    matcher = fitted("ridge-yx")
    with pytest.raises(InputError, match="needs 17 or more"):
        matcher.embed(LABELS, 16)
    with pytest.raises(InputError, match="queries has 11 dimensions"):
        matcher.embed(LABELS).queries(LABELS)
