"""Classifying through an index, where some classes were seen in training and some were not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from hubless import progress
from hubless.classification.calibration import Calibration, HeldOutScores, calibrate
from hubless.classification.measures import calibration_error, macro_accuracy, seen_and_unseen
from hubless.errors import InputError, warn
from hubless.evaluation.protocol import TOP
from hubless.formats.folds import FoldScores, PairRows
from hubless.formats.keys import KeyIndex
from hubless.index.index import Index
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.magnitudes import in_ordinary_units
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model, reference_set
from hubless.matching.selection.classes import DEFAULT
from hubless.search.blocks import spans

REHEARSALS = 5  # each holds out as large a part of the seen classes' examples
MOST_REHEARSED = 1500  # examples
FEW_CLASSES = 200
SCORES_AT_ONCE = 2**21


class Labelled(NamedTuple):
    """The example `x[i]` is of the class whose vector is `labels[right[i]]`."""

    x: np.ndarray
    right: np.ndarray
    labels: np.ndarray

    def only(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.x[rows], self.right[rows], self.labels)

    @property
    def seen(self) -> np.ndarray:
        return np.bincount(self.right, minlength=len(self.labels)) > 0

    def training(self, seed: int, same_space: bool) -> Training:
        y = self.labels[self.right]
        return Training.of(self.x, y, None, self.labels, seed, same_space=same_space)


class Classified(NamedTuple):
    """Each example's best classes, best first. The probabilities are NaN without a calibration."""

    classes: np.ndarray
    probabilities: np.ndarray

    def measured(self, right: np.ndarray, seen: np.ndarray) -> dict[str, float | None]:
        """`macro_acc1`, `seen`, `unseen`, `h` and `ece`, where `right` is not −1."""
        known = right >= 0
        right, confidence = right[known], self.probabilities[known, 0]
        is_hit = self.classes[known, 0] == right
        has_error = len(right) and not np.isnan(confidence).any()
        return {
            "macro_acc1": macro_accuracy(right, is_hit),
            **seen_and_unseen(right, is_hit, seen),
            "ece": calibration_error(confidence, is_hit) if has_error else None,
        }


def fit_classes(
    method: Method,
    examples: Labelled,
    names: Sequence[str],
    seed: int = 0,
    same_space: bool = False,
) -> Model:
    """A model whose notes hold the names of the seen classes, and its calibration."""
    if examples.seen.sum() < 2:
        raise InputError(
            f"all examples are of the class {names[examples.right[0]]!r}. Give examples of at "
            "least two classes."
        )
    training = examples.training(seed, same_space)
    if method.mapping == AUTO and not training.has_classes and examples.seen.sum() < FEW_CLASSES:
        # With so few examples a class, `auto` would take them for pairs of words.
        method = method._replace(mapping=DEFAULT)
    model = fit_model(method, training)
    calibration = cross_validated_calibration(model, examples)
    notes = {
        "seen": [name for name, is_seen in zip(names, examples.seen, strict=True) if is_seen],
        "calibration": calibration and calibration._asdict(),
    }
    return replace(model, notes=model.notes | notes)


def seen_among(model: Model, names: Sequence[str]) -> np.ndarray:
    """Which of the classes `model` had examples of."""
    index = KeyIndex(names)
    rows = [row for name in model.notes.get("seen", ()) if (row := index.find(name)) is not None]
    return np.isin(np.arange(len(names)), rows)


def calibration_of(model: Model) -> Calibration | None:
    noted = model.notes.get("calibration")
    return Calibration(**noted) if noted else None


def classify(
    model: Model,
    calibration: Calibration | None,
    x: np.ndarray,
    labels: np.ndarray,
    seen: np.ndarray,
    k: int = 1,
) -> Classified:
    """The k best rows of `labels` for each example. `seen` marks those that training had."""
    best, probabilities = [], []
    for scores in class_scores(model, x, labels):
        logits = calibration.logits(scores, seen) if calibration else scores
        best.append(np.argsort(-logits, axis=1, kind="stable")[:, :k].copy())
        shares = np.take_along_axis(softmax(logits, axis=1), best[-1], axis=1)
        probabilities.append(shares if calibration else np.full_like(shares, np.nan))
    return Classified(np.vstack(best), np.vstack(probabilities))


