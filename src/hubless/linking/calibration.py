"""Choosing the links, and the probability that each is right.

The probability is a logistic regression on six signs that need no known answers. Its coefficients
come from `python -m benchmarks.linkage calibrate`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from hubless.lexical.tfidf import ranks_within
from hubless.linking.assignment import heaviest_matching
from hubless.linking.comparison import View
from hubless.linking.weights import Evidence, chances, weighted_mean

COEFFICIENTS = {
    "chance": 2.73,
    "coverage": 2.81,
    "clarity": 0.70,
    "shortfall": 0.26,
    "copy": 23.24,
    "numbers": 1.20,
    "constant": -1.72,
}
PLAUSIBLE_SCORE = 0.1
ENOUGH_TEXT = 0.15  # a similarity of texts below this limits the confidence
COPY = 0.9  # the similarity above which two rows are nearly the same
FULL_WEIGHT = 0.1  # a column of numbers with less weight counts for less


def choose(evidence: Evidence, many: bool) -> np.ndarray:
    """The positions of the chosen links, in the order of the left rows."""
    links = evidence.links
    positive = np.flatnonzero(links.scores > 0)
    kept = links.only(positive)
    best = ranks_within(kept.queries, kept.scores) == 0 if many else heaviest_matching(kept)
    return np.sort(positive[best])


def confidences(
    signs: Mapping[str, np.ndarray], by: Mapping[str, float] = COEFFICIENTS
) -> np.ndarray:
    return np.minimum(expit(sum(by[name] * signs[name] for name in by)), signs["ceiling"])


def signs_of(
    evidence: Evidence, views: Sequence[View], chosen: np.ndarray, many: bool
) -> dict[str, np.ndarray]:
    """A few imaginary links in each estimate keep it sound for tables of a few rows."""
    links, corrected, weights, is_sure = evidence
    chance = chances(links, 0, many)[chosen]
    most, sure = links.shape[0] if many else min(links.shape), is_sure.sum()
    is_plausible, ones = links.scores[chosen] > PLAUSIBLE_SCORE, np.ones(len(chosen))

    is_numeric = np.array([view.is_numeric for view in views])
    by_view = np.stack([view.similarity for view in views], axis=1)
    similarity, of_text = weighted_mean(by_view, weights), weights * ~is_numeric
    text_similarity = weighted_mean(by_view, of_text / of_text.sum())
    sure_to_doubtful = (sure + 1) / ((is_plausible & ~is_sure[chosen]).sum() + 1)
    likeness = (_standardised(similarity, is_sure)[chosen] + 2).clip(-2, 1)

    nearness, trust = corrected[:, is_numeric], (weights[is_numeric] / FULL_WEIGHT).clip(max=1)
    typical = (np.nansum(nearness[is_sure], 0) + 0.4) / (np.isfinite(nearness[is_sure]).sum(0) + 1)
    agreement = (nearness[chosen] / typical.clip(min=0.05)).clip(0, 1) - 0.5
    return {
        # Two copies of a row get half each at most, and near numbers alone make no link.
        "ceiling": np.minimum(chance, text_similarity[chosen].clip(min=0) / ENOUGH_TEXT),
        # How far the link is ahead of its rivals.
        "chance": np.log(chance.clip(min=1e-3)),
        # The more rows have a plausible partner, the likelier it is that this one has.
        "coverage": ones * -np.log(1 - is_plausible.sum() / (most + 2)),
        # Where the sure links outnumber the doubtful ones, a link should be as good as they are.
        "clarity": max(np.log(sure_to_doubtful), 0) * likeness,
        # How much less alike the texts are than those of the sure links.
        "shortfall": _standardised(text_similarity, is_sure)[chosen].clip(-8, 0),
        "copy": (similarity[chosen] - COPY).clip(min=0),
        "numbers": np.nansum(agreement * trust, axis=1) / max(trust.sum(), 1),
        "constant": ones,
    }


def _standardised(similarity: np.ndarray, is_sure: np.ndarray) -> np.ndarray:
    """In standard deviations from the sure links' mean. The imaginary ones have 0.6 ± 0.1."""
    sure = similarity[is_sure]
    mean = (sure.sum() + 0.6 * 2.5) / (len(sure) + 2.5)
    return (similarity - mean) / np.sqrt((((sure - mean) ** 2).sum() + 0.01 * 3) / (len(sure) + 3))
