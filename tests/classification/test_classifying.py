"""The prototypes, auto's choice for classes, the calibration, and ranking under it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import balanced_accuracy_score
from toy_classes import halves, toy_classes

import hubless
from hubless.arrays import unit_length
from hubless.classification import fitting as classes
from hubless.classification.calibration import HeldOutScores, best_shift, calibrate
from hubless.classification.fitting import Labelled, fit_classes
from hubless.classification.ranking import (
    calibration_error,
    classify,
    seen_and_unseen,
)
from hubless.errors import HublessWarning, InputError
from hubless.formats.folds import PairRows
from hubless.index.index import Index
from hubless.mappings.prototypes import prototypes
from hubless.mappings.registry import MAPPINGS
from hubless.matching.fitting import fit_model
from hubless.matching.method import Method
from hubless.matching.record import Calibration
from hubless.search.corrections.registry import CORRECTIONS
from hubless.search.ranks import macro_accuracy

NAMES = [f"c{row}" for row in range(60)]
pytestmark = pytest.mark.filterwarnings("ignore::hubless.errors.HublessWarning")


def fit(examples, method="auto"):
    return fit_classes(Method.parse(method), examples, NAMES[: len(examples.labels)])


@pytest.mark.parametrize("widths", [(9, 5), (7, 7)])
def test_prototypes_follow_their_formula(widths):
    train, test = halves(toy_classes(12, 10, widths), unseen=3)
    x, y = unit_length(train.x.astype(float)), unit_length(train.labels.astype(float))
    means = np.stack([x[train.right == row].mean(axis=0) for row in range(3, 12)])
    scatter = np.cov((x - means[train.right - 3]).T)
    metric = np.linalg.inv(scatter + 2 * np.trace(scatter) / widths[0] * np.eye(widths[0]))
    gaps = ((y[:, None] - y[3:]) ** 2).sum(axis=2)
    kernel = np.exp(-2 * gaps / gaps[3:].mean())
    centred, linear = means - means.mean(axis=0), np.zeros((12, widths[0]))
    if widths[0] == widths[1]:
        y -= y[3:].mean(axis=0)
        linear = y * (centred * y[3:]).sum() / (y[3:] ** 2).sum()
    p = linear + kernel @ np.linalg.solve(kernel[3:] + 0.1 * np.eye(9), centred - linear[3:])
    q = unit_length(test.x.astype(float)) - means.mean(axis=0)
    lengths = [np.einsum("ij,jk,ik->i", v, metric, v) ** 0.5 for v in (q, p)]

    mapping = prototypes.prepare(train.training(0, False))()
    found = mapping.queries(test.x) @ mapping.labels(test.labels).T
    np.testing.assert_allclose(found, q @ metric @ p.T / np.outer(*lengths), atol=1e-3)


def test_auto_keeps_prototypes_unless_a_rival_is_clearly_better():
    assert fit(toy_classes()).method == Method("prototypes")
    # On a line, only a vector's length tells the classes apart.
    right = np.repeat(np.arange(24), 8)
    labels = np.linspace(1, 9, 24)[:, None] * [[1.0, 2.0]]
    x = labels[right] + 0.01 * np.random.default_rng(0).normal(size=(len(right), 2))
    assert fit(Labelled(x, right, labels)).method.mapping.startswith("ridge-yx")


@pytest.mark.parametrize("method", ["auto", "ridge-xy", "eszsl+csls", "ridge-yx+nicdm"])
def test_the_shift_gives_unseen_classes_their_share(method):
    train, test = halves(toy_classes(50, 20, (64, 20)), unseen=10)
    model = fit(train, method)
    plain, shifted = (
        classify(model, calibration, test.x, test.labels, train.seen).measured(
            test.right, train.seen
        )
        for calibration in (None, model.record.calibration)
    )
    assert shifted["unseen"] > plain["unseen"] + 5
    assert shifted["h"] > plain["h"] + 3
    assert shifted["ece"] < 10


@pytest.mark.parametrize("method", ["auto", "ridge-xy+csls"])
def test_an_answer_does_not_depend_on_the_other_examples(method, monkeypatch):
    train, test = halves(toy_classes())
    model = fit(train, method)
    rest = model, model.record.calibration
    together = classify(*rest, test.x[:40], test.labels, train.seen, k=30)
    monkeypatch.setattr("hubless.classification.ranking.SCORES_AT_ONCE", 1)
    alone = classify(*rest, test.x[:40], test.labels, train.seen, k=30)
    np.testing.assert_array_equal(alone.classes, together.classes)
    np.testing.assert_allclose(alone.probabilities, together.probabilities, rtol=1e-4)
    np.testing.assert_allclose(alone.probabilities.sum(axis=1), 1)


def test_among_unseen_classes_the_order_is_the_models_own():
    train, test = halves(toy_classes())
    model = fit(train, "ridge-yx")
    found = classify(model, model.record.calibration, test.x, test.labels[:6], train.seen[:6], k=6)
    np.testing.assert_array_equal(found.classes, Index(model, test.labels[:6]).search(test.x, 6)[0])


def test_calibration_recovers_the_slopes_that_drew_the_classes():
    rng, seen = np.random.default_rng(0), np.arange(10) < 5
    scores = 100 * rng.normal(size=(8000, 10))
    truth = Calibration(0.03, 0.015, 1.5, 0.015)
    right = (truth.logits(scores, seen) + rng.gumbel(size=scores.shape)).argmax(axis=1)
    found = calibrate([HeldOutScores(scores, right, seen)])
    assert found.slope_alone == pytest.approx(0.015, rel=0.1)
    assert found.seen_slope / found.unseen_slope == pytest.approx(2, rel=0.1)
    shares = softmax(found.logits(scores, seen), axis=1)
    assert calibration_error(shares.max(axis=1), shares.argmax(axis=1) == right) < 3


@given(st.integers(0, 1000))
def test_no_shift_beats_the_best(seed):
    rng, seen, right = np.random.default_rng(seed), np.arange(5) < 3, np.arange(31) % 5
    scores = rng.normal(size=(31, 5)) + np.eye(5)[right]

    def h(shift):
        return seen_and_unseen(right, (scores - shift * seen).argmax(axis=1) == right, seen)["h"]

    best = best_shift([HeldOutScores(scores, right, seen)], smoothed_share=0)
    assert h(best) >= max(map(h, np.linspace(-4, 4, 30))) - 1e-9


def test_the_measures_by_hand():
    right, given = np.array([0, 0, 0, 1, 2, 2]), np.array([0, 0, 1, 1, 2, 0])
    assert macro_accuracy(right, right == given) == pytest.approx(
        100 * balanced_accuracy_score(right, given)
    )
    assert seen_and_unseen(right, right == given, np.array([True, True, False])) == pytest.approx(
        {"seen": 250 / 3, "unseen": 50, "h": 62.5}
    )
    hits = np.array([1, 0, 1, 1])
    assert calibration_error(np.array([0.9, 0.9, 0.5, 0.5]), hits) == pytest.approx(45)


@pytest.mark.parametrize(("count", "each"), [(2, 10), (3, 10), (4, 2), (8, 1), (5, 4)])
def test_few_classes_or_examples_still_give_probabilities(count, each):
    examples = toy_classes(count, each, noise=0.1)
    model = fit(examples)
    found = classify(
        model, model.record.calibration, examples.x, examples.labels, examples.seen, count
    )
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(found.classes[:, 0], examples.right)


def test_too_little_to_learn_from_is_said():
    examples = toy_classes(4, 10)
    with pytest.raises(InputError, match="all examples are of the class 'c0'"):
        fit(examples.only(examples.right == 0))
    with pytest.warns(HublessWarning, match="too few to choose a shift"):
        fit(examples.only(examples.right < 2))
    with pytest.warns(HublessWarning, match="no probabilities"):
        assert fit(examples.only([0, 10])).record.calibration is None


def test_a_fold_is_scored_on_examples_that_no_fit_saw(monkeypatch):
    examples = toy_classes()
    rows, is_new = np.arange(len(examples.x)), examples.right < 6
    train, test = (PairRows(rows[part], examples.right[part]) for part in (~is_new, is_new))
    model = fit_model(Method("ridge-yx"), examples.only(~is_new).training(0, False))
    fitted_to, refit = set(), classes.refitted

    def spy(model, part):
        fitted_to.update(map(bytes, part.x))
        return refit(model, part)

    monkeypatch.setattr(classes, "refitted", spy)
    scores = classes.score_generalised(model, examples.x, examples.labels, train, test)
    assert np.bincount(scores.right.target).tolist() == [20] * 6 + [4] * 24
    assert len(fitted_to) == 16 * 24
    assert not fitted_to & set(map(bytes, examples.x[scores.queries]))
    np.testing.assert_array_equal(scores.ranks == 1, scores.top[:, 0] == scores.right.target)


ONE_TO_ONE = {"self-learning", "contrastive", "kernel-ridge", "ensemble"}  # these refuse classes
METHODS = [*sorted(set(MAPPINGS) - ONE_TO_ONE), *(f"ridge-yx+{name}" for name in CORRECTIONS)]


@pytest.mark.parametrize("name", METHODS)
def test_every_method_can_be_scored_against_all_classes(name):
    examples = toy_classes(10, 6, (5, 5), noise=0.2)
    rows, is_new = np.arange(len(examples.x)), examples.right < 2
    train, test = (PairRows(rows[part], examples.right[part]) for part in (~is_new, is_new))
    known = examples.only(~is_new)
    model = fit_model(Method.parse(name), known.training(0, False))
    assert classes.refitted(model, known).mapping.settings == model.mapping.settings
    scores = classes.score_generalised(model, examples.x, examples.labels, train, test)
    assert scores.top.shape == (12 + 16, 10)
    assert (np.sort(scores.top) == np.arange(10)).all()


def test_identity_names_the_class_with_the_highest_cosine():
    rng = np.random.default_rng(0)
    classes, queries = rng.normal(size=(4, 8)), rng.normal(size=(50, 8))
    examples = np.repeat(classes, 10, axis=0) + rng.normal(size=(40, 8))
    classifier = hubless.ZeroShotClassifier(dict(enumerate(classes)), "identity")
    classifier.fit(examples, np.repeat(np.arange(4), 10))
    cosines = queries @ classes.T / np.linalg.norm(classes, axis=1)
    assert classifier.predict(queries).tolist() == cosines.argmax(axis=1).tolist()
