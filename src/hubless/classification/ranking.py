"""Ranking classes for examples, and measures of it in percent, averaged over classes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from hubless.arrays import squared_norms
from hubless.index.index import Index
from hubless.matching.model import Model
from hubless.matching.record import Calibration
from hubless.search.blocks import spans
from hubless.search.ranks import macro_accuracy

SCORES_AT_ONCE = 2**21
BINS = 10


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
        if model.method.correction is None and not model.record.scores_are_cosines:
            norms = squared_norms(model.map_queries(x[rows]))
            scores = (norms[:, None] - scores**2) / 2
        yield scores


def seen_and_unseen(
    right: np.ndarray, is_hit: np.ndarray, seen: np.ndarray
) -> dict[str, float | None]:
    """The accuracy on `seen` classes and on the others, and the harmonic mean of the two."""
    on_seen, on_unseen = (macro_accuracy(right[g], is_hit[g]) for g in (seen[right], ~seen[right]))
    if on_seen is None or on_unseen is None:
        return {"seen": on_seen, "unseen": on_unseen, "h": None}
    h = 2 * on_seen * on_unseen / (on_seen + on_unseen or 1)
    return {"seen": on_seen, "unseen": on_unseen, "h": h}


def calibration_error(confidence: np.ndarray, is_hit: np.ndarray) -> float:
    """The mean gap between the best class's probability and its accuracy, in ten equal bins."""
    bins = np.minimum((BINS * confidence).astype(int), BINS - 1)
    return float(100 * np.abs(np.bincount(bins, confidence - is_hit)).sum() / len(confidence))
