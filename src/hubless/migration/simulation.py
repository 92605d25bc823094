"""Each route run for real, and measured on known answers or on the new model's own ranking."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hubless import progress
from hubless.migration.routes import ADAPT, FUSED, HALF_WAY, NEW, OLD, RERANK, SHARES
from hubless.migration.searcher import Reembedded, Searcher, by_cosine
from hubless.search.ranks import Answers, search_accuracy

TOP = 10


class JudgedQueries(NamedTuple):
    """Queries by the new model and perhaps by the old, with the rows of their right documents."""

    new: np.ndarray
    old: np.ndarray | None
    answers: Answers

    @classmethod
    def of(cls, new: np.ndarray, old: np.ndarray | None, pairs: np.ndarray) -> "JudgedQueries":
        """Those of the queries that `pairs`, rows of (query, document), answer."""
        queries, documents = np.unique(pairs, axis=0).T
        rows, places = np.unique(queries, return_inverse=True)
        return cls(new[rows], None if old is None else old[rows], Answers(places, documents))

    def only(self, part: slice) -> "JudgedQueries":
        start, stop, _ = part.indices(len(self.new))
        queries, documents = self.answers
        kept = (start <= queries) & (queries < stop)
        answers = Answers(queries[kept] - start, documents[kept])
        return JudgedQueries(self.new[part], None if self.old is None else self.old[part], answers)


def found_by(
    route: str, searcher: Searcher, asked: JudgedQueries, old: np.ndarray, done: Reembedded | None
) -> np.ndarray:
    """The rows of each query's top 10."""
    if route == ADAPT:
        return by_cosine(searcher.adapt(asked.new), old, TOP)
    if route == OLD and asked.old is not None:
        return by_cosine(asked.old, old, TOP)
    if route == NEW and done is not None:
        return done.rows[by_cosine(asked.new, done.vectors, TOP)]
    before = asked.old if route == FUSED else None
    return searcher.search(asked.new, old, TOP, None if route == RERANK else done, before)[0]


def accuracy_of(found: np.ndarray, answers: Answers) -> dict[str, float]:
    hits = found[answers.queries] == answers.labels[:, None]
    missed = TOP + 1 + np.arange(len(hits))  # distinct, as right answers that tie take turns
    measures = search_accuracy(answers, np.where(hits.any(axis=1), hits.argmax(axis=1) + 1, missed))
    return {name: measures[name] for name in ("mrr10", "ndcg10")}


def overlaps(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each query, the percentage of `truth` that is in `found`."""
    return 100 * (truth[:, :, None] == found[:, None, :]).any(axis=2).mean(axis=1)


def simulate(
    searcher: Searcher,
    asked: JudgedQueries,
    old: np.ndarray,
    new: np.ndarray,
    order: np.ndarray,
    shares: Sequence[float] = SHARES,
) -> list[dict[str, Any]]:
    """Every route's true figures, where `new` has all documents and they are done in `order`."""
    truth = by_cosine(asked.new, new, TOP)
    runs = [(OLD, 0.0), (ADAPT, 0.0), (RERANK, 0.0)]
    runs += [(route, share) for route in (HALF_WAY, FUSED) for share in shares] + [(NEW, 1.0)]
    measured: list[dict[str, Any]] = []
    for route, share in runs:
        if asked.old is not None or route not in (OLD, FUSED):
            progress.report("simulating", len(measured), len(runs))
            rows = order[: round(share * len(old))]
            found = found_by(route, searcher, asked, old, Reembedded(rows, new[rows]))
            figures = accuracy_of(found, asked.answers)
            figures["overlap10"] = float(overlaps(found, truth).mean())
            measured.append({"route": route, "share": share, **figures})
    return measured
