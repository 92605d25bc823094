"""Search during a migration: shortlists from the old and the new index, re-ranked together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hubless.arrays import unit_length
from hubless.mappings.transforms import IDENTITY, Transform
from hubless.matching.model import Model
from hubless.migration.blending import Shortlist, fused, standardised
from hubless.migration.scoring import COSINE, Scorer, adapter_of
from hubless.search.blocks import MappedRows, spans
from hubless.search.engine import search

SHORTLIST = 100
QUERIES_AT_ONCE = 1024


class Paired(NamedTuple):
    """Row i of each is one document, or one query."""

    new: np.ndarray
    old: np.ndarray


class Reembedded(NamedTuple):
    """Distinct rows of the old index, and the new model's vectors for them."""

    rows: np.ndarray
    vectors: np.ndarray

    def places_of(self, rows: np.ndarray) -> np.ndarray:
        """In `vectors`, or −1 for a row that is not done."""
        order = self.rows.argsort()
        places = order[np.searchsorted(self.rows, rows, sorter=order).clip(max=len(order) - 1)]
        return np.where(self.rows[places] == rows, places, -1)


@dataclass(frozen=True, eq=False)
class Searcher:
    """
    model    from the new model's queries to the old documents
    adapter  from its mapped queries to vectors for the old index
    anchors  documents under both models, whose scores put those of a query on one scale
    """

    model: Model
    adapter: Transform
    anchors: Paired

    @classmethod
    def of(cls, model: Model, anchors: Paired, documents: np.ndarray) -> "Searcher":
        return cls(model, adapter_of(model, documents), anchors)

    @cached_property
    def on_mapped_vectors(self) -> "Searcher":
        """The same search, for documents that `model` has mapped already, as in its `Index`."""
        mapped = self.model.map_labels_precisely(self.anchors.old)
        mapping = replace(self.model.mapping, labels=IDENTITY)
        widths = self.model.dimensions[0], self.model.width
        model = replace(self.model, mapping=mapping, dimensions=widths)
        return Searcher.of(model, Paired(self.anchors.new, mapped), mapped)

    def adapt(self, queries: np.ndarray) -> np.ndarray:
        mapped = self.model.map_queries(queries).astype(np.float64)
        return self.adapter(mapped).astype(np.float32)

    def search(
        self,
        queries: np.ndarray,
        old: np.ndarray,
        k: int,
        done: Reembedded | None = None,
        old_queries: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        k = min(k, len(old))
        rows, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
        done = done if done and len(done.rows) else None
        for span in spans(len(queries) if k else 0, QUERIES_AT_ONCE):
            before = None if old_queries is None else old_queries[span]
            listed = self._shortlist(queries[span], old, max(k, SHORTLIST), done, before)
            blend = self._scores(queries[span], old, listed, done, before)
            best = np.where(listed < 0, np.inf, -blend).argsort(axis=1, kind="stable")[:, :k]
            rows[span], scores[span] = (np.take_along_axis(a, best, 1) for a in (listed, blend))
        return rows, scores

    def _shortlist(
        self,
        queries: np.ndarray,
        old: np.ndarray,
        depth: int,
        done: Reembedded | None,
        old_queries: np.ndarray | None,
    ) -> np.ndarray:
        """The best rows of each search that there is, in order, with −1 for a repeat."""
        asked = self.adapt(queries)
        asked = asked if old_queries is None else np.vstack([asked, old_queries])
        lists = np.vsplit(by_cosine(asked, old, depth), len(asked) // len(queries))
        if done:
            lists.append(done.rows[by_cosine(queries, done.vectors, depth)])
        rows = np.sort(np.hstack(lists), axis=1)
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = -1
        return rows

    def _scores(
        self,
        queries: np.ndarray,
        old: np.ndarray,
        rows: np.ndarray,
        done: Reembedded | None,
        old_queries: np.ndarray | None,
    ) -> np.ndarray:
        def standard(scorer: Scorer, asked: np.ndarray, at: tuple[np.ndarray, ...]) -> np.ndarray:
            features, (anchors, vectors, places) = scorer.queries(asked), at
            return standardised(scorer.at(features, vectors, places), features @ anchors.T)

        mapped_anchors, new_anchors, old_anchors = self._anchors
        scores = standard(self._scorer, queries, (mapped_anchors, old, rows))
        if old_queries is not None:
            scores = fused(scores, standard(COSINE, old_queries, (old_anchors, old, rows)))
        if done is None:
            return scores
        new = standard(COSINE, queries, (new_anchors, done.vectors, done.places_of(rows)))
        return Shortlist.of(scores, rows, old, old_anchors.mean(axis=0)).blended(new)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer.of(self.model)

    @cached_property
    def _anchors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        new, old = self.anchors
        return self._scorer.documents(old), COSINE.documents(new), COSINE.documents(old)

    def __getstate__(self) -> dict[str, object]:
        return {"model": self.model, "adapter": self.adapter, "anchors": self.anchors}


def by_cosine(queries: np.ndarray, documents: np.ndarray, k: int) -> np.ndarray:
    """The rows of each query's k best documents, which may be memory-mapped."""
    return search(unit_length(queries), MappedRows(documents, unit_length), k).labels
