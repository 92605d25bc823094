"""Accuracy, and how unevenly labels are retrieved (Radovanović, Nanopoulos and Ivanović, 2010)."""

from collections.abc import Sequence

import numpy as np

from hubless.formats.folds import FoldScores
from hubless.search.ranks import Answers, accuracy, search_accuracy


def answers_of(scores: FoldScores) -> Answers:
    return Answers(np.searchsorted(scores.queries, scores.right.source), scores.right.target)


def measure_distinct(
    scores: FoldScores, source_keys: Sequence[str], target_keys: Sequence[str]
) -> dict[str, float]:
    """MAP and Acc_1 over the queries, if any, for which the same string is no right answer."""
    asked, right = scores.right
    is_same = [source_keys[a] == target_keys[b] for a, b in zip(asked, right, strict=True)]
    kept = ~np.isin(asked, asked[is_same])
    if not kept.any():
        return {}
    answers = Answers(np.unique(asked[kept], return_inverse=True)[1], right[kept])
    found = accuracy(answers, scores.ranks[kept])
    return {f"{metric}_distinct": found[metric] for metric in ("map", "acc1")}


def measure_search(scores: FoldScores) -> dict[str, float]:
    return search_accuracy(answers_of(scores), scores.ranks)


def measure(scores: FoldScores) -> dict[str, float]:
    """Accuracy and hubness."""
    return accuracy(answers_of(scores), scores.ranks) | hubness(scores.top, scores.candidates)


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
