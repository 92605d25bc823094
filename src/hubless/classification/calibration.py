"""From a method's scores to probabilities of classes, some of them seen in training.

A method scores the classes that it was fitted to higher, so nearly every example goes to one.
Chao et al. (2016) lower their scores by a shift. Their scores also say more than those of unseen
classes, so here each group has its own slope as well, as in a multinomial logit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import minimize
from scipy.special import log_softmax

from hubless.matching.record import Calibration

MIN_SLOPE = 1e-3  # in deviations of the scores: a group's order must stay as it is
PRIOR = 0.01  # the weight of a squared parameter against one example, lest an easy fit diverge
SMOOTHED_SHARE = 1 / 8


class HeldOutScores(NamedTuple):
    """Held-out examples' `scores` for all classes, their `right` columns, and the `seen` ones."""

    scores: np.ndarray
    right: np.ndarray
    seen: np.ndarray

    def weights(self) -> np.ndarray:
        """Each class weighs alike within its group, and each group has a weight of 1."""
        weights, groups = 1 / np.bincount(self.right)[self.right], self.seen[self.right].astype(int)
        return weights / np.bincount(groups, weights)[groups]

    def among_unseen(self) -> "HeldOutScores":
        rows, columns = ~self.seen[self.right], np.flatnonzero(~self.seen)
        right = np.searchsorted(columns, self.right[rows])
        return HeldOutScores(self.scores[rows][:, columns], right, self.seen[columns])


def calibrate(folds: Sequence[HeldOutScores]) -> Calibration:
    """The slopes of greatest likelihood, then the shift of greatest H, then the temperature."""
    unit = float(np.mean([f.scores.std(axis=1).mean() for f in folds])) or 1.0
    folds = [f._replace(scores=f.scores / unit) for f in folds]
    if not all(0 < f.seen[f.right].mean() < 1 for f in folds):
        slope = _temperature(folds) / unit
        return Calibration(slope, slope, 0.0, slope)

    features = [[f.scores * f.seen, f.scores * ~f.seen, -1.0 * f.seen] for f in folds]
    seen_slope, unseen_slope, _ = _likeliest(folds, features, [MIN_SLOPE] * 2 + [None])
    sloped = [
        f._replace(scores=f.scores * np.where(f.seen, seen_slope, unseen_slope)) for f in folds
    ]
    shift = best_shift(sloped)
    factor = _temperature([f._replace(scores=f.scores - shift * f.seen) for f in sloped])
    alone = _temperature([f.among_unseen() for f in folds])
    return Calibration(
        factor * seen_slope / unit, factor * unseen_slope / unit, factor * shift, alone / unit
    )


def best_shift(folds: Sequence[HeldOutScores], smoothed_share: float = SMOOTHED_SHARE) -> float:
    """The shift at which H, the harmonic mean of the two groups' accuracies, peaks.

    An example changes sides once the shift passes the lead of its best seen class. H is jagged
    from one such lead to the next, so it is averaged over a share of them.
    """
    parts = []
    for fold in folds:
        scores, right, seen = fold
        groups = np.where(seen, scores, -np.inf), np.where(seen, -np.inf, scores)
        gains = [fold.weights() * (group.argmax(axis=1) == right) for group in groups]
        parts.append([groups[0].max(axis=1) - groups[1].max(axis=1), *gains])
    table = np.hstack(parts)
    leads, as_seen, as_unseen = table[:, np.argsort(table[0], kind="stable")]
    seen_right, unseen_right = as_seen.sum() - as_seen.cumsum(), as_unseen.cumsum()
    h = seen_right * unseen_right / (seen_right + unseen_right).clip(min=1e-12)
    peak = int(uniform_filter1d(h, int(smoothed_share * len(h)) | 1, mode="constant").argmax())
    return float(leads[peak : peak + 2].mean())


def _temperature(folds: Sequence[HeldOutScores]) -> float:
    return _likeliest(folds, [[f.scores] for f in folds], [MIN_SLOPE])[0]


def _likeliest(
    folds: Sequence[HeldOutScores],
    features: Sequence[Sequence[np.ndarray]],
    least: Sequence[float | None],
) -> list[float]:
    """The θ ≥ `least` under which softmax(Σ θᵢ featureᵢ) best fits the right classes."""
    weights = [f.weights() for f in folds]
    prior = PRIOR * sum(map(np.sum, weights)) / sum(map(len, weights))

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = prior * theta @ theta, 2 * prior * theta
        for fold, own, weight in zip(folds, features, weights, strict=True):
            right = np.arange(len(weight)), fold.right
            logs = log_softmax(sum(t * part for t, part in zip(theta, own, strict=True)), axis=1)
            errors = np.exp(logs)
            errors[right] -= 1
            value -= weight @ logs[right]
            gradient += [weight @ (errors * part).sum(axis=1) for part in own]
        return value, gradient

    bounds = [(bound, None) for bound in least]
    return minimize(loss, np.ones(len(least)), jac=True, bounds=bounds).x.tolist()
