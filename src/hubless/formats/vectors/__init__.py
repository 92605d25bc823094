"""A user's vectors, in whatever form they come. The content tells the form, not the name."""

import numbers
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from hubless.arrays import zero_rows
from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.encoded import read_origin, read_rows_of
from hubless.formats.json_rows import is_json
from hubless.formats.parquet import is_parquet
from hubless.formats.rows import JSON_ENDINGS
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import StrPath, content_ending, open_seekable
from hubless.formats.text import codec_of
from hubless.formats.vectors import arrays, containers, fasttext, json_vectors, lines, parquet
from hubless.formats.vectors.matrices import without_repeats
from hubless.formats.vectors.request import NO_KEYS, Request
from hubless.formats.vectors.word2vec import is_binary, read_binary
from hubless.formats.workbooks import open_content

_SEEKING_READERS = {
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


def read_vectors(
    path: StrPath,
    limit: int | None = None,
    *,
    key_column: str | int | None = None,
    vector_column: str | int | None = None,
    encoding: str | None = None,
) -> Space:
    """Read a file of vectors, in any of the usual formats.

    It reads word2vec text and binary, GloVe, fastText, CSV, TSV, Excel, JSON, Arrow, Parquet or a
    folder of its parts, `.npz`, `.npy`, safetensors, HDF5 and `.fvecs`, plain or compressed. A
    table with two vectors for one key is refused. A float32 `.npy` is memory-mapped, read-only.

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
    return without_repeats(path, _read_checked(Request(path, limit, key, vector, encoding)))


def read_rows(path: StrPath, limit: int | None = None, **options: Any) -> Space:
    """As `read_vectors`, but keys may repeat, as those of examples named by their class do."""
    texts: dict[str, Any] = {name: str(one) for name, one in options.items() if one is not None}
    return _read_checked(Request(path, limit, **texts, keys_repeat=True))


def _read_checked(request: Request) -> Space:
    path, limit = request.path, request.limit
    if limit is not None and (not isinstance(limit, numbers.Integral) or limit < 1):
        raise InputError(f"the limit must be a whole number of vectors, 1 or more, not {limit!r}.")
    if request.encoding:
        codec_of(request.encoding)
    try:
        space = _read(request)
    except MemoryError as error:
        raise InputError(
            f"{path}: does not fit in memory. Read only the first vectors, by setting a limit."
        ) from error
    if not space.keys:
        raise InputError(f"{path}: holds no vectors. Download it or write it again.")
    if request.key_column == NO_KEYS:
        space = Space(number_rows(len(space.keys)), space.matrix)
    limits.check_cells(path, [max(space.keys, key=len)])
    _warn_of_zeros(path, space)
    return space.replace(origin=read_origin(path), rows_of=read_rows_of(path), name=str(path))


def _read(request: Request) -> Space:
    if Path(request.path).is_dir():
        return parquet.read(request)
    with open_content(request.path) as stream:
        head = stream.peek()
        if is_parquet(head):
            return parquet.read(request, stream)
        if reader := _seeking_reader(request.path, head):
            with open_seekable(request.path, stream) as file:
                return reader(request, file)
        for magics, message in _REFUSED.items():
            if head.startswith(magics):
                raise InputError(f"{request.path}: {message}")
        if is_binary(head):
            return read_binary(request, stream)
        as_json = is_json(head) or content_ending(request.path) in JSON_ENDINGS
        return (json_vectors.read if as_json else lines.read)(request, stream)


def _seeking_reader(path: StrPath, head: bytes) -> Callable[[Request, BinaryIO], Space] | None:
    if content_ending(path) in containers.TEXMEX_TYPES:  # which have no mark of their own
        return containers.read_texmex
    for magic, reader in _SEEKING_READERS.items():
        if head.startswith(magic):
            return reader
    if containers.is_safetensors(head):
        return containers.read_safetensors
    return fasttext.read if fasttext.is_model(head) else None


def _warn_of_zeros(path: StrPath, space: Space) -> None:
    if len(zeros := zero_rows(space.matrix)):
        warn(
            f"{path}: {len(zeros):,} of {len(space.keys):,} vectors are all zeros, "
            f"such as that of {space.keys[zeros[0]]!r}. They are never an answer."
        )
