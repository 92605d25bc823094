"""The weight of each way to compare rows, learned from two tables with no known answers.

Each similarity is first corrected for hubs, as CSLS does. The links that are beyond doubt then
stand for matches. A table lists a thing once, so the other candidates of their rows are
cannot-links. The weights are Fisher's discriminant between the two, with none below zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from hubless.lexical.tfidf import ranks_within
from hubless.linking.assignment import Links
from hubless.linking.comparison import View
from hubless.linking.confidence import marginals

RUNNERS_UP = 5
RIVALS = 3
SLOPE = 30  # log odds for each unit of score
SURE_SCORE, SURE_CHANCE = 0.2, 0.9
PRIOR_LINKS = 10  # the first weights count for as much as this many sure links
ROUNDS = 3


class Evidence(NamedTuple):
    """`corrected` has a row for each link and a column for each view, and NaN for an empty cell."""

    links: Links
    corrected: np.ndarray
    weights: np.ndarray
    is_sure: np.ndarray


def weigh(links: Links, views: Sequence[View], many: bool) -> Evidence:
    # With `many`, a right row that is near to many left rows is popular, and no hub.
    sides = [links.queries] if many else [links.queries, links.labels]
    corrected = np.stack([_without_hubs(view.similarity, sides) for view in views], axis=1)
    weights = first = np.array([view.first_weight for view in views], np.float32)
    weights /= weights.sum()
    for round_ in range(ROUNDS + 1):
        links = links._replace(scores=weighted_mean(corrected, weights))
        is_sure = chances(links, SURE_SCORE, many) > SURE_CHANCE
        if round_ == ROUNDS or not (is_rival := _rivals(links.scores, is_sure, sides)).any():
            break
        learned, count = _discriminant(corrected[is_sure], corrected[is_rival]), is_sure.sum()
        weights = ((count * learned + PRIOR_LINKS * first) / (count + PRIOR_LINKS)).astype("f4")
    return Evidence(links, corrected, weights, is_sure)


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """An empty cell is no evidence, so the others share its weight, up to twice their own."""
    filled = np.maximum(~np.isnan(values) @ weights, 0.5)
    return (np.nan_to_num(values) @ weights / filled).astype(float)


def chances(links: Links, threshold: float, many: bool) -> np.ndarray:
    """Each link's probability, where a score of `threshold` is as likely as no partner."""
    if many:  # each link gets a right row of its own, which no other competes for
        links = links._replace(labels=np.arange(len(links.labels)))
    return marginals(links, SLOPE * (links.scores - threshold))


def _rivals(scores: np.ndarray, is_sure: np.ndarray, sides: list[np.ndarray]) -> np.ndarray:
    """Which links are among the best of a row that has another, sure link."""
    is_near = np.zeros_like(is_sure)
    for side in sides:
        asked = np.flatnonzero(np.isin(side, side[is_sure]))
        is_near[asked[ranks_within(side[asked], scores[asked]) < RIVALS]] = True
    return is_near & ~is_sure


def _without_hubs(similarity: np.ndarray, sides: list[np.ndarray]) -> np.ndarray:
    """Less the mean similarity of each row's runners-up. The best may be its partner."""
    values, corrected = np.nan_to_num(similarity), similarity.copy()
    for side in sides:
        ranks = ranks_within(side, values)
        totals = np.bincount(side, values * ((ranks > 0) & (ranks <= RUNNERS_UP)))
        corrected -= totals[side] / (RUNNERS_UP * len(sides))
    return corrected


def _discriminant(matches: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Scaled so that the weights of a typical match's filled cells add up to 1."""
    means, scatter = [], np.zeros((matches.shape[1],) * 2)
    for rows in (matches, rivals):
        means.append(np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0).clip(min=1))
        centred = np.nan_to_num(rows - means[-1])
        scatter += centred.T @ centred / (2 * len(rows))
    filled = (~np.isnan(matches)).mean(axis=0)
    doubt = 0.05 * filled * PRIOR_LINKS / (len(matches) + PRIOR_LINKS)
    root = np.linalg.cholesky(scatter + np.diag(0.1 * np.diag(scatter) + doubt + 1e-4))
    weights = nnls(root.T, np.linalg.solve(root, (means[0] - means[1]) * filled))[0]
    return weights / max(weights @ filled, 1e-9)
