"""One model's scores as inner products: exactly, or as near as the old index can give them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hubless.arrays import evenly_spaced, require_finite, unit_length
from hubless.index.labels import MappedLabels
from hubless.mappings.transforms import Linear, Shift, Transform, Unit
from hubless.matching.model import Model
from hubless.search.blocks import spans

DOCUMENTS_AT_ONCE = 2048
MAX_DOCUMENTS = 4000
PENALTY = 1e-3  # in mean eigenvalues; enough for axes that the documents do not use


class Scorer(NamedTuple):
    """A score is the inner product of a query's features with a document's."""

    queries: Callable[[np.ndarray], np.ndarray]
    documents: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def of(cls, model: Model, precise: bool = True) -> "Scorer":
        """Minus the model's cost: [x, ‖x‖², 1] · [2ay, −a, −a ‖y‖² − b].

        `precise` keeps a document's vector from depending on its batch, at twice the time.
        """
        reference = model.map_reference()

        def queries(vectors: np.ndarray) -> np.ndarray:
            x = require_finite(model.map_queries(vectors), "the queries, once mapped,")
            return np.column_stack([x, _squares(x), np.ones(len(x), x.dtype)])

        def documents(vectors: np.ndarray) -> np.ndarray:
            mapped, terms = (
                MappedLabels.precise(model, vectors, reference)
                if precise
                else MappedLabels.lazy(model, vectors)
            )
            y, (a, b) = mapped[:], terms.T
            return np.column_stack([2 * a[:, None] * y, -a, -a * _squares(y) - b]).astype(y.dtype)

        return cls(queries, documents)

    def at(self, asked: np.ndarray, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each query's scores for its own `rows` of `vectors`, and NaN for a row of −1.

        A document is read and mapped once, however many queries name it.
        """
        scores = np.full(rows.size, np.nan)
        order = np.flatnonzero(rows >= 0)
        order = order[rows.flat[order].argsort()]
        distinct, places = np.unique(rows.flat[order], return_inverse=True)
        for span in spans(len(distinct), DOCUMENTS_AT_ONCE):
            mine = slice(*np.searchsorted(places, [span.start, span.stop]))
            products = asked @ self.documents(vectors[distinct[span]]).T
            scores[order[mine]] = products[order[mine] // rows.shape[1], places[mine] - span.start]
        return scores.reshape(rows.shape)


def _directions(vectors: np.ndarray) -> np.ndarray:
    return unit_length(vectors).astype(np.float32, copy=False)


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors)


COSINE = Scorer(_directions, _directions)


def adapter_of(model: Model, documents: np.ndarray) -> Transform:
    """From the model's queries to unit vectors whose cosines with `documents` rank as it does.

    A document y costs a ‖x − y‖² + b, so its score is x · 2ay − (a ‖y‖² + b), less a term that is
    nearly the same for all. Both parts are regressed on the document as it is stored.
    """
    documents = documents[evenly_spaced(len(documents), MAX_DOCUMENTS)]
    mapped, terms = MappedLabels.lazy(model, documents)
    y, (a, b) = np.asarray(mapped[:], np.float64), terms.T
    parts = np.column_stack([2 * a[:, None] * y, -a * np.einsum("ij,ij->i", y, y) - b])
    stored = unit_length(documents.astype(np.float64))
    stored -= stored.mean(axis=0)
    scatter = stored.T @ stored
    scatter += PENALTY * (np.diag(scatter).mean() or 1) * np.eye(len(scatter))
    weights = np.linalg.solve(scatter, stored.T @ parts).T
    return Linear(weights[:-1]).then(Shift(weights[-1]), Unit())
