"""How sure a lead of one method over another is."""

import numpy as np

RESAMPLES = 2000


def group_totals(differences: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    position = np.unique(groups, return_inverse=True)[1]
    return np.bincount(position, differences), np.bincount(position)


def standard_error(differences: np.ndarray, groups: np.ndarray) -> float:
    """Of the mean of paired differences, where only whole groups are independent."""
    totals, sizes = group_totals(differences, groups)
    residuals = totals - sizes * differences.mean()
    return float(np.sqrt((residuals**2).sum() * len(sizes) / max(len(sizes) - 1, 1)) / sizes.sum())


def paired_interval(differences: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean difference, resampling whole groups.

    A group is a source word or a class, with all its appearances in all folds.
    """
    totals, sizes = group_totals(differences, groups)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
    low, high = np.percentile([totals[d].sum() / sizes[d].sum() for d in draws], [2.5, 97.5])
    return float(low), float(high)
