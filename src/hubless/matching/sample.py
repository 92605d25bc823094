"""Whether a sample of queries shows hubs, which a correction should demote, or popular labels.

A query whose first hit wins clearly is probably answered by it. If that hit is less near to the
other queries than its runners-up are, then nearness to many queries is a sign of a wrong answer.
"""

from typing import NamedTuple

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.self_adapter import best_by_csls
from hubless.mappings.training import first_rows, row_ids
from hubless.search.blocks import MappedRows
from hubless.search.engine import search

MIN_QUERIES = 50
MAX_QUERIES = 3000
SAMPLED_LABELS = 3000
RUNNERS_UP = 4
NEIGHBOURS = 10
# In standard deviations of the labels' hub terms.
MIN_GAP, MIN_CERTAIN_GAP = 0.12, 0.05
MAX_SHIFT = 0.012


class SampleEvidence(NamedTuple):
    """
    gap    the hub term of the runners-up less that of a clear first hit, with its standard `error`
    shift  the squared distance of the first hits' mean from all labels', over the labels' variance
    """

    gap: float
    error: float
    shift: float

    @classmethod
    def of(cls, queries: np.ndarray, labels: np.ndarray) -> "SampleEvidence | None":
        """None if the different queries, or the labels, are too few to tell."""
        queries = queries[evenly_spaced(len(queries), 10 * MAX_QUERIES)]
        distinct = first_rows(row_ids(queries))
        if len(distinct) < MIN_QUERIES or len(labels) <= RUNNERS_UP:
            return None
        x = _unit(queries[distinct[evenly_spaced(len(distinct), MAX_QUERIES)]])
        found = search(x, MappedRows(labels, _unit), 1 + RUNNERS_UP)
        margins = found.costs[:, 1] - found.costs[:, 0]
        clear = np.flatnonzero(margins >= np.median(margins))
        hits, places = np.unique(found.labels[clear], return_inverse=True)
        near = search(_unit(labels[hits]), x, NEIGHBOURS + 1)
        # A query is left out of the hub terms of its own hits.
        is_other = near.labels[places] != clear[:, None, None]
        is_other[..., -1] &= ~is_other.all(axis=2)
        terms = -(near.costs[places] * is_other).sum(axis=2) / NEIGHBOURS
        some = _unit(labels[evenly_spaced(len(labels), SAMPLED_LABELS)])
        spread = search(some, x, NEIGHBOURS).costs.mean(axis=1).std() or 1
        gaps = (terms[:, 1:].mean(axis=1) - terms[:, 0]) / spread
        # By plain cosine, hubs would draw the hits to one side.
        asked_for = np.unique(best_by_csls(x, MappedRows(labels, _unit)))
        shift = _shift(_unit(labels[asked_for]), some, len(some) < len(labels))
        return cls(float(gaps.mean()), float(gaps.std() / len(gaps) ** 0.5), shift)

    @property
    def shows_hubs(self) -> bool:
        return self.gap > MIN_GAP and self.gap - 2 * self.error > MIN_CERTAIN_GAP

    @property
    def shows_popular(self) -> bool:
        return self.gap <= MIN_GAP

    @property
    def calls_for_correction(self) -> bool:
        """A sample about a part of the labels would have that part demoted."""
        return self.shows_hubs and self.shift < MAX_SHIFT

    @property
    def reason(self) -> str:
        gap = f"{self.gap:+.2f} ± {2 * self.error:.2f} deviations"
        if self.calls_for_correction:
            return f"labels that are near to many queries tend to be runners-up ({gap})"
        if self.shows_hubs:
            return (
                "the sample asks about only a part of the labels, which a correction would demote"
            )
        if not self.shows_popular:
            return f"the sample is too small to tell hubs from popular answers ({gap})"
        return f"labels that are near to many queries win clearly too, so are popular ({gap})"


def _shift(hits: np.ndarray, labels: np.ndarray, are_sampled: bool) -> float:
    """Less what chance would give."""
    variance = labels.var(axis=0).sum() or 1
    by_chance = 1 / len(hits) + are_sampled / len(labels)
    return float(np.square(hits.mean(axis=0) - labels.mean(axis=0)).sum() / variance - by_chance)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return unit_length(vectors).astype(np.float32, copy=False)
