"""Every measure of one fold's scores."""

from collections.abc import Sequence

import numpy as np

from hubless.evaluation.hubness import hubness
from hubless.formats.folds import FoldScores
from hubless.search.answers import Answers
from hubless.search.ranks import accuracy, search_accuracy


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