def class_scores(model: Model, x: np.ndarray, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Every class's score, for a block of examples at a time.

    A plain distance d becomes (‖q‖² − d²) / 2: the logarithm of a Gaussian likelihood, against that
    of the origin, which means the same from one example to the next.
    """
    index = Index(model, labels)
    step = len(x) if model.method.needs_all_queries else max(1, SCORES_AT_ONCE // len(labels))
    for rows in spans(len(x), step):
        columns, ranked = index.search(x[rows], len(labels))
        scores = np.empty(ranked.shape)
        np.put_along_axis(scores, columns, ranked, axis=1)
        if model.method.correction is None:
            norms = np.square(model.map_queries(x[rows]), dtype=np.float64).sum(axis=1)
            scores = (norms[:, None] - scores**2) / 2
        yield scores


def cross_validated_calibration(model: Model, examples: Labelled) -> Calibration | None:
    """Chosen inside the training examples, with some of their classes playing the unseen."""
    rehearsals = list(rehearse(model, examples))
    if not rehearsals:
        warn("too few examples to hold some out, so classes will get no probabilities.")
        return None
    if examples.seen.sum() < 3 and not examples.seen.all():
        warn("two seen classes are too few to choose a shift, so unseen ones will seldom win.")
    return calibrate(rehearsals)


def rehearse(model: Model, examples: Labelled) -> Iterator[HeldOutScores]:
    """Fit again without some classes, and without a fifth of the others' examples, and score those.

    As many classes play the unseen as there are in truth, from a fifth to a half of them.
    """
    rng = np.random.default_rng(model.notes.get("seed", 0))
    classes = np.flatnonzero(examples.seen)
    share = np.clip(1 - examples.seen.mean(), 1 / REHEARSALS, 1 / 2)
    count = min(max(2, round(share * len(classes))), len(classes) - 2)
    order, parts = rng.permutation(classes), _parts(examples.right, rng)
    most = min(MOST_REHEARSED, max(100, SCORES_AT_ONCE // len(classes)))
    for part in range(REHEARSALS):
        progress.report("choosing the seen classes' shift", part, REHEARSALS)
        unseen = np.roll(order, part * len(order) // REHEARSALS)[:count]
        is_held = np.isin(examples.right, unseen) | (parts == part)
        if not is_held.any():
            continue
        try:
            refitted = _refit(model, examples.only(~is_held))
        except NotApplicable:
            continue
        held = examples.only(rng.permutation(np.flatnonzero(is_held))[:most])
        scores = np.vstack(list(class_scores(refitted, held.x, examples.labels[classes])))
        yield HeldOutScores(scores, np.searchsorted(classes, held.right), ~np.isin(classes, unseen))


def score_generalised(
    model: Model, source: np.ndarray, target: np.ndarray, train: PairRows, test: PairRows
) -> FoldScores:
    """Rank a fold's test examples against all classes, under a calibration chosen inside `train`.

    If `test` has no examples of seen classes, a fifth of each one's move there from `train`.
    `model` is fitted again, at its settings, to what is left, which is all that a correction sees.
    """
    if not np.isin(test.target, train.target).any():
        is_held = _parts(train.target, np.random.default_rng(model.notes.get("seed", 0))) == 0
        test = PairRows(
            *(np.concatenate([a, b[is_held]]) for a, b in zip(test, train, strict=True))
        )
        train = PairRows(*(rows[~is_held] for rows in train))
    test = PairRows(*(rows[np.argsort(test.source, kind="stable")] for rows in test))
    known = Labelled(source[train.source], train.target, target)
    model = _refit(model, known)
    calibration = cross_validated_calibration(model, known)
    order = classify(
        model, calibration, source[test.source], target, known.seen, len(target)
    ).classes
    ranks = 1 + (order == test.target[:, None]).argmax(axis=1)
    return FoldScores(test.source, order[:, :TOP], test, ranks, len(target))


def _parts(right: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Deal each class's examples into parts. A class's only example is in none."""
    order = np.lexsort((rng.random(len(right)), right))
    parts = np.empty(len(right), int)
    parts[order] = (
        np.arange(len(right)) - np.searchsorted(right[order], right[order])
    ) % REHEARSALS
    return np.where(np.bincount(right)[right] > 1, parts, -1)


def _refit(model: Model, examples: Labelled) -> Model:
    """`model`'s method at the settings that it was tuned to, on other examples."""
    training = examples.training(model.notes.get("seed", 0), model.notes.get("same_space", False))
    training, scaling = in_ordinary_units(training)
    recipe = recipe_of(model.method.mapping)
    best = max(model.notes.get("validation", ()), key=itemgetter("map"), default=recipe.middle())
    mapping = recipe.prepare(training)(**{name: best[name] for name in recipe.grid})
    return replace(
        model,
        mapping=scaling.then(mapping) if scaling else mapping,
        reference=reference_set(examples.x, model.method.correction),
    )
