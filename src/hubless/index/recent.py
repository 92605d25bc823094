"""For callers that bring their labels with each search: an index of the last that a model saw."""

from weakref import WeakKeyDictionary

import numpy as np
import xxhash

from hubless.arrays import nonzero_rows, require_finite
from hubless.index.exact import ExactBackend
from hubless.index.labels import MappedLabels, can_hold
from hubless.matching.model import Model
from hubless.search.blocks import spans

# Beside the models and not in them, so that it is never pickled or saved.
_kept: WeakKeyDictionary[Model, tuple[bytes, ExactBackend | np.ndarray]] = WeakKeyDictionary()


def top_k(
    model: Model, queries: np.ndarray, labels: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the k best labels and their scores. The labels need not be known to be finite.

    Labels are known again by a digest of all their values, so no change goes unseen. Of labels too
    many to hold a second time, only the terms are kept.
    """
    if (kept := nonzero_rows(labels[:, : model.dimensions[1]], "labels")) is not None:
        rows, scores = top_k(model, queries, require_finite(labels, "labels")[kept], k)
        return kept[rows], scores
    digest, last = _digest(labels), _kept.get(model)
    if last is None or last[0] != digest:
        last = _kept[model] = digest, _prepare(model, require_finite(labels, "labels"))
    asked = require_finite(model.map_queries(queries), "the queries, once mapped,")
    if isinstance(last[1], ExactBackend):
        return last[1].best_rows(model, asked, k)
    return MappedLabels(model.map_labels(labels), last[1]).rank(model, asked, k)[:2]


def _prepare(model: Model, labels: np.ndarray) -> ExactBackend | np.ndarray:
    if not can_hold(model, len(labels)):
        return MappedLabels.lazy(model, labels).terms
    mapped = MappedLabels.precise(model, labels)
    return ExactBackend.empty(model).filled(model, np.arange(len(labels)), mapped)


def _digest(labels: np.ndarray) -> bytes:
    digest = xxhash.xxh3_128(f"{labels.shape} {labels.dtype.str}".encode())
    for rows in spans(len(labels), 4096):
        digest.update(np.ascontiguousarray(labels[rows]).data)
    return digest.digest()
