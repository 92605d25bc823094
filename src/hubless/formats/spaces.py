"""A space, which is keys and a float32 matrix, and its form as a Parquet file."""

import os
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hubless.formats.artefacts import Notes, open_parquet, write_table

ROW_GROUP_VALUES = 4_000_000


class Space(NamedTuple):
    """Row i of `matrix` belongs to `keys[i]`. Examples have their class as key, so keys repeat."""

    keys: list[str]
    matrix: np.ndarray


def write_space(path: str | os.PathLike[str], space: Space, notes: Notes | None = None) -> None:
    """Write the columns `key` and `vector`."""
    matrix = np.ascontiguousarray(space.matrix, dtype=np.float32)
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
    table = pa.table({"key": pa.array(space.keys, pa.string()), "vector": vectors})
    rows = max(1, ROW_GROUP_VALUES // matrix.shape[1])
    write_table(path, table, notes, row_group_size=rows, compression="none", use_dictionary=False)


def read_space(path: str | os.PathLike[str]) -> Space:
    """Read back what `write_space` wrote, every row as it is."""
    with open_parquet(path) as parquet:
        width = parquet.schema_arrow.field("vector").type.list_size
        matrix = np.empty((parquet.metadata.num_rows, width), dtype=np.float32)
        keys: list[str] = []
        for group in range(parquet.num_row_groups):
            table = parquet.read_row_group(group)
            values = table["vector"].combine_chunks().flatten().to_numpy()
            matrix[len(keys) : len(keys) + len(table)] = values.reshape(-1, width)
            keys += table["key"].to_pylist()
    return Space(keys, matrix)


def read_keys(path: str | os.PathLike[str]) -> list[str]:
    """Only the keys of what `write_space` wrote."""
    with open_parquet(path) as parquet:
        return parquet.read(["key"])["key"].to_pylist()
