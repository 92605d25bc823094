"""What the public calls accept as vectors or tables: paths, frames, arrays and dictionaries."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hubless.arrays import as_matrix, require_finite
from hubless.errors import InputError
from hubless.formats.examples import read_examples, with_classes
from hubless.formats.paths import check_inputs
from hubless.formats.spaces import Space, number_rows
from hubless.formats.streams import StrPath
from hubless.formats.vectors import read_vectors

# A path, a `VectorFile`, a polars or pandas frame, `(keys, matrix)`, `{key: vector}` or an array.
Vectors = Any


@dataclass(frozen=True)
class VectorFile:
    """A path with the options of `read_vectors`, for any call that takes vectors.

    `class_column` names the column of classes, in a file of examples. For queries, `texts` says
    whether `path` is a text or a file of texts, and not a file of vectors.

    Examples
    --------
    >>> hubless.diagnose(hubless.VectorFile("examples/words/en.vec", limit=100))["labels"]
    100
    """

    path: StrPath
    limit: int | None = None
    key_column: str | int | None = None
    vector_column: str | int | None = None
    encoding: str | None = None
    class_column: str | None = None
    texts: bool | None = None

    def __fspath__(self) -> str:
        return os.fspath(self.path)


class _NamedFile(NamedTuple):
    """A temporary file, which messages call by the name of the argument that it holds."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return self.name


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def is_frame(given: Any) -> bool:
    return hasattr(given, "write_parquet") or hasattr(given, "to_parquet")


def has_keys(given: Vectors) -> bool:
    """Whether `given` is more than a matrix of numbers."""
    if is_frame(given):
        return np.asarray(given.head(1)).dtype.kind not in "fiub"
    if hasattr(given, "toarray"):  # a sparse matrix may be a dictionary
        return False
    is_pair = isinstance(given, tuple) and len(given) == 2 and np.ndim(given[1]) == 2
    return is_pair or is_path(given) or isinstance(given, Mapping)


@contextmanager
def as_file(table: Any, name: str, keep_index: bool = False) -> Iterator[Any]:
    """A frame as a temporary Parquet file, so that one reader serves both. Anything else as it is.

    The index of a pandas frame is kept if it has a name, or if `keep_index` is set.
    """
    if not is_frame(table):
        yield table
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        try:
            if hasattr(table, "write_parquet"):
                table.write_parquet(path, compression="uncompressed")
            else:
                index = None if keep_index or table.index.name else False
                table.rename(columns=str).to_parquet(path, compression=None, index=index)
        except Exception as error:  # each library has its own for a column of mixed objects
            raise InputError(f"{name}: is not a table of text and numbers ({error}).") from error
        yield _NamedFile(path, name)


def as_space(given: Vectors, name: str, *, examples: bool = False) -> Space:
    """The keys and vectors of the argument `name`. The keys of an array are its row numbers.

    `examples` also have `classes`, and only their keys may repeat.
    """
    if is_path(given) or is_frame(given):
        with as_file(given, name, keep_index=True) as file:
            options = vars(file if isinstance(file, VectorFile) else VectorFile(file)).copy()
            check_inputs(options["path"])
            column, _ = options.pop("class_column"), options.pop("texts")
            if examples:
                return read_examples(class_column=column, **options)
            return read_vectors(**options)

    if isinstance(given, Mapping):
        given = list(given), as_matrix(list(given.values()), name)
    keys, values = given if has_keys(given) else (None, given)
    matrix = require_finite(as_matrix(values, name), name)
    keys = number_rows(len(matrix)) if keys is None else [str(key) for key in keys]
    if len(keys) != len(matrix) or not keys:
        raise InputError(
            f"{name} has {len(keys):,} keys and {len(matrix):,} vectors. Give at least one vector, "
            "and a key for each."
        )
    space = given if isinstance(given, Space) else Space(keys, matrix)
    space = space.replace(keys=keys, matrix=matrix, name=vars(space).get("name", name))
    if examples:
        return with_classes(space)
    if len(set(keys)) < len(keys):
        [(repeated, _)] = Counter(keys).most_common(1)
        raise InputError(f"{name} has the key {repeated!r} more than once. Give each its own key.")
    return space
