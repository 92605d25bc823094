import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import optimize, sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.estimator_checks import parametrize_with_checks

from hubless import CannotLinkMetric, HublessWarning, InputError
from hubless.names import descent, solver

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "poly", "gamma": 0.3, "degree": 2, "coef0": 1.0},
    {"kernel": "rbf", "gamma": 0.2},
]


def problem(seed=0, rows=15, features=12):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features)) * (rng.random((rows, features)) < 0.6)
    return X, np.arange(rows) % 3


def between(groups):
    return np.argwhere(np.triu(groups[:, None] != groups))


def general_qp(X, pairs, C, kernel="linear", **parameters):
    """The dual written out in full and handed to SciPy: its optimum and all the distances."""
    gram = pairwise_kernels(X, metric=kernel, **parameters)
    along = gram[pairs[:, 0]] - gram[pairs[:, 1]]
    Q = (along[:, pairs[:, 0]] - along[:, pairs[:, 1]]) ** 2
    found = optimize.minimize(
        lambda alpha: (alpha @ Q @ alpha / 2 - alpha.sum(), Q @ alpha - 1),
        np.zeros(len(pairs)),
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(0, C),
        options={"ftol": 1e-14, "maxiter": 2000},
    )
    return -found.fun, pdist(along.T * np.sqrt(found.x.clip(0)))


@pytest.mark.parametrize("C", [0.02, 1.0, np.inf])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel["kernel"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_agrees_with_a_general_qp_solver(C, kernel, container):
    X, groups = problem()
    objective, distances = general_qp(X, between(groups), C, **kernel)

    tight = CannotLinkMetric(C, tol=1e-9, **kernel).fit(container(X), groups)
    assert tight.objective_ == pytest.approx(objective, rel=1e-8)
    assert tight.duality_gap_ < 1e-7

    default = CannotLinkMetric(C, **kernel).fit(container(X), groups)
    np.testing.assert_allclose(pdist(default.transform(container(X))), distances, rtol=0.01)
    assert 1 - default.objective_ / objective <= default.duality_gap_ + 1e-12


@example(2, 8, 2)  # a pair just inside the margin, which a rough solve would drop every round
@given(st.integers(0, 1000), st.integers(4, 30), st.integers(2, 8))
def test_a_hard_margin_parts_every_pair_and_no_more(seed, rows, features):
    X, groups = np.random.default_rng(seed).normal(size=(rows, features)), np.arange(rows) % 2
    distances = squareform(pdist(CannotLinkMetric(np.inf).fit_transform(X, groups)))
    assert distances[groups[:, None] != groups].min() == pytest.approx(1, abs=1e-3)


def test_new_rows_are_measured_by_the_learned_matrix():
    X, groups = problem()
    metric = CannotLinkMetric().fit(X, groups)
    deltas = X[metric.pairs_[:, 0]] - X[metric.pairs_[:, 1]]
    A = deltas.T * metric.dual_coef_ @ deltas
    new, _ = problem(seed=1)
    np.testing.assert_allclose(pdist(metric.transform(new)), pdist(new, "mahalanobis", VI=A))


def test_listed_pairs_count_once_in_either_order():
    X, groups = problem()
    pairs = between(groups)[::3]
    twice = np.vstack([pairs[:, ::-1], pairs[:5]])
    metric = CannotLinkMetric(0.05, tol=1e-9).fit(X, pairs=twice)
    assert metric.objective_ == pytest.approx(general_qp(X, pairs, 0.05)[0], rel=1e-8)


def test_neither_block_size_nor_an_offset_changes_the_result(monkeypatch):
    X, groups = problem(rows=40)
    whole = pdist(CannotLinkMetric(tol=1e-9).fit_transform(X, groups))
    monkeypatch.setattr(solver, "BLOCK_ENTRIES", 120)
    blocked = pdist(CannotLinkMetric(tol=1e-9).fit_transform(X + 1e7, groups))
    np.testing.assert_allclose(blocked, whole, rtol=1e-5)


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_identical_rows_in_different_groups_stay_together(C):
    X, groups = problem()
    X[1] = X[0]
    with pytest.warns(HublessWarning, match="1 cannot-link pairs are identical"):
        metric = CannotLinkMetric(C).fit(X, groups)
    _, distances = general_qp(X, between(groups)[1:], C)
    np.testing.assert_allclose(pdist(metric.transform(X)), distances, rtol=0.01, atol=1e-9)


def test_all_rows_identical():
    with pytest.warns(HublessWarning, match="4 cannot-link pairs"):
        points = CannotLinkMetric().fit_transform(np.ones((4, 3)), list("aabb"))
    assert not pdist(points).any()


def test_warns_when_it_has_not_converged():
    with pytest.warns(HublessWarning, match="not converged"):
        metric = CannotLinkMetric(max_iter=1).fit(*problem(rows=60))
    assert not metric.converged_
    assert metric.duality_gap_ > 0.01


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {}, "Give groups"),
        ({}, {"y": [0] * 15}, "two groups or more"),
        ({}, {"y": ["a", "b", None] * 5}, "row 2 has the group None"),
        ({}, {"groups": [0, np.nan, 1] * 5}, "row 1 has the group nan"),
        ({}, {"y": [0, 1]}, "one group a row"),
        ({}, {"y": [0, 1, 2] * 5, "pairs": [[0, 1]]}, "not both"),
        ({}, {"pairs": [[0, 15]]}, "from 0 to 14"),
        ({}, {"pairs": [[2, 2]]}, "two different rows"),
        ({}, {"pairs": [0, 1]}, r"\(m, 2\)"),
        ({"C": 0}, {"pairs": [[0, 1]]}, "C is 0"),
        ({"kernel": "rfb"}, {"pairs": [[0, 1]]}, "Did you mean 'rbf'"),
    ],
)
def test_bad_input(parameters, arguments, message):
    with pytest.raises(InputError, match=message):
        CannotLinkMetric(**parameters).fit(problem()[0], **arguments)


