"""Each route simulated on the sample, where the new model's own ranking is known.

A sample of n out of N documents holds 10 n / N of a query's top 10. Where that is few, some
queries have them and others none, so the best are picked from all queries' scores together.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hubless.migration.blending import Shortlist, fused
from hubless.migration.routes import ADAPT, FUSED, HALF_WAY, OLD, RERANK
from hubless.migration.scoring import COSINE
from hubless.migration.searcher import Searcher
from hubless.migration.simulation import TOP
from hubless.migration.validation import CrossScores, Samples, Validated, cosines

ENOUGH_FOR_A_QUERY = 4
MIN_PICKED = 100
# How far a query's tenth score under one route follows that under another.
SHARED_LEVEL = 0.85
# Points that an interval allows for picking together, and for each halving that the sample lacks.
EXTRA_MARGIN, MARGIN_PER_HALVING = 2.0, 1.5


def forecast(
    searcher: Searcher, validated: Validated, samples: Samples, shares: Sequence[float]
) -> list[dict[str, Any]]:
    """For each route and share, the overlap with the new model's top 10 and its interval."""
    queries, documents = validated.truth.shape
    wanted = TOP * documents / samples.indexed
    depth = max(wanted, min(MIN_PICKED / queries, TOP))
    halvings = np.log2(depth / wanted)
    extra = EXTRA_MARGIN * (documents < samples.indexed) + MARGIN_PER_HALVING * halvings
    level = _tenth_scores(searcher, samples, depth / documents)
    truth = _picked(validated.truth, depth, level)
    rows = []
    for route, share, scores in _simulated_scores(validated, samples, shares):
        hits, picked = (_picked(scores, depth, level) & truth).sum(axis=1), truth.sum(axis=1)
        overlap = hits.sum() / picked.sum()
        margin = 100 * 1.96 * np.linalg.norm(hits - overlap * picked) / picked.sum() + extra
        mean, low, high = np.clip(100 * overlap + np.array([0, -margin, margin]), 0, 100).tolist()
        rows.append({"route": route, "share": share, "overlap10": mean, "low": low, "high": high})
    return rows


def _simulated_scores(
    validated: Validated, samples: Samples, shares: Sequence[float]
) -> Iterator[tuple[str, float, np.ndarray]]:
    """The sample's documents get done in their order, and the first stand for those of the fit."""
    queries, documents = samples.tested
    old = samples.pairs.old[documents]
    done_at = (np.arange(len(old)) + 0.5) / len(old)
    is_fitted = done_at < len(samples.pairs.old) / samples.indexed

    def in_use(scores: CrossScores) -> np.ndarray:
        return np.where(is_fitted, scores.seen, scores.unseen)

    moving = {HALF_WAY: in_use(validated.reranked)}
    if samples.old_queries is not None:
        before = cosines(samples.old_queries[queries], old)
        moving[FUSED] = fused(moving[HALF_WAY], before)
        yield OLD, 0.0, before
    yield ADAPT, 0.0, in_use(validated.adapted)
    yield RERANK, 0.0, moving[HALF_WAY]
    centre = COSINE.documents(old).mean(axis=0)
    for route, scores in moving.items():
        rows = np.broadcast_to(np.arange(len(old)), scores.shape)
        shortlist = Shortlist.of(scores, rows, old, centre)
        for share in shares:
            known = np.where(done_at < share, validated.truth, np.nan)
            yield route, share, shortlist.blended(known)


def _tenth_scores(searcher: Searcher, samples: Samples, share: float) -> np.ndarray:
    """For each tested query, the score that this share of the old index reaches."""
    k = max(1, round(share * len(samples.documents)))
    return searcher.search(samples.queries[samples.tested[0]], samples.documents, k)[1][:, -1:]


def _picked(scores: np.ndarray, depth: float, level: np.ndarray) -> np.ndarray:
    """A mask of the best documents, `depth` for a query on average."""
    together = depth < ENOUGH_FOR_A_QUERY
    rows = (scores - SHARED_LEVEL * level).reshape(1, -1) if together else scores
    count = round(depth * (len(scores) if together else 1))
    picked = np.zeros(rows.shape, bool)
    np.put_along_axis(picked, np.argpartition(-rows, count - 1, axis=1)[:, :count], True, 1)
    return picked.reshape(scores.shape)
