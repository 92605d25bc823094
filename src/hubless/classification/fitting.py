"""Fitting a model to examples of classes, and calibrating it by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.classification.calibration import HeldOutScores, calibrate
from hubless.classification.ranking import SCORES_AT_ONCE, class_scores, classify
from hubless.errors import InputError, warn
from hubless.evaluation.protocol import TOP
from hubless.formats.folds import FoldScores, PairRows
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model
from hubless.matching.record import Calibration
from hubless.matching.reference import reference_set
from hubless.matching.selection.classes import DEFAULT
from hubless.matching.selection.tuning import refit

FOLDS = 5
MAX_HELD_OUT = 1500  # examples
FEW_CLASSES = 200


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


def fit_classes(
    method: Method,
    examples: Labelled,
    names: Sequence[str],
    seed: int = 0,
    same_space: bool = False,
) -> Model:
    """A model that records the names of the seen classes, and its calibration."""
    if examples.seen.sum() < 2:
        raise InputError(
            f"all examples are of the class {names[examples.right[0]]!r}. Give examples of "
            "more than one class."
        )
    training = examples.training(seed, same_space)
    if method.mapping == AUTO and not training.has_classes and examples.seen.sum() < FEW_CLASSES:
        # With so few examples a class, `auto` would take them for pairs of words.
        method = method._replace(mapping=DEFAULT)
    model = fit_model(method, training)
    seen = [name for name, is_seen in zip(names, examples.seen, strict=True) if is_seen]
    return model.with_record(seen=seen, calibration=cross_validated_calibration(model, examples))


def cross_validated_calibration(model: Model, examples: Labelled) -> Calibration | None:
    """Chosen inside the training examples, with some of their classes held out as unseen."""
    folds = list(held_out_scores(model, examples))
    if not folds:
        warn("too few examples to hold some out, so classes will get no probabilities.")
        return None
    if examples.seen.sum() < 3 and not examples.seen.all():
        warn("two seen classes are too few to choose a shift, so unseen ones will seldom win.")
    return calibrate(folds)


def held_out_scores(model: Model, examples: Labelled) -> Iterator[HeldOutScores]:
    """Fit again without some classes, and without a fifth of the others' examples, and score those.

    The share of classes held out is that of the unseen ones, kept between a fifth and a half.
    """
    rng = np.random.default_rng(model.record.seed)
    classes = np.flatnonzero(examples.seen)
    share = np.clip(1 - examples.seen.mean(), 1 / FOLDS, 1 / 2)
    count = min(max(2, round(share * len(classes))), len(classes) - 2)
    order, parts = rng.permutation(classes), _fold_numbers(examples.right, rng)
    most = min(MAX_HELD_OUT, max(100, SCORES_AT_ONCE // len(classes)))
    for part in range(FOLDS):
        progress.report("choosing the seen classes' shift", part, FOLDS)
        unseen = np.roll(order, part * len(order) // FOLDS)[:count]
        is_held = np.isin(examples.right, unseen) | (parts == part)
        if not is_held.any():
            continue
        try:
            fold_model = refitted(model, examples.only(~is_held))
        except NotApplicable:
            continue
        held = examples.only(rng.permutation(np.flatnonzero(is_held))[:most])
        scores = np.vstack(list(class_scores(fold_model, held.x, examples.labels[classes])))
        yield HeldOutScores(scores, np.searchsorted(classes, held.right), ~np.isin(classes, unseen))


def _fold_numbers(right: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Split each class's examples evenly into folds. A class's only example gets −1."""
    order = np.lexsort((rng.random(len(right)), right))
    parts = np.empty(len(right), int)
    parts[order] = (np.arange(len(right)) - np.searchsorted(right[order], right[order])) % FOLDS
    return np.where(np.bincount(right)[right] > 1, parts, -1)


def refitted(model: Model, examples: Labelled) -> Model:
    """`model` at the settings that it was tuned to, fitted to other examples."""
    training = examples.training(model.record.seed, model.record.same_space)
    recipe = recipe_of(model.method.mapping, (model.record.parameters or {}).get("grids"))
    mapping = refit(recipe, model.record.tuned_settings, training)
    reference = reference_set(examples.x, model.method.correction)
    return replace(model, mapping=mapping, reference=reference)


def score_generalised(
    model: Model, source: np.ndarray, target: np.ndarray, train: PairRows, test: PairRows
) -> FoldScores:
    """Rank a fold's test examples against all classes, under a calibration chosen inside `train`.

    If `test` has no examples of seen classes, a fifth of each one's move there from `train`.
    `model` is fitted again, at its settings, to what is left, which is all that a correction sees.
    """
    if not np.isin(test.target, train.target).any():
        is_held = _fold_numbers(train.target, np.random.default_rng(model.record.seed)) == 0
        test = PairRows(*(np.append(a, b[is_held]) for a, b in zip(test, train, strict=True)))
        train = train.only(~is_held)
    test = test.only(np.argsort(test.source, kind="stable"))
    known = Labelled(source[train.source], train.target, target)
    model = refitted(model, known)
    calibration = cross_validated_calibration(model, known)
    order, _ = classify(model, calibration, source[test.source], target, known.seen, len(target))
    ranks = 1 + (order == test.target[:, None]).argmax(axis=1)
    return FoldScores(test.source, order[:, :TOP], test, ranks, len(target))
