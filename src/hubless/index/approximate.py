"""The faiss back end: an inverted file gives a shortlist, which is then ranked exactly."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from hubless import progress
from hubless.arrays import evenly_spaced
from hubless.errors import InputError
from hubless.index.backend import Backend, Parts, require_foldable_for
from hubless.index.exact import ExactBackend
from hubless.index.inverted_file import InvertedFile
from hubless.index.labels import MappedLabels
from hubless.matching.model import Model
from hubless.search.blocks import gather, spans

MIN_LABELS = 10_000  # below this, to rank them all is as fast
K = 10
RECALL_SOUGHT = 0.975
SAMPLE_QUERIES = 600
MIN_SAMPLE_QUERIES = 20
SHORTLISTS = (32, 64, 128, 256, 512, 1024)
CODES_FOR_A_RESCORING = 60  # as many codes are scanned in the time that one label is scored exactly
QUERIES_AT_ONCE = 256


@dataclass(frozen=True)
class Effort:
    """The lists probed and the labels scored for a top 10, and the recall measured with them."""

    probes: int = 0
    shortlist: int = 0
    recall: float = 1.0


@dataclass(frozen=True, eq=False)
class FaissBackend(Backend):
    """`sample` is mapped queries to tune on. With no inverted file, `exact` answers alone."""

    exact: ExactBackend
    sample: np.ndarray
    file: InvertedFile | None = None
    effort: Effort = Effort()
    tuned_at: int = 0  # labels
    name = "faiss"

    @property
    def recall(self) -> float:
        return self.effort.recall

    @classmethod
    def empty(cls, model: Model, backend: str) -> Self:
        require_foldable_for(cls.name, model)
        some = model.reference[evenly_spaced(len(model.reference), SAMPLE_QUERIES)]
        return cls(ExactBackend.empty(model), model.map_queries(some))

    def filled(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None
    ) -> Self:
        if sample is None:
            sample = self.sample
        elif len(sample) < MIN_SAMPLE_QUERIES:
            raise InputError(f"a sample of queries needs {MIN_SAMPLE_QUERIES} or more.")
        some = sample[evenly_spaced(len(sample), SAMPLE_QUERIES)]
        return type(self)(self.exact.filled(model, keys, labels), some)._tuned(model)

    def added(self, model: Model, keys: np.ndarray, labels: MappedLabels) -> Self:
        grown = replace(self, exact=self.exact.added(model, keys, labels))
        if (self.file.ever_added if self.file else len(self)) + len(keys) >= 2 * self.tuned_at:
            return grown._tuned(model)
        return replace(grown, file=self.file and self.file.added(labels))

    def removed(self, model: Model, keys: np.ndarray) -> Self:
        shrunk = replace(self, exact=self.exact.removed(model, keys).compacted())
        if len(shrunk) <= self.tuned_at / 2:
            return shrunk._tuned(model)
        return replace(shrunk, file=self.file and self.file.without(self.exact.holds(keys)))

    def search(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        rows, scores = self._best_rows(model, asked, k)
        return self.keys()[rows], scores

    def _best_rows(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        needed = max(k, model.correction.query_neighbours, K)
        length = self.effort.shortlist * needed // K
        if self.file is None or length > len(self) // 4 or not len(asked):
            return self.exact.best_rows(model, asked, k)
        probes, ranked = math.ceil(self.effort.probes * math.sqrt(needed / K)), []
        for span in spans(len(asked), QUERIES_AT_ONCE):
            # Lists that hold too few labels for an answer send the query to all labels.
            shortlists = [
                np.sort(rows) if len(rows) >= needed else np.arange(len(self))
                for rows in self.file.shortlists(asked[span], probes, length)
            ]
            ranked.append(self.exact.best_among(model, asked[span], k, shortlists.__getitem__))
        return np.vstack([part[0] for part in ranked]), np.vstack([part[1] for part in ranked])

    def _tuned(self, model: Model) -> Self:
        """Trained afresh. Half of the sample chooses the effort, and the other half measures it."""
        plain = type(self)(self.exact, self.sample, tuned_at=len(self))
        if len(self) < MIN_LABELS:
            return replace(plain, tuned_at=MIN_LABELS // 2)
        progress.report("training the approximate index")
        labels = MappedLabels(self.exact.columns["vectors"], self.exact.columns["terms"])
        asked, own = self.sample, 0
        if len(asked) < MIN_SAMPLE_QUERIES:  # a label that stands in gets no credit for itself
            asked, own = gather(labels.vectors)[evenly_spaced(len(self), SAMPLE_QUERIES)], 1
        best = self.exact.best_rows(model, asked, K + own)[0][:, own:]
        file = InvertedFile.trained(labels, asked, best[:, -1])
        if (effort := _least_effort(file, asked[::2], best[::2])) is None:
            return plain
        tuned = replace(plain, file=file, effort=effort)
        found = tuned._best_rows(model, asked[1::2], K + own)[0]
        return replace(tuned, effort=replace(effort, recall=_recall(found, best[1::2])))

    def vectors_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.exact.vectors_of(keys)

    def keys(self) -> np.ndarray:
        return self.exact.keys()

    def __str__(self) -> str:
        if self.file is None:
            return f"{super().__str__()}, which ranks all of these labels exactly"
        measured_on = "sample queries" if len(self.sample) >= MIN_SAMPLE_QUERIES else "labels"
        return f"{super().__str__()}, recall@{K} {self.recall:.3f} on {measured_on}"

    def state(self) -> tuple[Parts, dict[str, Any]]:
        parts, frame = self.file.state() if self.file else ({}, None)
        notes = {"effort": asdict(self.effort), "tuned_at": self.tuned_at, "file": frame}
        return parts | self.exact.state()[0] | {"sample.npy": self.sample}, notes

    @classmethod
    def restore(cls, model: Model, parts: Parts, notes: dict[str, Any]) -> Self:
        exact, sample = ExactBackend.restore(model, parts, notes), np.array(parts["sample.npy"])
        file = InvertedFile.restore(parts, notes["file"]) if notes["file"] else None
        return cls(exact, sample, file, Effort(**notes["effort"]), notes["tuned_at"])


def _least_effort(file: InvertedFile, asked: np.ndarray, best: np.ndarray) -> Effort | None:
    """The cheapest that reaches the recall sought; None if not even the greatest does."""
    cheapest, lowest_price = None, math.inf
    for probes in np.unique(np.geomspace(1, file.lists, 30).round().astype(int)).tolist():
        scanned = probes * file.ever_added / file.lists
        if scanned > lowest_price:
            break
        shortlists = file.shortlists(asked, probes, SHORTLISTS[-1])
        for length in SHORTLISTS:
            price = scanned + CODES_FOR_A_RESCORING * length
            found = [rows[:length] for rows in shortlists]
            if price < lowest_price and _recall(found, best) >= RECALL_SOUGHT:
                cheapest, lowest_price = Effort(probes, length), price
    return cheapest


def _recall(found: Iterable[np.ndarray], best: np.ndarray) -> float:
    hits = [(rows[:, None] == right).sum() for rows, right in zip(found, best, strict=True)]
    return float(sum(hits) / best.size)
