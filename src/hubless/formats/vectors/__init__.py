"""A user's vectors, in whatever form they come. The content tells the form, not the name."""

import numbers
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats.encoded import read_origin
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import StrPath, content_ending, open_bytes, open_seekable
from hubless.formats.text import check_encoding
from hubless.formats.vectors import arrays, containers, fasttext, json_rows, lines, parquet
from hubless.formats.vectors.matrices import block_rows
from hubless.formats.vectors.request import NO_KEYS, Request
from hubless.formats.vectors.word2vec import is_binary, read_binary

_SEEKING_READERS = {
    b"PAR1": parquet.read,
    b"\x93NUMPY": arrays.read_npy,
    b"PK\x03\x04": arrays.read_npz,
    b"\x89HDF\r\n": containers.read_hdf5,
}
_REFUSED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "is a pickle, which could run code and is never opened. Save the vectors as text, "
        "Parquet or .npz; in gensim, with `save_word2vec_format`."
    ),
    (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ"): (
        "is compressed, but its name does not say so. End it in .gz, .bz2 or .xz, or unpack it."
    ),
}
_TOTAL = re.compile(
    r"(grand )?totals?|sum|summe|gesamt|итого|合計|合计|mean|average", re.IGNORECASE
)


def read_vectors(
    path: StrPath,
    limit: int | None = None,
    *,
    key_column: str | int | None = None,
    vector_column: str | int | None = None,
    encoding: str | None = None,
) -> Space:
    """Read a file of vectors, in any of the usual formats.

    It reads word2vec text and binary, GloVe, fastText, CSV, TSV, JSON Lines, Parquet or a folder of
    its parts, `.npz`, `.npy`, safetensors, HDF5 and `.fvecs`, plain or compressed. Where a key
    repeats, its first row is kept. A float32 `.npy` is memory-mapped, and read-only.

    Parameters
    ----------
    path : str or path
        The file or folder.
    limit : int, optional
        Read only this many rows.
    key_column, vector_column : str or int, optional
        The name of a column or array, or its number from 1. `key_column="none"` numbers the rows,
        and `vector_column="first:last"` takes a run of columns.
    encoding : str, optional
        The encoding of keys that are not UTF-8.

    Returns
    -------
    keys : list of str
    matrix : float32 array of shape (keys, dimensions)

    Examples
    --------
    >>> keys, matrix = hubless.read_vectors("examples/words/en.vec", limit=100)
    >>> len(keys), len(matrix)
    (100, 100)
    """
    key, vector = (None if one is None else str(one) for one in (key_column, vector_column))
    return _without_repeats(path, _read_checked(Request(path, limit, key, vector, encoding)))


def read_rows(path: StrPath, limit: int | None = None, **options: Any) -> Space:
    """As `read_vectors`, but keys may repeat, as those of examples named by their class do."""
    texts: dict[str, Any] = {name: str(one) for name, one in options.items() if one is not None}
    return _read_checked(Request(path, limit, **texts, keys_repeat=True))


def _read_checked(request: Request) -> Space:
    path, limit = request.path, request.limit
    if limit is not None and (not isinstance(limit, numbers.Integral) or limit < 1):
        raise InputError(f"the limit must be a whole number of vectors, 1 or more, not {limit!r}.")
    if request.encoding:
        check_encoding(request.encoding)
    try:
        space = _read(request)
    except MemoryError as error:
        raise InputError(
            f"{path}: does not fit in memory. Read only the first vectors, by setting a limit."
        ) from error
    if not space.keys:
        raise InputError(f"{path}: holds no vectors. Download it or write it again.")
    space = _without_total(path, space)
    if request.key_column == NO_KEYS:
        space = Space(number_rows(len(space.keys)), space.matrix)
    _warn_of_zeros(path, space)
    return space.replace(origin=read_origin(path), name=str(path))


def _read(request: Request) -> Space:
    if Path(request.path).is_dir():
        return parquet.read_folder(request)
    with open_bytes(request.path) as stream:
        head = stream.peek()
        if reader := _seeking_reader(request.path, head):
            with open_seekable(request.path, stream) as file:
                return reader(request, file)
        for magics, message in _REFUSED.items():
            if head.startswith(magics):
                raise InputError(f"{request.path}: {message}")
        if is_binary(head):
            return read_binary(request, stream)
        return (json_rows.read if json_rows.is_json(head) else lines.read)(request, stream)


def _seeking_reader(path: StrPath, head: bytes) -> Callable[[Request, BinaryIO], Space] | None:
    if content_ending(path) in containers.TEXMEX_TYPES:  # which have no mark of their own
        return containers.read_texmex
    for magic, reader in _SEEKING_READERS.items():
        if head.startswith(magic) and not lines.starts_as_text(head):
            return reader
    if containers.is_safetensors(head):
        return containers.read_safetensors
    return fasttext.read if fasttext.is_model(head) else None


def _without_total(path: StrPath, space: Space) -> Space:
    """A spreadsheet's last row may sum the others up. In a vocabulary, `total` is a word."""
    last, matrix = space.keys[-1], space.matrix
    if len(matrix) < 2 or not _TOTAL.fullmatch(last.strip(" :")):
        return space
    sums = matrix[:-1].sum(axis=0, dtype=np.float64)
    for summary in (sums, sums / (len(matrix) - 1)):
        if np.abs(matrix[-1] - summary).max() <= 0.02 * np.abs(summary).max():  # it may be rounded
            warn(f"{path}: the last row, {last!r}, sums up the others, and is left out.")
            return Space(space.keys[:-1], matrix[:-1])
    if "total" in last.lower() and last[0].isupper():
        warn(f"{path}: the last row, {last!r}, is kept as a vector. If it is none, remove it.")
    return space


def _warn_of_zeros(path: StrPath, space: Space) -> None:
    suspects = np.flatnonzero(space.matrix[:, 0] == 0)
    step = block_rows(space.matrix.shape[1])
    blocks = (suspects[start : start + step] for start in range(0, len(suspects), step))
    zeros = [row for rows in blocks for row in rows[~space.matrix[rows].any(axis=1)]]
    if zeros:
        warn(
            f"{path}: {len(zeros):,} of {len(space.keys):,} vectors are all zeros, "
            f"such as that of {space.keys[zeros[0]]!r}."
        )


def _without_repeats(path: StrPath, space: Space) -> Space:
    keys, matrix = space
    if len(set(keys)) == len(keys):
        return space
    first: dict[str, int] = {}
    repeats = [row for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    hint = " For other keys, see --key-column." if len(repeats) > len(first) else ""
    warn(
        f"{path}: {len(repeats):,} of {len(keys):,} rows repeat an earlier key, "
        f"such as {keys[repeats[0]]!r}. The first of each is kept.{hint}"
    )
    kept = np.delete(np.arange(len(keys)), repeats)
    step = block_rows(matrix.shape[1])
    for start in range(repeats[0], len(kept), step):  # in place, as a copy may not fit
        rows = kept[start : start + step]
        matrix[start : start + len(rows)] = matrix[rows]
    return space.replace(keys=list(first), matrix=matrix[: len(kept)])
