"""Vectors as benchmarks and model hubs keep them: HDF5, safetensors and TEXMEX's `.fvecs`."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hubless.formats.extras import require
from hubless.formats.spaces import Space
from hubless.formats.streams import content_ending, reporting_damage
from hubless.formats.vectors.arrays import read_arrays, read_only_array
from hubless.formats.vectors.request import MATRIX_NAMES, Request

TEXMEX_TYPES = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
_TENSOR_TYPES = {"F": "float", "BF": "bfloat", "I": "int", "U": "uint"}


def read_hdf5(request: Request, file: BinaryIO) -> Space:
    """ann-benchmarks keeps the vectors to search in `train`, and its queries in `test`."""
    h5py = require(request.path, "an HDF5 file", "h5py")
    datasets = {}

    def collect(name: str, item: Any) -> None:
        # A dataset may stand for the bytes of any other file on this machine.
        if isinstance(item, h5py.Dataset) and item.shape and not (item.external or item.is_virtual):
            datasets[name] = item

    with (
        reporting_damage(request.path, KeyError, TypeError),
        h5py.File(file.name, locking=False) as root,
    ):
        root.visititems(collect)
        return read_arrays(request, datasets, (*MATRIX_NAMES, "train"))


def is_safetensors(head: bytes) -> bool:
    """The length of a JSON header in eight bytes, and then that header."""
    return head[4:9] == b"\0\0\0\0{"


def read_safetensors(request: Request, file: BinaryIO) -> Space:
    library = require(request.path, "a safetensors file", "safetensors")
    with (
        reporting_damage(request.path, library.SafetensorError),
        library.safe_open(file.name, framework="np") as tensors,
    ):
        names = tensors.keys()
        return read_arrays(request, {n: _Tensor(request, tensors.get_slice(n)) for n in names})


class _Tensor:
    """A tensor that stays on disk, with what `read_arrays` asks of an array."""

    def __init__(self, request: Request, stored: Any) -> None:
        self._stored, self.shape = stored, tuple(stored.get_shape())
        if (code := stored.get_dtype()) == "BF16":
            require(request.path, "a file of bfloat16", "ml_dtypes")  # which teaches NumPy it
        kind = _TENSOR_TYPES.get(code.rstrip("0123456789"))
        self.dtype = np.dtype(kind + code.lstrip("BFIU") if kind else "void")

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self._stored[rows]


def read_texmex(request: Request, file: BinaryIO) -> Space:
    """Each row is its number of dimensions, as an int32, and then its values."""
    with reporting_damage(request.path):
        width = int.from_bytes(file.read(4), "little")
        values = np.dtype(TEXMEX_TYPES[content_ending(request.path)])
        if Path(file.name).stat().st_size % (4 + width * values.itemsize):
            raise EOFError(f"its size is no whole number of rows of {width:,} values")
        rows = np.memmap(file.name, [("width", "<i4"), ("values", values, (width,))], "r")
        if (wrong := np.flatnonzero(rows["width"][: request.limit] != width)).size:
            raise ValueError(f"row {wrong[0] + 1:,} does not have the {width:,} values of row 1")
    return read_only_array(request, rows["values"])