def test_groups_may_be_of_mixed_types():
    X, groups = problem()
    mixed = CannotLinkMetric().fit(X, [1, "1", 2.5] * 5)
    assert mixed.objective_ == CannotLinkMetric().fit(X, groups).objective_


@pytest.mark.parametrize("scale", [1e-45, 1e45])
def test_a_hard_margin_is_the_same_at_any_scale_that_it_takes(scale):
    X, groups = problem()
    plain, scaled = (CannotLinkMetric(np.inf).fit_transform(X * s, groups) for s in (1, scale))
    np.testing.assert_allclose(pdist(scaled), pdist(plain), rtol=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("kernel", "scale"),
    [("linear", 1e100), ("linear", 1e300), ("linear", 1e-200), ("poly", 1e40), ("rbf", 1e100)],
)
def test_a_scale_past_float64_is_refused(kernel, scale, container):
    X, groups = problem()
    with pytest.raises(InputError, match="Scale them to about 1"):
        CannotLinkMetric(kernel=kernel).fit(container(X * scale), groups)


# No check is expected to fail.
@pytest.mark.filterwarnings("ignore:.*identical rows")
@parametrize_with_checks([CannotLinkMetric(), CannotLinkMetric(kernel="rbf")])
def test_follows_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("C", [0.001, 1.0])
def test_the_descent_for_sparse_rows_agrees_with_the_other(C, monkeypatch):
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.random((60, 400)) * (rng.random((60, 400)) < 0.02))
    distances = []
    for cost in (0, 10**9):
        monkeypatch.setattr(descent, "SPARSE_COST", cost)
        distances.append(pdist(CannotLinkMetric(C).fit_transform(X, np.arange(60) % 3)))
    np.testing.assert_allclose(*distances, rtol=0.01)
