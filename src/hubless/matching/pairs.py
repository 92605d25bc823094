"""The training data of a fit, checked and assembled from a caller's arguments."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_float, as_matrix, is_flat, require_finite
from hubless.errors import InputError, warn
from hubless.mappings.training import Training

Keys = Sequence[str] | None


def as_training(
    X: ArrayLike | None,
    Y: ArrayLike | None,
    sources: ArrayLike | None,
    targets: ArrayLike | None,
    source_keys: Keys = None,
    target_keys: Keys = None,
) -> Training:
    """From pairs, from two vocabularies, or from both."""
    if Y is None and targets is not None and (X is None or sources is None):
        labels = _vocabulary(targets, "target_vocabulary")
        given, name = (sources, "source_vocabulary") if X is None else (X, "X")
        sample = labels if given is None else _vocabulary(given, name, fewest=1)
        training = Training.unpaired(sample, labels)
    else:
        x, y = map(as_float, checked_pairs(X, Y))
        if sources is not None:
            sources = _vocabulary(sources, "source_vocabulary", x.shape[1])
        if targets is not None:
            targets = _vocabulary(targets, "target_vocabulary", y.shape[1])
        training = Training.of(x, y, sources, targets)
    return replace(
        training,
        source_keys=_checked_keys(source_keys, training.source_vocabulary, "source"),
        target_keys=_checked_keys(target_keys, training.target_vocabulary, "target"),
    )


def checked_pairs(X: ArrayLike | None, Y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    if X is None or Y is None:
        lack = "pairs or labels" if X is None else "y to be passed, but the target y is None"
        raise InputError(
            f"Matcher requires {lack}. Give pairs as X and Y or, to fit without, "
            "source_vocabulary (a sample of queries) and target_vocabulary (the labels)."
        )
    if is_flat(Y):
        warn(
            "Y has one number a pair, and is taken as labels of one dimension. "
            "For classes, give each example's class as a vector, not as a number."
        )
        Y = np.asarray(Y)[:, None]
    x, y = require_finite(as_matrix(X, "X"), "X"), require_finite(as_matrix(Y, "Y"), "Y")
    if len(x) != len(y) or not len(x):
        raise InputError(f"X has {len(x)} rows and Y has {len(y)}. Give one of each for each pair.")
    return x, y


def _vocabulary(
    vectors: ArrayLike, name: str, width: int | None = None, fewest: int = 2
) -> np.ndarray:
    vocabulary = require_finite(as_matrix(vectors, name, width), name)
    if len(vocabulary) < fewest:
        raise InputError(f"{name} has {len(vocabulary)} rows. Give the whole space, or None.")
    return vocabulary


def _checked_keys(keys: Keys, vocabulary: np.ndarray | None, side: str) -> list[str] | None:
    if keys is None:
        return None
    rows = 0 if vocabulary is None else len(vocabulary)
    if isinstance(keys, str) or len(keys) != rows:
        raise InputError(
            f"{side}_keys must be a list with one key for each of the {rows:,} rows of "
            f"{side}_vocabulary."
        )
    return list(map(str, keys))
