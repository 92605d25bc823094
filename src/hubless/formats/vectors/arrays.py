"""Vectors as arrays: NumPy's `.npy` and `.npz`, and the choice among any file's named arrays."""

import tokenize
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import reporting_damage, zip_members
from hubless.formats.vectors.matrices import block_rows, first_non_finite, non_finite
from hubless.formats.vectors.request import KEY_NAMES, MATRIX_NAMES, NO_KEYS, Request, choose, find

_BAD_HEADER = (SyntaxError, TypeError, OverflowError, tokenize.TokenError)


def read_npy(request: Request, file: BinaryIO) -> Space:
    with reporting_damage(request.path, *_BAD_HEADER):
        try:
            array = np.load(file.name, mmap_mode="r", allow_pickle=False)
        except ValueError as error:
            if "Python objects" not in str(error):
                raise
            array = np.empty(0, object)
    return read_only_array(request, array)


def read_npz(request: Request, file: BinaryIO) -> Space:
    path, arrays, pickled = request.path, {}, []
    with reporting_damage(path, *_BAD_HEADER), np.load(file, allow_pickle=False) as archive:
        members = [member.filename for member in zip_members(path, archive.zip)]
        if not all(name.endswith(".npy") for name in members):
            raise InputError(
                f"{path}: is a zip of other things than arrays, as a PyTorch file "
                "is. Save the vectors as text, Parquet or .npz; or end a zipped file in .zip."
            )
        for name in (name.removesuffix(".npy") for name in members):
            try:
                arrays[name] = np.asarray(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                pickled.append(name)
    if pickled and request.key_column in (None, *pickled) and not _key_arrays(arrays, "US"):
        message = (
            f"{path}: {pickled[0]!r} holds pickled objects, which could run code and are never "
            "opened. Save keys as `np.array(keys, dtype=str)`, or do without: --key-column none."
        )
        if request.key_column or any(n.lower() in KEY_NAMES or n[:4] == "arr_" for n in pickled):
            raise InputError(message)
        warn(message)
    return read_arrays(request, arrays)


def read_only_array(request: Request, array: np.ndarray) -> Space:
    return read_arrays(Request(request.path, request.limit), {"its array": array})


def read_arrays(
    request: Request, arrays: Mapping[str, Any], usual: Sequence[str] = MATRIX_NAMES
) -> Space:
    """A matrix, and keys in an array as long as it. With no such array, row numbers are keys.

    An array need only have a `shape`, a `dtype` and slices of rows.
    """
    path, names = request.path, list(arrays)
    if request.vector_column:
        names = [names[find(path, "vectors", request.vector_column, names)]]
    matrices = [name for name in names if _is_matrix(arrays[name])]
    if (name := choose(path, "vectors", matrices, usual)) is None:
        found = "; ".join(f"{n} is {arrays[n].dtype} of shape {arrays[n].shape}" for n in names)
        raise InputError(
            f"{path}: holds no matrix of numbers ({found[:300]}), and Python objects are never "
            "unpickled. Save a two-dimensional array with one vector a row."
        )
    count, width = arrays[name].shape
    rows = limits.check_shape(path, count, width, request.limit)
    key_name = _choose_keys(request, arrays, count)
    with reporting_damage(path):
        keys = number_rows(rows) if key_name is None else _as_keys(arrays[key_name][:rows])
        return Space(keys, _as_matrix(request, arrays[name], keys))


def _is_matrix(array: Any) -> bool:
    is_number = array.dtype.kind in "fiub" or array.dtype.name == "bfloat16"
    return is_number and len(array.shape) == 2 and min(array.shape) > 0


def _key_arrays(arrays: Mapping[str, Any], kinds: str) -> list[str]:
    return [name for name, a in arrays.items() if len(a.shape) == 1 and a.dtype.kind in kinds]


def _choose_keys(request: Request, arrays: Mapping[str, Any], count: int) -> str | None:
    if request.key_column == NO_KEYS:
        return None
    texts, numbers = _key_arrays(arrays, "USO"), _key_arrays(arrays, "iu")
    if request.key_column:
        names = list(arrays)
        texts, numbers = [names[find(request.path, "keys", request.key_column, names)]], []
    fitting = ([n for n in names if arrays[n].shape == (count,)] for names in (texts, numbers))
    found = next(filter(None, fitting), [])
    if texts and not found:
        raise InputError(
            f"{request.path}: has {np.prod(arrays[texts[0]].shape):,} keys in {texts[0]!r} for "
            f"{count:,} vectors. Save one key for each row, or give --key-column {NO_KEYS}."
        )
    return choose(request.path, "keys", found, (*KEY_NAMES, "y"))


def _as_keys(keys: np.ndarray) -> list[str]:
    if keys.dtype.kind == "U":  # NumPy would hand back strings that hold what is no character
        keys.astype(keys.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return [
        key.decode(errors="backslashreplace") if isinstance(key, bytes) else str(key)
        for key in keys.tolist()
    ]


def _as_matrix(request: Request, array: Any, keys: list[str]) -> np.ndarray:
    """The first `len(keys)` rows as float32, copied only if they are not that already."""
    rows, width = len(keys), array.shape[1]
    ready = isinstance(array, np.ndarray) and array.dtype == np.float32 and array.flags.c_contiguous
    ready = ready and (rows == len(array) or isinstance(array, np.memmap))
    matrix = array[:rows] if ready else np.empty((rows, width), np.float32)
    for start in range(0, rows, step := block_rows(width)):
        block = matrix[start : start + step]
        if not ready:
            with np.errstate(over="ignore", invalid="ignore"):
                block[:] = array[start : start + len(block)]
        if (bad := first_non_finite(block)) is not None:
            raise non_finite(f"{request.path}, row {start + bad + 1}", keys[start + bad])
    return matrix
