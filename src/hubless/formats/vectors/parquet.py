"""Vectors in Parquet: a column of keys, with a column of lists or a column for each dimension."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.parquet import reading_parquet
from hubless.formats.paths import files_in
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath, reporting_damage
from hubless.formats.vectors.columns import SAMPLE_ROWS, Column, Kind, choose_columns
from hubless.formats.vectors.layout import is_printed_list, list_items
from hubless.formats.vectors.matrices import GrowingMatrix, block_rows, first_non_finite, non_finite
from hubless.formats.vectors.request import Request


def read(request: Request, file: BinaryIO) -> Space:
    with reading_parquet(request.path, file) as parquet:
        return _read_parts(request, parquet.metadata.num_rows, iter([(request.path, parquet)]))


def read_folder(request: Request) -> Space:
    """The parts that Spark, Dask or Hugging Face write, in the order of their names."""
    folder = Path(request.path)
    paths = [one for one in files_in(folder) if one.suffix.lower() in (".parquet", ".parq", ".pq")]
    if not paths:
        raise InputError(f"{folder}: is a folder with no Parquet parts. Name a file in it.")

    def parts() -> Iterator[tuple[StrPath, pq.ParquetFile]]:
        for path in paths:
            with reading_parquet(path) as parquet:
                yield path, parquet

    return _read_parts(request, sum(part.metadata.num_rows for _, part in parts()), parts())


def _read_parts(
    request: Request, count: int, parts: Iterator[tuple[StrPath, pq.ParquetFile]]
) -> Space:
    """The `count` rows of files that share their columns, or as many as the limit allows."""
    keys: list[str] = []
    matrix = None
    for part in (one for one in parts if one[1].metadata.num_rows):
        path, parquet = part
        with reporting_damage(path, pa.ArrowException, KeyError):
            if matrix is None:
                names = parquet.schema_arrow.names
                key, values = choose_columns(request, _describe(path, parquet), typed=True)
                key_name, columns = None if key is None else names[key], [names[v] for v in values]
                width = _width(path, parquet, columns)
                rows = limits.check_shape(request.path, count, width, request.limit)
                matrix = GrowingMatrix(request.path, width, rows)
            elif set(parquet.schema_arrow.names) != set(names) or width != _width(*part, columns):
                raise InputError(
                    f"{path}: has other columns or another width than the parts before it. "
                    "Keep only the parts of one table in the folder."
                )
            done, wanted = 0, columns if key_name is None else [key_name, *columns]
            for batch in parquet.iter_batches(min(rows, block_rows(width)), columns=wanted):
                start = len(keys)
                batch = batch.slice(0, rows - start)
                if key_name is None:
                    keys += map(str, _row_labels(parquet, start - done)[done : done + len(batch)])
                else:
                    keys += _keys(path, batch[key_name], done)
                block = matrix.append(_values(path, batch.select(columns), width, done))
                if (bad := first_non_finite(block)) is not None:
                    raise non_finite(f"{path}, row {done + bad + 1}", keys[start + bad])
                if len(keys) == rows:
                    return Space(keys, matrix.finish())
                done += len(batch)
    return Space(keys, matrix.finish() if matrix else np.empty((0, 0), np.float32))


def _describe(path: StrPath, parquet: pq.ParquetFile) -> list[Column]:
    schema = parquet.schema_arrow
    if len(set(schema.names)) < len(schema):
        raise InputError(f"{path}: has two columns of one name. Give each its own.")
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    kinds = {field.name: _kind(field.type) for field in schema}
    labels = [name for name, kind in kinds.items() if kind in ("text", "whole")]
    batch = next(parquet.iter_batches(SAMPLE_ROWS, columns=labels), None) if labels else None
    samples = {name: list(map(str, batch[name].to_pylist())) for name in labels if batch}
    kinds |= {name: "list" for name, cells in samples.items() if all(map(is_printed_list, cells))}
    return [Column(name, kinds[name], samples.get(name, []), name in index) for name in kinds]


def _kind(kind: pa.DataType) -> Kind:
    if pa.types.is_dictionary(kind):
        return "text" if _kind(kind.value_type) == "text" else "other"
    if _is_list(kind):
        return "list" if _kind(kind.value_type) in ("whole", "real") else "other"
    if kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary()):
        return "text"
    return (
        "whole" if pa.types.is_integer(kind) else "real" if pa.types.is_floating(kind) else "other"
    )


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _width(path: StrPath, parquet: pq.ParquetFile, columns: list[str]) -> int:
    kind = parquet.schema_arrow.field(columns[0]).type
    if _kind(kind) in ("whole", "real"):
        return len(columns)
    if isinstance(kind, pa.FixedSizeListType):
        width = kind.list_size
    else:
        first = next(parquet.iter_batches(1, columns=columns), None)
        width = len(_parsed(first[0]).flatten()) if first else 0
    if width < 1:
        raise InputError(f"{path}, row 1: has no vector. Remove that row.")
    return width


def _row_labels(parquet: pq.ParquetFile, first: int) -> range:
    """Row numbers; or a named index of pandas' that counts, of which it saves only the ends."""
    count = parquet.metadata.num_rows
    match (parquet.schema_arrow.pandas_metadata or {}).get("index_columns"):
        case [{"name": str(), "start": int(start), "stop": int(stop), "step": int(step)}] if step:
            if len(labels := range(start, stop, step)) == count:
                return labels
    return range(first, first + count)


def _keys(path: StrPath, keys: pa.Array, start: int) -> list[str]:
    if keys.null_count:
        raise InputError(
            f"{path}, row {start + keys.to_pylist().index(None) + 1}: has no key. Give it one; "
            "pandas loses keys such as 'null' unless it reads with `keep_default_na=False`."
        )
    return (keys if keys.type == pa.string() else keys.cast(pa.large_string())).to_pylist()


def _values(path: StrPath, batch: pa.RecordBatch, width: int, start: int) -> np.ndarray:
    """A batch as a matrix, with NaN for what is missing."""
    column = _parsed(batch[0])
    if not _is_list(column.type):
        return np.stack([_numbers(column) for column in batch.columns]).T
    if isinstance(column.type, pa.FixedSizeListType) and not column.null_count:
        values = column.values.slice(column.offset * width, len(column) * width)
    else:
        values = column.flatten()
        lengths = np.nan_to_num(_numbers(column.value_lengths())).astype(int)
        if (wrong := np.flatnonzero(lengths != width)).size:
            raise InputError(
                f"{path}, row {start + wrong[0] + 1}: has {lengths[wrong[0]]:,} values, where "
                f"the first row has {width:,}. Mend or remove that row."
            )
    return _numbers(values).reshape(-1, width)


def _parsed(column: pa.Array) -> pa.Array:
    """Vectors that were saved as text, as lists."""
    if _kind(column.type) != "text":
        return column
    cells = [list_items(cell or "") for cell in column.cast(pa.large_string()).to_pylist()]
    return pa.array(cells, pa.list_(pa.string())).cast(pa.list_(pa.float32()))


def _numbers(array: pa.Array) -> np.ndarray:
    # `to_numpy` imports pandas where it can, which takes as long as reading a large file.
    return array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
