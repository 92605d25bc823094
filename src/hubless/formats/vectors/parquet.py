"""Vectors in Parquet: a column of keys, with a column of lists or a column for each dimension."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.parquet import reading_parquet
from hubless.formats.rows import other_columns, parts_in
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.formats.vectors.columns import SAMPLE_ROWS, Column, Kind, choose_columns
from hubless.formats.vectors.layout import is_printed_list, list_items
from hubless.formats.vectors.matrices import GrowingMatrix, block_rows, first_non_finite, non_finite
from hubless.formats.vectors.request import Request


def read(request: Request, stream: io.BufferedReader | None = None) -> Space:
    """Read a file, or with no `stream` the parts in a folder, which must share their columns."""
    paths = [request.path] if stream else parts_in(Path(request.path))
    if not paths:
        raise InputError(f"{request.path}: is a folder with no Parquet parts. Name a file in it.")
    keys: list[str] = []
    matrix, names, key = None, [], None
    for path in paths:
        if len(keys) == request.limit:
            break
        with reading_parquet(path, stream) as parquet:
            if not (count := parquet.metadata.num_rows):
                continue
            if not matrix:
                names = parquet.schema_arrow.names
                at, values = choose_columns(request, _describe(path, parquet), typed=True)
                key, columns = None if at is None else names[at], [names[one] for one in values]
                width = _width(path, parquet, columns)
                matrix = GrowingMatrix(request.path, width, min(count, request.limit or count))
            if set(parquet.schema_arrow.names) != set(names) or width != _width(
                path, parquet, columns
            ):
                raise other_columns(path)
            before = len(keys)
            rows = limits.check_shape(request.path, before + count, width, request.limit)
            wanted = columns if key is None else [key, *columns]
            for batch in parquet.iter_batches(min(rows, block_rows(width)), columns=wanted):
                batch, done = batch.slice(0, rows - len(keys)), len(keys) - before
                labels = _row_labels(parquet, before)[done : done + len(batch)]
                keys += map(str, labels) if key is None else _keys(path, batch[key], done)
                block = matrix.append(_values(path, batch.select(columns), width, done))
                if (bad := first_non_finite(block)) is not None:
                    raise non_finite(f"{path}, row {done + bad + 1}", keys[before + done + bad])
                if len(keys) == rows:
                    break
    return Space(keys, matrix.finish() if matrix else np.empty((0, 0))).replace(key_heading=key)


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
    if _kind(parquet.schema_arrow.field(columns[0]).type) in ("whole", "real"):
        return len(columns)
    if not (width := len(_parsed(next(parquet.iter_batches(1, columns=columns))[0]).flatten())):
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
    if not _is_list((column := _parsed(batch[0])).type):
        return np.stack([_numbers(column) for column in batch.columns]).T
    lengths = np.nan_to_num(_numbers(pc.list_value_length(column))).astype(int)
    if (wrong := np.flatnonzero(lengths != width)).size:
        raise InputError(
            f"{path}, row {start + wrong[0] + 1}: has {lengths[wrong[0]]:,} values, where "
            f"the first row has {width:,}. Mend or remove that row."
        )
    return _numbers(column.flatten()).reshape(-1, width)


def _parsed(column: pa.Array) -> pa.Array:
    """Vectors that were saved as text, as lists."""
    if _kind(column.type) != "text":
        return column
    cells = [list_items(cell or "") for cell in column.cast(pa.large_string()).to_pylist()]
    return pa.array(cells, pa.list_(pa.string())).cast(pa.list_(pa.float32()))


def _numbers(array: pa.Array) -> np.ndarray:
    # `to_numpy` imports pandas where it can, which takes as long as reading a large file.
    return array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)
