"""Merging two models' scores, which are on unrelated scales, into one ranking.

Standardising them is not enough. A query's best documents are similar, and the new model rates them
higher or lower together, so those that happen to be embedded again would overtake a better one that
is not. So Gaussian process regression predicts the residual, which is the new score minus the old,
for the similar documents that have no new vector.
"""

from typing import NamedTuple

import numpy as np

from hubless.arrays import unit_length
from hubless.search.blocks import spans

OLD_MODEL_WEIGHT = 0.5  # beside the mapped score's 1
TOP_CANDIDATES = 24  # of a query's documents, those that enter the regression
# The variances of the parts of a residual, relative to a document's own noise: a part that all
# documents share, one that depends on the score, and one that depends on the direction.
COMMON, BY_SCORE, BY_DIRECTION = 3.0, 0.2, 10.0
SHARPNESS = 1.5
MIN_WEIGHT, MAX_WEIGHT = 0.25, 0.75  # of the new score, as more of the top are embedded again
SELECTION_BIAS = 0.5  # taken from a known residual, because some of many are high by chance


def standardised(scores: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """A row a query, in standard deviations of its `typical` scores above their mean."""
    spread = typical.std(axis=1, keepdims=True, dtype=np.float64)
    return (scores - typical.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)


def fused(mapped: np.ndarray, old: np.ndarray) -> np.ndarray:
    return (mapped + OLD_MODEL_WEIGHT * old) / (1 + OLD_MODEL_WEIGHT)


class Shortlist(NamedTuple):
    """Standardised scores from old vectors, the places of the best, and their residuals' kernel."""

    scores: np.ndarray
    top: np.ndarray
    kernel: np.ndarray

    @classmethod
    def of(
        cls, scores: np.ndarray, rows: np.ndarray, old: np.ndarray, centre: np.ndarray
    ) -> "Shortlist":
        """`scores` are for those `rows` of `old`, and NaN where there is none."""
        count = min(TOP_CANDIDATES, np.isfinite(scores).sum(axis=1).min())
        top = np.argsort(-scores, axis=1, kind="stable")[:, :count]
        best, rows = (np.take_along_axis(part, top, 1) for part in (scores, rows))
        kernel = COMMON + BY_SCORE * best[:, :, None] * best[:, None, :]
        for span in spans(len(rows), 128):
            directions = unit_length(unit_length(old[rows[span].ravel()]) - centre)
            directions = directions.reshape(*rows[span].shape, -1)
            kernel[span] += BY_DIRECTION * np.exp(SHARPNESS * (directions @ directions.mT - 1))
        return cls(scores, top, kernel)

    def blended(self, new: np.ndarray) -> np.ndarray:
        """`new` is the new model's standardised scores, and NaN for a document that is not done."""
        residuals = new - self.scores
        leading = np.take_along_axis(residuals, self.top, 1)
        known = np.isfinite(leading)
        among_known = self.kernel * known[:, :, None] * known[:, None, :] + np.eye(known.shape[1])
        weights = np.linalg.solve(among_known, np.nan_to_num(leading)[..., None])
        predicted = (self.kernel @ weights)[..., 0]

        expected = np.empty_like(residuals)
        expected[:] = predicted[:, 2 * known.shape[1] // 3 :].mean(axis=1, keepdims=True)
        np.put_along_axis(expected, self.top, predicted, 1)
        weight = MIN_WEIGHT + (MAX_WEIGHT - MIN_WEIGHT) * known.mean(axis=1, keepdims=True) ** 2
        change = np.where(np.isnan(residuals), expected, residuals - SELECTION_BIAS)
        return self.scores + weight * change
