"""Checks on the arrays and numbers that callers hand to the library."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hubless.errors import InputError

CHECKED_AT_ONCE = 4096


def as_matrix(values: ArrayLike, name: str, width: int | None = None) -> np.ndarray:
    """`values` as a real matrix with one vector a row, not copied if it already is one."""
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse, but vectors must be dense. Pass {name}.toarray().")
    try:
        matrix = np.asarray(values)
        if matrix.dtype.kind not in "fiubc":
            matrix = matrix.astype(np.float64)
    except ValueError as error:
        raise InputError(f"{name} must be a matrix of numbers: {error}") from error
    if matrix.dtype.kind == "c":
        raise InputError(f"{name} must be real. Complex data not supported.")
    if matrix.ndim == 2 and matrix.shape[1] == 0:
        raise InputError(
            f"{name} has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required. "
            "It must have one vector a row."
        )
    if matrix.ndim != 2:
        raise InputError(
            f"{name} has shape {matrix.shape}, but must have one vector a row. "
            "Reshape your data: a single vector is vector[None]."
        )
    if width is not None and matrix.shape[1] != width:
        raise InputError(
            f"{name} has {matrix.shape[1]} dimensions, but {width} are expected. "
            "Check that it comes from the right space."
        )
    return matrix


def is_flat(values: ArrayLike) -> bool:
    """Whether `values` is one row of numbers, and not a matrix or rows of unequal lengths."""
    try:
        array = np.asarray(values)
    except ValueError:
        return False
    return array.ndim == 1 and array.dtype.kind in "fiub"


def require_finite(matrix: np.ndarray, name: str) -> np.ndarray:
    for start in range(0, len(matrix), CHECKED_AT_ONCE):
        finite = np.isfinite(matrix[start : start + CHECKED_AT_ONCE]).all(axis=1)
        if not finite.all():
            row = start + int(np.argmin(finite))
            raise InputError(f"row {row} of {name} holds NaN or infinity. Remove or repair it.")
    return matrix


def zero_rows(matrix: np.ndarray) -> np.ndarray:
    """The rows that hold only zeros. In one dimension, 0 is a number like any other."""
    suspects = np.flatnonzero(matrix[:, 0] == 0) if matrix.shape[1] > 1 else np.empty(0, np.int64)
    blocks = np.array_split(suspects, 1 + len(suspects) // CHECKED_AT_ONCE)
    return np.concatenate([rows[~matrix[rows].any(axis=1)] for rows in blocks])


def refuse_zero_rows(matrix: np.ndarray, name: str) -> None:
    if len(zeros := zero_rows(matrix)):
        raise InputError(f"row {zeros[0]} of {name} is all zeros, and would be a hub. Remove it.")


def nonzero_rows(matrix: np.ndarray, name: str) -> np.ndarray | None:
    """The other rows, or None if that is all of them."""
    if 0 < len(zeros := zero_rows(matrix)) == len(matrix):
        raise InputError(f"{name}: all its vectors are zeros. Make them again.")
    return np.delete(np.arange(len(matrix)), zeros) if len(zeros) else None


def as_count(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}.")
    return int(value)


def as_float(vectors: np.ndarray) -> np.ndarray:
    """float64 as it is, and anything else as float32."""
    return vectors if vectors.dtype == np.float64 else vectors.astype(np.float32, copy=False)


def squared_norms(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1; a row of zeros stays so."""
    vectors = as_float(vectors)
    norms = np.sqrt(squared_norms(vectors))
    if vectors.dtype == np.float64 and (extreme := (norms < 1e-150) | (norms > 1e150)).any():
        norms[extreme] = np.hypot.reduce(vectors[extreme], axis=1, initial=0)  # squares nothing
    return vectors / np.where(norms > 0, norms, 1).astype(vectors.dtype)[:, None]


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most `most` of the positions below `count`, spread over all of them."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


def as_seed(state: int | np.random.RandomState | None) -> int:
    """A number as it is, and otherwise one drawn from the state."""
    from sklearn.utils import check_random_state

    if not isinstance(state, Integral | np.random.RandomState | None):
        raise InputError(f"random_state must be a whole number, not {state!r}.")
    return int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31))


def validated(estimator: object, X: Any, **options: Any) -> Any:
    """scikit-learn's `validate_data`, which here raises `InputError`."""
    from sklearn.utils.validation import validate_data

    if hasattr(X, "toarray") and not options.get("accept_sparse"):
        as_matrix(X, "X")  # says how to make it dense
    try:
        return validate_data(estimator, X, **options)
    except ValueError as error:
        raise InputError(str(error)) from error
