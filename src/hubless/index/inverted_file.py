"""faiss's inverted file of 4-bit codes, with the correction as one more coordinate.

A label is among the best if d² a + b is below some cost t, that is if d² is below (t − b) / a. With
a typical t, that bound is the label's reach. The coordinate, zero for queries, adds to d² what
the label's reach lacks of the longest.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import faiss
import numpy as np

from hubless import progress
from hubless.arrays import evenly_spaced
from hubless.index.backend import Parts
from hubless.index.labels import MappedLabels
from hubless.search.blocks import gather, spans

TRAINED_ON = 40  # labels for each list
ROUNDS = 6  # of k-means
ADDED_AT_ONCE = 2**16


class Frame(NamedTuple):
    """The typical cost t, the longest reach, and the unit in which faiss sees all coordinates."""

    cost: float
    reach: float
    unit: float


@dataclass(frozen=True, eq=False)
class InvertedFile:
    """Never changed once made, so that any threads may search it.

    faiss numbers the labels as they are added. One that is removed stays there, but not `present`:
    after faiss's own removal, this kind of index spoils the codes that are added next.
    """

    index: Any
    present: np.ndarray
    centre: np.ndarray
    frame: Frame

    @classmethod
    def trained(cls, labels: MappedLabels, asked: np.ndarray, last: np.ndarray) -> "InvertedFile":
        """`last` has, for each query of `asked`, the row of the worst label that it should get."""
        vectors, (scale, offset) = gather(labels.vectors), labels.terms.T
        squared = ((asked.astype(np.float64) - vectors[last]) ** 2).sum(axis=1)
        cost = float(np.median(squared * scale[last] + offset[last]))
        lists = round(1.5 * math.sqrt(len(vectors)))
        some = evenly_spaced(len(vectors), TRAINED_ON * lists)
        centre = vectors[some].mean(axis=0, dtype=np.float64)
        unit = float((vectors[some] - centre).std()) or 1.0
        frame = Frame(cost, float(np.quantile((cost - offset) / scale, 0.999)), unit)

        # The rotation shares every coordinate out among the codes, two dimensions to each.
        width = 4 * math.ceil((len(centre) + 1) / 4)
        index = faiss.index_factory(width, f"RR{width},IVF{lists},PQ{width // 2}x4fs")
        inner = faiss.downcast_index(index.index)
        inner.cp.niter = inner.pq.cp.niter = ROUNDS
        inner.cp.min_points_per_centroid = 1
        empty = cls(index, np.empty(0, bool), centre, frame)
        index.train(empty._as_points(vectors[some], labels.terms[some]))
        return empty.added(labels)

    @property
    def lists(self) -> int:
        return faiss.extract_index_ivf(self.index).nlist

    @property
    def ever_added(self) -> int:
        return len(self.present)

    def added(self, labels: MappedLabels) -> "InvertedFile":
        index, count = faiss.deserialize_index(faiss.serialize_index(self.index)), len(labels.terms)
        for rows in spans(count, ADDED_AT_ONCE):
            if count > ADDED_AT_ONCE:
                progress.report("filling the approximate index", rows.start, count)
            index.add(self._as_points(labels.vectors[rows], labels.terms[rows]))
        return replace(self, index=index, present=np.append(self.present, np.ones(count, bool)))

    def without(self, leaving: np.ndarray) -> "InvertedFile":
        """`leaving` marks some of the labels that are present."""
        present = self.present.copy()
        present[self.present] = ~leaving
        return replace(self, present=present)

    def shortlists(self, asked: np.ndarray, probes: int, length: int) -> list[np.ndarray]:
        """For each query, at most `length` rows among the labels present, the likeliest first."""
        choice = faiss.SearchParametersIVF(nprobe=probes, sel=self._selector)
        found = self.index.search(self._as_points(asked), length, params=choice)[1]
        return [self._rows[numbers[numbers >= 0]] for numbers in found]

    def state(self) -> tuple[Parts, dict[str, Any]]:
        arrays = {"present": self.present, "centre": self.centre}
        parts = {"faiss.npy": faiss.serialize_index(self.index), "faiss-frame.npz": arrays}
        return parts, self.frame._asdict()

    @classmethod
    def restore(cls, parts: Parts, notes: dict[str, Any]) -> "InvertedFile":
        try:
            index = faiss.deserialize_index(parts["faiss.npy"])
        except RuntimeError as error:
            raise ValueError("this faiss cannot read faiss.npy") from error
        return cls(index, frame=Frame(**notes), **parts["faiss-frame.npz"])

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.cumsum(self.present) - 1

    @cached_property
    def _selector(self) -> Any:
        if self.present.all():
            return None
        return faiss.IDSelectorBitmap(np.packbits(self.present, bitorder="little"))

    def _as_points(self, vectors: np.ndarray, terms: np.ndarray | None = None) -> np.ndarray:
        points, own = np.zeros((len(vectors), self.index.d), np.float32), len(self.centre)
        points[:, :own] = (vectors - self.centre) / self.frame.unit
        if terms is not None:
            reach = (self.frame.cost - terms[:, 1]) / terms[:, 0]
            points[:, own] = np.sqrt(np.maximum(self.frame.reach - reach, 0)) / self.frame.unit
        return points
