"""The paired comparison by which every choice among methods is made.

Each method has a score for each held-out query. Queries of one group, such as one word or one
class, are not independent, so the standard errors are clustered by group.
"""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

MIN_STANDARD_ERRORS = 2.0  # by which a method must beat the default to replace it
Name = TypeVar("Name")
RESAMPLES = 2000


class Difference(NamedTuple):
    """The mean of one method's scores minus another's, and its standard error."""

    mean: float
    error: float

    @classmethod
    def of(cls, scores: np.ndarray, baseline: np.ndarray, groups: np.ndarray) -> "Difference":
        differences = scores - baseline
        totals, sizes = group_totals(differences, groups)
        residuals = totals - sizes * differences.mean()
        variance = (residuals**2).sum() * len(sizes) / max(len(sizes) - 1, 1)
        return cls(float(differences.mean()), float(np.sqrt(variance) / sizes.sum()))

    def upper_bound(self, errors: float) -> float:
        return self.mean + errors * self.error

    def is_significant(self, margin: float = 0.0) -> bool:
        """Whether the difference exceeds `margin` by `MIN_STANDARD_ERRORS`."""
        return self.mean - MIN_STANDARD_ERRORS * self.error > margin


def best_or_default(
    scores: Mapping[Name, np.ndarray], groups: np.ndarray, margin: float = 0.0
) -> Name:
    """The best of the methods that significantly beat the first one, or else the first."""
    default = next(iter(scores))
    gains = {name: Difference.of(scores[name], scores[default], groups) for name in scores}
    better = [name for name in scores if gains[name].is_significant(margin)]
    return max(better, key=lambda name: gains[name].mean, default=default)


def group_totals(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum of `values` in each group, and the size of each group."""
    position = np.unique(groups, return_inverse=True)[1]
    return np.bincount(position, values), np.bincount(position)


def paired_interval(differences: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean difference, resampling whole groups.

    A group is a source word or a class, with all its appearances in all folds.
    """
    totals, sizes = group_totals(differences, groups)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
    low, high = np.percentile([totals[d].sum() / sizes[d].sum() for d in draws], [2.5, 97.5])
    return float(low), float(high)
