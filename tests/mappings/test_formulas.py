"""Each mapping against its definition, computed the plain way."""

import numpy as np
import pytest
import reference
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from toy_spaces import examples_of_classes, two_views

from hubless.mappings import contrastive, kernel_regression
from hubless.mappings.moments import Moments
from hubless.mappings.registry import MAPPINGS, recipe_of
from hubless.mappings.self_learning import align, mutual_neighbours
from hubless.mappings.training import Training


def solve(name, x, y, **settings):
    return recipe_of(name).prepare(Training.of(x, y))(**settings)


def cosines(mapping, x, y):
    return reference.unit(mapping.queries(x)) @ reference.unit(mapping.labels(y)).T


def normalised(vectors):
    units = reference.unit(vectors)
    return reference.unit(units - units.mean(axis=0))


@settings(max_examples=20)
@given(st.integers(3, 60), st.integers(1, 20), st.integers(1, 20), st.sampled_from([1e-3, 1, 100]))
def test_ridge_equals_scikit_learn_in_both_directions(count, x_width, y_width, penalty):
    x, y = (side.astype(float) for side in two_views(count, (x_width, y_width)))
    forward, backward = (solve(name, x, y, penalty=penalty) for name in ("ridge-xy", "ridge-yx"))
    for mapping, inputs, outputs in ((forward, x, y), (backward.swapped(), y, x)):
        strength = penalty * inputs.var(axis=0).mean() * count
        expected = Ridge(strength).fit(inputs, outputs).predict(inputs).reshape(outputs.shape)
        np.testing.assert_allclose(mapping.queries(inputs), expected - outputs.mean(0), atol=1e-4)
        np.testing.assert_allclose(mapping.labels(outputs), outputs - outputs.mean(0), atol=1e-9)
        assert mapping.settings["lambda"] == pytest.approx(strength)


def test_moments_of_a_fold_equal_those_computed_afresh():
    x, y = two_views(200, (7, 5))
    kept = np.arange(200) % 5 > 0
    fast, plain = Training.of(x + 100, y).only(kept).moments, Moments.of(x[kept] + 100, y[kept])
    np.testing.assert_allclose(fast.cross, plain.cross, atol=1e-8)
    for one, other in ((fast.x, plain.x), (fast.y, plain.y)):
        np.testing.assert_allclose(one.mean, other.mean)
        np.testing.assert_allclose(one.scatter, other.scatter, atol=1e-8)


def test_whitened_ridge_gives_the_mahalanobis_distance_of_its_residuals():
    x, y = (side.astype(float) for side in two_views(200, (6, 9)))
    mapping = solve("ridge-yx-whitened", x, y, penalty=0.1, shrinkage=0.0)
    residuals = x - Ridge(mapping.settings["lambda"]).fit(y, x).predict(y)
    expected = np.einsum(
        "ij,ji->i", residuals, np.linalg.solve(np.cov(residuals.T, bias=True), residuals.T)
    )
    found = ((mapping.queries(x) - mapping.labels(y)) ** 2).sum(axis=1)
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_cca_variates_have_unit_variance_and_the_canonical_correlations():
    x, y = two_views(400, (8, 6), noise=1.0)
    mapping = solve("cca", x, y, penalty=1e-9, share=0.5)
    angles = scipy.linalg.subspace_angles(x - x.mean(0), y - y.mean(0))
    left, right = mapping.queries(x), mapping.labels(y)
    np.testing.assert_allclose(left.T @ right / 400, np.diag(np.cos(angles)[::-1][:3]), atol=1e-4)
    regularised = solve("cca", x, y, penalty=10, share=1)
    np.testing.assert_allclose(regularised.queries(x).var(axis=0), 1, rtol=1e-4)
    np.testing.assert_allclose(regularised.labels(y).var(axis=0), 1, rtol=1e-4)


def test_procrustes_equals_scipy():
    x, y = two_views()
    rotation, _ = scipy.linalg.orthogonal_procrustes(normalised(x), normalised(y))
    expected = normalised(x) @ rotation @ normalised(y).T
    np.testing.assert_allclose(cosines(solve("procrustes", x, y), x, y), expected, atol=1e-5)


def test_muse_rotates_the_vectors_as_they_come():
    x, y = two_views()
    expected = reference.unit(x @ scipy.linalg.orthogonal_procrustes(x, y)[0]) @ reference.unit(y).T
    np.testing.assert_allclose(cosines(solve("muse", x, y), x, y), expected, atol=1e-5)


@pytest.mark.parametrize("name", [name for name, entry in MAPPINGS.items() if entry.pairs_only])
def test_a_mapping_marked_pairs_only_ignores_the_source_vocabulary(name):
    x, y = two_views(60, (5, 5))
    recipe = recipe_of(name)
    trainings = (Training.of(x, y, sources, y) for sources in (x, 1 - x[::2]))
    one, other = (recipe.prepare(training)(**recipe.middle()) for training in trainings)
    np.testing.assert_array_equal(cosines(one, x, y), cosines(other, x, y))


