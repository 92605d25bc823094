"""The embedded back end, which ranks every label."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.index.backend import Backend, Parts
from hubless.index.columns import Columns
from hubless.index.keys import among, as_keys, refuse_absent, refuse_present, require_same_kind
from hubless.index.labels import MappedLabels
from hubless.matching.model import Model
from hubless.search.blocks import MappedRows, gather
from hubless.search.codes import NO_ROWS, Codes, encode, exact_shortlist

# Beyond either, the engine's matrix product is faster than a pass over the codes for each query.
MAX_QUERIES_BY_CODES = 8
LARGEST_K_BY_CODES = 256
CENTRE_SAMPLE = 4096
MAX_SHARE_GONE = 1 / 8
ARRAYS = ("vectors", "terms", "codes", "sizes")


@dataclass(frozen=True, eq=False)
class ExactBackend(Backend):
    """`columns` has a row a label: its key, vector and terms, and its `Codes` about `centre`.

    Removing a label only lists its row in `gone`, which is sorted. Those rows are dropped once
    they are many, so that a change costs the same at any size, on average.
    """

    columns: Columns
    centre: np.ndarray
    gone: np.ndarray = field(default_factory=lambda: NO_ROWS)
    name = "exact"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"gone": NO_ROWS} | state)  # which a pickle of version 0.2.0 lacks

    @classmethod
    def empty(cls, model: Model, backend: str = name) -> Self:
        nothing = MappedLabels(np.empty((0, model.width), np.float32), np.empty((0, 2)))
        centre = np.zeros(model.width)
        return cls(Columns(_rows(np.empty(0, np.int64), nothing, centre)), centre)

    def filled(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None = None
    ) -> Self:
        # Any centre gives the same answers; one among the labels makes the codes finer.
        some = gather(labels.vectors)[evenly_spaced(len(keys), CENTRE_SAMPLE)]
        centre = some.sum(axis=0, dtype=np.float64) / max(1, len(some))
        return type(self)(Columns(_rows(keys, labels, centre)), centre)

    def added(self, model: Model, keys: np.ndarray, labels: MappedLabels) -> Self:
        if not len(self):
            return self.filled(model, keys, labels)
        refuse_present(keys[self._rows_of(keys) >= 0].tolist())
        return replace(self, columns=self.columns.appended(_rows(keys, labels, self.centre)))

    def removed(self, model: Model, keys: np.ndarray) -> Self:
        rows = self._rows_of(keys)
        refuse_absent(keys[rows < 0].tolist())
        rows.sort()
        shrunk = replace(self, gone=np.insert(self.gone, self.gone.searchsorted(rows), rows))
        return shrunk if len(shrunk.gone) <= MAX_SHARE_GONE * len(shrunk) else shrunk.compacted()

    def compacted(self) -> Self:
        """The same labels, with no rows that are gone."""
        return type(self)(self.columns.where(self._kept), self.centre) if len(self.gone) else self

    def _rows_of(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or −1."""
        require_same_kind(keys, self.columns["keys"][:1].tolist())
        rows = self.columns.last_rows_of(keys)
        is_gone = self.gone.searchsorted(rows) < self.gone.searchsorted(rows, "right")
        return np.where(is_gone, -1, rows)

    def holds(self, keys: np.ndarray) -> np.ndarray:
        """For each label, whether its key is one of these."""
        require_same_kind(keys, self.keys()[:1].tolist())
        return among(self.keys(), keys)

    def search(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        rows, scores = self.best_rows(model, asked, k)
        return self.columns["keys"][rows], scores

    def best_rows(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        terms, plain_k = self.columns["terms"], model.correction.query_neighbours
        is_small = len(asked) <= MAX_QUERIES_BY_CODES and max(k, plain_k) <= LARGEST_K_BY_CODES
        if is_small and model.is_foldable and len(self):
            codes = Codes(self.centre, self.columns["codes"], self.columns["sizes"])
            how = codes, terms, k, plain_k, self.gone
            return self.best_among(model, asked, k, lambda at: exact_shortlist(asked[at], *how))
        if not len(self.gone):
            return MappedLabels(self.columns["vectors"], terms).rank(model, asked, k)[:2]
        vectors = MappedRows(self._kept, self.columns["vectors"].__getitem__)
        places, scores, _ = MappedLabels(vectors, terms[self._kept]).rank(model, asked, k)
        return self._kept[places], scores

    def best_among(
        self, model: Model, asked: np.ndarray, k: int, shortlist: Callable[[int], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rank for each query only `shortlist(query)`: k rows or more, in ascending order."""
        vectors, terms = self.columns["vectors"], self.columns["terms"]
        scores = np.empty((len(asked), min(k, len(self))))
        best = np.empty(scores.shape, np.int64)
        for query, vector in enumerate(asked):
            rows = shortlist(query)
            listed = vectors.take(rows, 0), terms.take(rows, 0)
            places, scores[query] = model.correction.rank_shortlist(vector, *listed, k)
            best[query] = rows[places]
        return best, scores

    def vectors_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        held = self.holds(keys)
        return self.keys()[held], self.columns["vectors"][self._kept[held]]

    def keys(self) -> np.ndarray:
        return self._keys

    def __len__(self) -> int:
        return len(self.columns) - len(self.gone)

    @cached_property
    def _keys(self) -> np.ndarray:
        return self._of_kept("keys")

    @cached_property
    def _kept(self) -> np.ndarray:
        return np.delete(np.arange(len(self.columns)), self.gone)

    def _of_kept(self, name: str) -> np.ndarray:
        return self.columns[name][self._kept] if len(self.gone) else self.columns[name]

    def state(self) -> tuple[Parts, dict[str, Any]]:
        arrays = {f"{name}.npy": self._of_kept(name) for name in ARRAYS}
        return arrays | {"keys.json": self.keys().tolist(), "centre.npy": self.centre}, {}

    @classmethod
    def restore(cls, model: Model, parts: Parts, notes: dict[str, Any]) -> Self:
        keys, blank = parts["keys.json"], cls.empty(model).columns
        arrays = {"keys": np.array(keys, as_keys(keys[:1]).dtype)}
        for name in ARRAYS:
            array = arrays[name] = np.asarray(parts[f"{name}.npy"])
            # The kernels check no bounds.
            if (array.dtype, array.shape) != (blank[name].dtype, (len(keys), blank[name].shape[1])):
                raise ValueError(f"{name}.npy does not fit the model and the keys")
        return cls(Columns(arrays), np.array(parts["centre.npy"]).reshape(model.width))


def _rows(keys: np.ndarray, labels: MappedLabels, centre: np.ndarray) -> dict[str, np.ndarray]:
    vectors = gather(labels.vectors)
    codes = encode(vectors, centre)
    coded = {"codes": codes.values, "sizes": codes.sizes}
    return {"keys": keys, "vectors": vectors, "terms": labels.terms} | coded
