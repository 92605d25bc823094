"""A fitted method, and ranking with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_float, as_matrix, unit_length
from hubless.errors import InputError
from hubless.lexical.grams import GRAM_COLUMNS, with_grams
from hubless.mappings.transforms import Mapping, Transform
from hubless.matching.method import Method
from hubless.matching.record import FitRecord
from hubless.search.blocks import MappedRows, Rows, gather, in_float64
from hubless.search.corrections.base import Correction, Cosine
from hubless.search.corrections.registry import make_correction

FEW_ROWS = 16


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted mapping with its correction.

    method     what was fitted; never `auto`, but what that chose
    reference  the source vectors that stand for all queries in a correction
    uses_keys  whether each vector that it maps ends in its key's spelling, as `with_keys` adds it
    """

    method: Method
    mapping: Mapping
    dimensions: tuple[int, int]
    reference: np.ndarray
    correction_settings: dict[str, float] = field(default_factory=dict)
    record: FitRecord = field(default_factory=FitRecord)
    uses_keys: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name != "correction"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "notes" in state:  # in an `Index` or an embedding that version 0.2.0 pickled
            state["record"] = FitRecord.from_json(state.pop("notes"))
        state.pop("correction", None)  # cached, and made again
        vars(self).update(state)

    def with_record(self, **changes: Any) -> "Model":
        return replace(self, record=replace(self.record, **changes))

    def require_aligned(self) -> "Model":
        """Versions before 0.4.0 saved a failed alignment, and the workflow measures one."""
        if not self.record.aligned:
            raise InputError(
                "the fit of this model found no alignment, so its answers would be guesses. Fit it "
                "again with pairs."
            )
        return self

    def with_keys(
        self,
        vectors: ArrayLike,
        keys: Sequence[str] | np.ndarray | None,
        side: int,
        name: str = "vectors",
    ) -> np.ndarray:
        """Source (0) or target (1) vectors as the model takes them. Twice is the same as once."""
        matrix, width = as_matrix(vectors, name), self.dimensions[side]
        if not self.uses_keys:
            return as_matrix(matrix, name, width)
        if matrix.shape[1] == width + GRAM_COLUMNS and keys is None:
            return matrix
        matrix = as_matrix(matrix, name, width)
        if keys is None or isinstance(keys, str) or len(keys) != len(matrix):
            raise InputError(
                f"this model uses spelling, so it needs a list with a key for each of the "
                f"{len(matrix):,} rows of {name}, as query_keys or label_keys."
            )
        return with_grams(matrix, [str(key) for key in keys])

    def corrected(
        self, correction: str | None, settings: dict[str, float], reference: np.ndarray
    ) -> "Model":
        """The same mapping under another correction."""
        method = self.method._replace(correction=correction)
        return replace(self, method=method, correction_settings=settings, reference=reference)

    @cached_property
    def correction(self) -> Correction:
        if self.record.scores_are_cosines and not self.method.correction:
            return Cosine()
        return make_correction(self.method.correction, self.correction_settings)

    @property
    def is_foldable(self) -> bool:
        """Whether a label's cost is d² a + b, with terms that no batch of queries changes."""
        return self.correction.linear and not self.method.needs_all_queries

    @cached_property
    def width(self) -> int:
        """The dimensions of the shared space."""
        label = self.with_keys(np.zeros((1, self.dimensions[1]), np.float32), [""], 1)
        return self.mapping.labels(label).shape[1]

    def map_queries(self, vectors: np.ndarray) -> np.ndarray:
        return self._mapped_precisely(self._require_keys(vectors, 0), self.mapping.queries)

    def map_labels(self, vectors: np.ndarray) -> MappedRows:
        return self._mapped(self._require_keys(vectors, 1), self.mapping.labels)

    def map_labels_precisely(self, vectors: np.ndarray) -> np.ndarray:
        return self._mapped_precisely(self._require_keys(vectors, 1), self.mapping.labels)

    def map_reference(self) -> np.ndarray:
        return gather(self._mapped(self.reference, self.mapping.queries))

    def label_terms(self, labels: Rows) -> np.ndarray:
        """The correction's terms for mapped labels, as the reference set sees them."""
        return self.correction.label_terms(self.map_reference(), labels)

    def _require_keys(self, vectors: np.ndarray, side: int) -> np.ndarray:
        """Vectors without their keys would be ranked, but wrongly."""
        return self.with_keys(vectors, None, side) if self.uses_keys else vectors

    def _mapped_precisely(self, vectors: np.ndarray, transform: Transform) -> np.ndarray:
        # In float32, the BLAS would round a vector by how many others share its block.
        mapped = self._mapped(in_float64(vectors), transform)
        return mapped[:] if len(vectors) <= FEW_ROWS else gather(mapped)

    def _mapped(self, vectors: Rows, transform: Transform) -> MappedRows:
        finish = unit_length if self.correction.on_unit_vectors else as_float
        return MappedRows(vectors, lambda block: finish(transform(block)).astype("f4", copy=False))
