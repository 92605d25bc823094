"""One list from two models' scores, which as they come have nothing to do with each other.

To standardise them is not enough. The best documents of a query are alike, and the new model rates
them all higher or lower together, so those that happen to be done would overtake a better one that
is not. Hence each surprise, the new score less the old, is passed on to the similar documents that
are not done, by Gaussian process regression.
"""

from typing import NamedTuple

import numpy as np

from hubless.arrays import unit_length
from hubless.search.blocks import spans

OLD_MODEL_WEIGHT = 0.5  # beside the mapped score's 1
LEADERS = 24  # of a query's documents, those that pass surprises on
# The variance of a surprise, over the part that is a document's own: the part that all share, that
# which goes with the score, and that which goes with the direction.
COMMON, BY_SCORE, BY_DIRECTION = 3.0, 0.2, 10.0
SHARPNESS = 1.5
LEAST_TRUST, MOST_TRUST = 0.25, 0.75  # in the new score, as the leaders get done
HANDICAP = 0.5  # of a known surprise: of many, some are high by luck


def standardised(scores: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """A row a query, in standard deviations of its `typical` scores above their mean."""
    spread = typical.std(axis=1, keepdims=True, dtype=np.float64)
    return (scores - typical.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)


def fused(mapped: np.ndarray, old: np.ndarray) -> np.ndarray:
    return (mapped + OLD_MODEL_WEIGHT * old) / (1 + OLD_MODEL_WEIGHT)


class Shortlist(NamedTuple):
    """Standardised scores from old vectors, the places of the best, and their surprises' kernel."""

    scores: np.ndarray
    leaders: np.ndarray
    kernel: np.ndarray

    @classmethod
    def of(
        cls, scores: np.ndarray, rows: np.ndarray, old: np.ndarray, centre: np.ndarray
    ) -> "Shortlist":
        """`scores` are for those `rows` of `old`, and NaN where there is none."""
        count = min(LEADERS, np.isfinite(scores).sum(axis=1).min())
        leaders = np.argsort(-scores, axis=1, kind="stable")[:, :count]
        best, rows = (np.take_along_axis(part, leaders, 1) for part in (scores, rows))
        kernel = COMMON + BY_SCORE * best[:, :, None] * best[:, None, :]
        for span in spans(len(rows), 128):
            directions = unit_length(unit_length(old[rows[span].ravel()]) - centre)
            directions = directions.reshape(*rows[span].shape, -1)
            kernel[span] += BY_DIRECTION * np.exp(SHARPNESS * (directions @ directions.mT - 1))
        return cls(scores, leaders, kernel)

    def blended(self, new: np.ndarray) -> np.ndarray:
        """`new` is the new model's standardised scores, and NaN for a document that is not done."""
        surprises = new - self.scores
        leading = np.take_along_axis(surprises, self.leaders, 1)
        known = np.isfinite(leading)
        among_known = self.kernel * known[:, :, None] * known[:, None, :] + np.eye(known.shape[1])
        weights = np.linalg.solve(among_known, np.nan_to_num(leading)[..., None])
        passed_on = (self.kernel @ weights)[..., 0]

        expected = np.empty_like(surprises)
        expected[:] = passed_on[:, 2 * known.shape[1] // 3 :].mean(axis=1, keepdims=True)
        np.put_along_axis(expected, self.leaders, passed_on, 1)
        trust = LEAST_TRUST + (MOST_TRUST - LEAST_TRUST) * known.mean(axis=1, keepdims=True) ** 2
        return self.scores + trust * np.where(np.isnan(surprises), expected, surprises - HANDICAP)
