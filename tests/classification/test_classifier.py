"""`ZeroShotClassifier`, as a scikit-learn classifier."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from toy_classes import halves, toy_classes

from hubless import HublessWarning, InputError, Matcher, ZeroShotClassifier

TRAIN, TEST = halves(toy_classes())
NAMES = np.array([f"class {row}" for row in range(30)])  # not in sorted order
CLASSES = dict(zip(NAMES.tolist(), TRAIN.labels, strict=True))
IS_UNSEEN = TEST.right < 6


@pytest.fixture(scope="module")
def classifier():
    return ZeroShotClassifier(CLASSES).fit(TRAIN.x, NAMES[TRAIN.right])


@pytest.mark.filterwarnings("ignore::hubless.errors.HublessWarning")
@parametrize_with_checks([ZeroShotClassifier()])
def test_it_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_names_unseen_classes_that_a_matcher_of_the_same_file_misses(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    loaded = ZeroShotClassifier.load(tmp_path / "model", CLASSES)
    np.testing.assert_array_equal(loaded.predict_proba(TEST.x), classifier.predict_proba(TEST.x))
    with pytest.warns(HublessWarning, match="ignores its calibration"):
        rows = Matcher.load(tmp_path / "model").top_k(TEST.x, TEST.labels, 1)[0][:, 0]
    unseen = TEST.x[IS_UNSEEN], NAMES[TEST.right[IS_UNSEEN]]
    assert loaded.score(*unseen) > (rows == TEST.right)[IS_UNSEEN].mean() + 0.1


def test_the_columns_of_the_probabilities_are_the_sorted_classes(classifier):
    assert classifier.classes_.tolist() == sorted(NAMES)
    assert set(classifier.classes_[~classifier.seen_]) == set(NAMES[:6])
    probabilities = classifier.predict_proba(TEST.x)
    best = classifier.classes_[probabilities.argmax(axis=1)]
    np.testing.assert_array_equal(best, classifier.predict(TEST.x))
    assert log_loss(NAMES[TEST.right], probabilities) < np.log(30) / 2


@pytest.mark.parametrize(
    "classes",
    [
        dict(enumerate(TRAIN.labels)),
        TRAIN.labels,
        (list(map(str, range(30))), TRAIN.labels),
        pl.DataFrame({"id": range(30), "vector": TRAIN.labels}),
    ],
    ids=["dict", "array", "pair", "frame"],
)
def test_numbered_classes_are_predicted_as_numbers(classifier, classes):
    numbered = ZeroShotClassifier(classes).fit(TRAIN.x, TRAIN.right)
    assert numbered.classes_.tolist() == list(range(30))
    np.testing.assert_array_equal(NAMES[numbered.predict(TEST.x)], classifier.predict(TEST.x))


def test_a_frame_may_carry_the_classes(classifier):
    frame = pl.DataFrame(TRAIN.x).with_columns(label=NAMES[TRAIN.right])
    for given in (frame, frame.to_pandas()):
        fitted = ZeroShotClassifier(CLASSES).fit(given)
        np.testing.assert_array_equal(fitted.predict(TEST.x), classifier.predict(TEST.x))
        assert fitted.classify(given).summary["scored"] == len(frame)


def test_it_works_in_a_pipeline_under_cross_validation():
    pipeline = make_pipeline(StandardScaler(), ZeroShotClassifier(CLASSES))
    assert cross_val_score(pipeline, TRAIN.x, NAMES[TRAIN.right], cv=2).min() > 0.4  # chance: 1/24


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.predict(TEST.x[:, :3]), "expecting 16 features"),
        (lambda c: c.predict(["a text"]), "fitted to the output of `encode`"),
        (lambda c: c.classify(TEST.x, candidates="new"), "unknown candidates"),
        (lambda c: ZeroShotClassifier(CLASSES).fit(TRAIN.x, NAMES), "y has 30"),
        (lambda c: ZeroShotClassifier(CLASSES).fit(TRAIN.x), "requires y"),
        (lambda c: ZeroShotClassifier(CLASSES).fit(TRAIN.x, TRAIN.right), "none of the classes"),
        (
            lambda c: ZeroShotClassifier({"a": [1], "b": [1, 2]}).fit(TEST.x[:2], ["a", "b"]),
            "matrix",
        ),
    ],
)
def test_bad_input_is_refused(classifier, call, message):
    with pytest.raises(InputError, match=message):
        call(classifier)
