"""Digests of the pairs that a model was fitted to, by which `evaluate` leaves those out.

A pair is known again by its vectors or, since encoding again can change their last digits, by its
keys.
"""

import base64
from collections.abc import Iterable

import numpy as np
import xxhash

from hubless.formats.spaces import Space
from hubless.matching.record import FitRecord


def vector_digests(x: Iterable[np.ndarray], y: Iterable[np.ndarray]) -> np.ndarray:
    with np.errstate(over="ignore"):
        return _digests(np.r_[a, b].astype("<f4").tobytes() for a, b in zip(x, y, strict=True))


def key_digests(source: Space, target: Space, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    pairs = ((source.keys[a], target.keys[b]) for a, b in zip(left, right, strict=True))
    return _digests(ascii(pair).encode() for pair in pairs)


def packed(digests: np.ndarray) -> str:
    return base64.b64encode(np.unique(digests).tobytes()).decode()


def were_fitted(
    record: FitRecord, source: Space, target: Space, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """For each pair of a `left` row of `source` and a `right` row of `target`."""
    by_vectors = vector_digests((source.matrix[a] for a in left), (target.matrix[b] for b in right))
    by_keys = key_digests(source, target, left, right)
    return np.isin(by_vectors, _unpacked(record.fitted_vectors)) | np.isin(
        by_keys, _unpacked(record.fitted_keys)
    )


def _digests(items: Iterable[bytes]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, items), "<u8")


def _unpacked(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<u8")
