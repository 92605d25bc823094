"""A bootstrap confidence interval for the difference between two methods."""

import numpy as np

from hubless.matching.selection.comparison import group_totals

RESAMPLES = 2000


def paired_interval(differences: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean difference, resampling whole groups.

    A group is a source word or a class, with all its appearances in all folds.
    """
    totals, sizes = group_totals(differences, groups)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
    low, high = np.percentile([totals[d].sum() / sizes[d].sum() for d in draws], [2.5, 97.5])
    return float(low), float(high)
