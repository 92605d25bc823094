"""A space, which is keys and a float32 matrix, and its form as a Parquet file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hubless.arrays import nonzero_rows
from hubless.formats.artefacts import Notes, open_parquet, write_table
from hubless.formats.encoded import Origin, encoded_rows, read_origin, read_rows_of
from hubless.formats.streams import StrPath

ROW_GROUP_VALUES = 4_000_000


class _KeysAndMatrix(NamedTuple):
    keys: list[str]
    matrix: np.ndarray


class Space(_KeysAndMatrix):
    """Vectors with their keys. It unpacks as `keys, matrix`, and row i belongs to `keys[i]`.

    `classes` has each row's class or None, `origin` is the pretrained model that made the vectors
    where that is known, and `name` is what messages call them.
    """

    classes: Sequence[str | None] = ()
    origin: Origin | None = None
    name: str = "the vectors"
    key_heading: str | None = None  # in the table that it was read from
    rows_of: str = ""  # if `encode` made up the keys: a digest of the input whose rows they number

    @property
    def is_numbered(self) -> bool:
        """Whether the keys seem to be row numbers, which identify nothing in another file."""
        return bool(self.rows_of) or (self.keys[0] == "0" and all(map(str.isdecimal, self.keys)))

    def without_zeros(self) -> "Space":
        """A vector of zeros stands for an item that has none, and yet is near to everything."""
        if (rows := nonzero_rows(self.matrix, self.name)) is None:
            return self
        keys = [self.keys[row] for row in rows]
        classes = [self.classes[row] for row in rows] if self.classes else ()
        return self.replace(keys=keys, matrix=self.matrix[rows], classes=classes)

    def replace(self, **changes: Any) -> "Space":
        """A copy with other keys, matrix, classes, origin or name."""
        copy = Space(changes.pop("keys", self.keys), changes.pop("matrix", self.matrix))
        vars(copy).update(vars(self) | changes)
        return copy


def write_space(path: StrPath, space: Space, notes: Notes | None = None) -> None:
    """Write the columns `key`, `vector` and, if the space has classes, `class`."""
    matrix = np.ascontiguousarray(space.matrix, dtype=np.float32)
    table = encoded_rows(space.keys, matrix, space.classes or None)
    rows = max(1, ROW_GROUP_VALUES // matrix.shape[1])
    write_table(path, table, notes, row_group_size=rows, compression="none", use_dictionary=False)


def read_space(path: StrPath, limit: int | None = None) -> Space:
    """Read back what `write_space` wrote, or its first rows, each as it is."""
    with open_parquet(path) as parquet:
        width = parquet.schema_arrow.field("vector").type.list_size
        rows = min(parquet.metadata.num_rows, limit or parquet.metadata.num_rows)
        matrix = np.empty((rows, width), dtype=np.float32)
        keys: list[str] = []
        for group in range(parquet.num_row_groups):
            if len(keys) == rows:
                break
            table = parquet.read_row_group(group).slice(0, rows - len(keys))
            values = table["vector"].combine_chunks().flatten().to_numpy()
            matrix[len(keys) : len(keys) + len(table)] = values.reshape(-1, width)
            keys += table["key"].to_pylist()
    classes = (read_class_column(path) or [])[:rows] or ()
    made = {"origin": read_origin(path), "rows_of": read_rows_of(path)}
    return Space(keys, matrix).replace(name=str(path), classes=classes, **made)


def read_keys(path: StrPath) -> list[str]:
    """Only the keys of what `write_space` wrote."""
    with open_parquet(path) as parquet:
        return parquet.read(["key"])["key"].to_pylist()


def read_class_column(path: StrPath) -> list[str | None] | None:
    """Of a space whose rows have a class beside their key, as encoded photos do."""
    with open_parquet(path) as parquet:
        has_classes = "class" in parquet.schema_arrow.names
        return parquet.read(["class"])["class"].to_pylist() if has_classes else None


def number_rows(count: int, start: int = 0) -> list[str]:
    return list(map(str, range(start, start + count)))