def test_vecmap_follows_its_steps():
    x, y = two_views()
    sides = normalised(x), normalised(y)
    roots = [scipy.linalg.sqrtm(side.T @ side) for side in sides]
    white = [side @ np.linalg.inv(root) for side, root in zip(sides, roots, strict=True)]
    left, strengths, right = np.linalg.svd(white[0].T @ white[1])
    queries = white[0] @ left * strengths**0.5 @ (left.T @ roots[0] @ left)
    labels = white[1] @ right.T * strengths**0.5 @ (right @ roots[1] @ right.T)
    expected = reference.unit(queries) @ reference.unit(labels).T
    np.testing.assert_allclose(cosines(solve("vecmap", x, y), x, y), expected, atol=1e-5)


def test_eszsl_ranks_by_its_bilinear_score():
    x, labels, truth = examples_of_classes()
    centred, signatures = x - x.mean(axis=0, dtype=float), reference.unit(labels)
    marks = np.where(truth[:, None] == np.arange(len(labels)), 1, -1)
    grams = centred.T @ centred, signatures.T @ signatures
    first, second = (np.linalg.inv(g + np.trace(g) / len(g) * np.eye(len(g))) for g in grams)
    expected = reference.unit(centred @ first @ centred.T @ marks @ signatures @ second)
    mapping = solve("eszsl", x, labels[truth], penalty=1, label_penalty=1)
    np.testing.assert_allclose(cosines(mapping, x, labels), expected @ signatures.T, atol=1e-5)


def test_sae_solves_its_sylvester_equation():
    x, y = (reference.unit(side) for side in two_views(100, (9, 5)))
    weights = scipy.linalg.solve_sylvester(y.T @ y, 3 * x.T @ x, 4 * y.T @ x)
    encoder, decoder = (solve("sae", x, y, balance=3, direction=d) for d in ("encoder", "decoder"))
    np.testing.assert_allclose(encoder.queries(x), reference.unit(x @ weights.T), atol=1e-5)
    np.testing.assert_allclose(decoder.labels(y), reference.unit(y @ weights), atol=1e-5)


@pytest.mark.parametrize(("max_exact", "landmarks", "error"), [(9000, 0, 1e-3), (10, 150, 0.05)])
def test_kernel_regression_equals_scikit_learn(monkeypatch, max_exact, landmarks, error):
    monkeypatch.setattr(kernel_regression, "MAX_EXACT", max_exact)
    monkeypatch.setattr(kernel_regression, "LANDMARKS", landmarks)
    rng = np.random.default_rng(0)
    x, y = two_views(300, (4, 4))
    pairs = np.column_stack([rng.integers(300, size=700)] * 2)
    pairs[::3, 1] = rng.integers(300, size=len(pairs[::3]))
    weights = rng.uniform(0.1, 2, 700)
    fitted = kernel_regression.kernel_regression(x, y, pairs, weights, 0.05)(0.7)
    peer = KernelRidge(0.7, kernel="rbf", gamma=0.05).fit(x[pairs[:, 0]], y[pairs[:, 1]], weights)
    np.testing.assert_allclose(fitted(x), peer.predict(x), atol=error)
    assert len(fitted.steps[0].landmarks) == (landmarks or len(set(pairs[:, 0])))


def test_mutual_neighbours_are_those_of_the_whole_csls_matrix():
    rng = np.random.default_rng(0)
    x = reference.unit(rng.normal(size=(200, 20)))
    y = reference.unit(x + 0.3 * rng.normal(size=x.shape))[:150]
    scores = reference.corrected_scores("csls", x, y, x)
    expected = [[i, j] for i, j in enumerate(scores.argmax(1)) if scores[:, j].argmax() == i]
    assert mutual_neighbours(x, y, np.arange(200), np.arange(150)).tolist() == expected


def test_self_learning_finds_the_pairs_that_it_was_not_given():
    x, y = two_views(600, noise=0.15)
    found = align(Training.of(x[:40], y[:40], x, y))
    assert len(found.pairs) > 500
    assert (found.pairs[:, 0] == found.pairs[:, 1]).mean() > 0.95


def test_contrastive_gradient_equals_finite_differences():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 9, 4))
    matrices, direction = np.eye(4) + 0.2 * rng.normal(size=(2, 2, 4, 4))

    def loss(at):
        logits = (
            contrastive.INVERSE_TEMPERATURE
            * reference.unit(x @ at[0])
            @ reference.unit(y @ at[1]).T
        )
        both = scipy.special.log_softmax(logits, axis=0) + scipy.special.log_softmax(logits, axis=1)
        return -np.diag(both).mean() / contrastive.INVERSE_TEMPERATURE

    slope = (loss(matrices + 1e-6 * direction) - loss(matrices - 1e-6 * direction)) / 2e-6
    gradient = contrastive.contrastive_gradient(x, y, matrices)
    assert (gradient * direction).sum() == pytest.approx(slope, rel=1e-5)
