"""Vectors under which any plain nearest-neighbour search gives a model's ranking.

A cost a‖q − y‖² + b ranks labels as the inner product of (q, 1, −½‖q‖²) and
(a y, −½(a‖y‖² + b), a) does. One more coordinate, zero for queries, pads all labels to one norm.
At unit length, cosine, inner product and Euclidean distance then all agree.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hubless.arrays import unit_length
from hubless.errors import InputError
from hubless.matching.model import Model
from hubless.search.blocks import MappedRows, gather


class Embedding(NamedTuple):
    """`labels` go into an index; `queries` maps any source vectors, now or later, to search it."""

    labels: np.ndarray
    queries: Callable[[np.ndarray], np.ndarray]


def require_foldable(model: Model) -> None:
    if model.method.needs_all_queries or not model.correction.linear:
        why = "needs all queries at once" if model.method.needs_all_queries else "is not linear"
        raise InputError(
            f"the correction {model.method.correction} {why}, so it cannot be folded into the "
            "vectors. Export without it, or fit with another, such as csls."
        )


def embed(model: Model, labels: np.ndarray) -> Embedding:
    require_foldable(model)
    mapped = gather(model.map_labels(labels))
    scale, offset = model.label_terms(mapped)
    scale, offset = scale / scale.mean(), offset / scale.mean()
    norms = np.einsum("ij,ij->i", mapped, mapped, dtype=np.float64)
    # Shifting a coordinate for all labels alike changes no ranking. Centred, and in units of the
    # labels' length, the extra coordinates use up the least of float32's digits.
    length = np.sqrt(norms.mean()) or 1.0
    extras = np.column_stack([-(scale * norms + offset) / (2 * length), scale * length])
    extras -= extras.mean(axis=0)
    squared = scale**2 * norms + (extras**2).sum(axis=1)
    padding = np.sqrt(squared.max() - squared)
    mapped *= scale[:, None]
    is_scaled = np.ptp(scale) > 0

    def map_queries(block: np.ndarray) -> np.ndarray:
        queries = model.map_queries(block)
        own = -np.einsum("ij,ij->i", queries, queries) / (2 * length) * is_scaled
        columns = [queries, np.full(len(own), length), own, np.zeros(len(own))]
        return unit_length(np.column_stack(columns).astype(np.float32))

    padded = np.hstack([mapped, extras, padding[:, None]], dtype=np.float32)
    return Embedding(unit_length(padded), lambda rows: gather(MappedRows(rows, map_queries), 2**14))
