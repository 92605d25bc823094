"""Queries for the old index as it stands: the inner product nearest to a model's own score."""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.index.labels import MappedLabels
from hubless.mappings.transforms import Linear, Shift, Transform, Unit
from hubless.matching.model import Model

MAX_DOCUMENTS = 4000
PENALTY = 1e-3  # in mean eigenvalues; enough for axes that the documents do not use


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
