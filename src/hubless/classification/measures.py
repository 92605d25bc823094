"""Measures of classifying, in percent. Accuracies are averaged over classes (Xian et al.)."""

import numpy as np

BINS = 10


def macro_accuracy(right: np.ndarray, is_hit: np.ndarray) -> float | None:
    """None where there are no examples."""
    if not len(right):
        return None
    classes = np.unique(right, return_inverse=True)[1]
    return float(100 * (np.bincount(classes, is_hit) / np.bincount(classes)).mean())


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
