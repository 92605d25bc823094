"""How unevenly labels are retrieved (Radovanović, Nanopoulos and Ivanović, 2010)."""

import numpy as np


def occurrences(top: np.ndarray, k: int, candidates: int) -> np.ndarray:
    """N_k: how many queries have a candidate among their first k, for all, in no given order."""
    counts = np.unique(top[:, :k], return_counts=True)[1]
    return np.pad(counts, (0, candidates - len(counts)))


def skewness(counts: np.ndarray) -> float:
    """The population skewness, and 0 where all counts are equal."""
    deviations = counts - counts.mean()
    variance = np.mean(deviations**2)
    return float(np.mean(deviations**3) / variance**1.5) if variance else 0.0


def hubness(top: np.ndarray, candidates: int) -> dict[str, float]:
    return {f"n{k}": skewness(occurrences(top, k, candidates)) for k in (1, 10)}
