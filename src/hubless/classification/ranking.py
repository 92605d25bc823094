"""Ranking classes for examples, with the scores of the seen classes calibrated."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from hubless.classification.measures import calibration_error, macro_accuracy, seen_and_unseen
from hubless.index.index import Index
from hubless.matching.model import Model
from hubless.matching.record import Calibration
from hubless.search.blocks import spans

SCORES_AT_ONCE = 2**21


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
