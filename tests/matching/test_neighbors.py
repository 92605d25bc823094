import numpy as np
import pytest
import reference
import scipy.sparse
from scipy.stats import skew, spearmanr
from sklearn.datasets import make_blobs, make_swiss_roll
from sklearn.manifold import TSNE, Isomap
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from hubless import InputError
from hubless.neighbors import NeighborsTransformer

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
ROWS = np.random.default_rng(0).normal(size=(400, 50))


@parametrize_with_checks([NeighborsTransformer()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_graph_follows_the_formula_in_any_units(metric, scale):
    rows = reference.unit(ROWS) if metric == "cosine" else ROWS
    d = reference.distances(rows[300:], rows[:300])
    radii = reference.smallest(reference.distances(rows[:300], rows[:300]), 31)[:, 1:].mean(axis=1)
    expected = d * radii.mean() / np.sqrt(np.outer(reference.smallest(d, 30).mean(axis=1), radii))
    fitted = NeighborsTransformer(4, metric=metric).fit(scale * ROWS[:300])
    graph = fitted.transform(scale * ROWS[300:])
    np.testing.assert_array_equal(graph.indices.reshape(100, 5), expected.argsort(axis=1)[:, :5])
    values = graph.data.reshape(100, 5) / (scale if metric == "euclidean" else 1)
    np.testing.assert_allclose(values, reference.smallest(expected, 5))


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_it_has_the_layout_of_scikit_learns_graph_and_fewer_hubs(mode):
    ours = NeighborsTransformer(10, mode=mode).fit_transform(ROWS)
    theirs = KNeighborsTransformer(n_neighbors=10, mode=mode).fit_transform(ROWS)
    np.testing.assert_array_equal(ours.indptr, theirs.indptr)
    np.testing.assert_array_equal(ours.indices[ours.indptr[:-1]], np.arange(400))
    np.testing.assert_allclose(ours.diagonal(), theirs.diagonal(), atol=1e-6)
    assert skew(np.bincount(ours.indices)) < skew(np.bincount(theirs.indices)) / 2


def test_distances_are_symmetric_even_among_copies():
    rows = np.vstack([ROWS[:20], np.ones((40, 50))])
    graph = NeighborsTransformer(59).fit_transform(rows).toarray()
    assert np.isfinite(graph).all()
    np.testing.assert_allclose(graph, graph.T)


def test_it_drops_into_a_classifier_isomap_and_tsne():
    x, classes = make_blobs(150, 20, random_state=0)
    voter = make_pipeline(NeighborsTransformer(), KNeighborsClassifier(10, metric="precomputed"))
    assert voter.fit(x[:100], classes[:100]).score(x[100:], classes[100:]) == 1

    tsne = TSNE(metric="precomputed", init="random", perplexity=5, max_iter=300, random_state=0)
    points = make_pipeline(NeighborsTransformer(16), tsne).fit_transform(x)
    assert KNeighborsClassifier().fit(points, classes).score(points, classes) > 0.95

    roll, place = make_swiss_roll(600, random_state=0)
    isomap = make_pipeline(NeighborsTransformer(6), Isomap(n_neighbors=6, metric="precomputed"))
    assert abs(spearmanr(isomap.fit_transform(roll)[:, 0], place).statistic) > 0.95


def test_bad_input_raises_the_one_exception():
    for options, rows, message in [
        ({"mode": "distances"}, ROWS, "Did you mean 'distance'"),
        ({"n_neighbors": 0}, ROWS, "n_neighbors must be a whole number"),
        ({}, ROWS * np.nan, "NaN"),
    ]:
        with pytest.raises(InputError, match=message):
            NeighborsTransformer(**options).fit(rows)


def test_sparse_input_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="toarray"):
        NeighborsTransformer().fit(scipy.sparse.eye_array(40, format="csr"))
