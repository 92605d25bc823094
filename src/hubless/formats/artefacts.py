"""Parquet files that hubless writes: atomic, checksummed, and with notes on how they were made."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hubless.errors import InputError, reading
from hubless.formats.atomic import atomic_output

NOTES_KEY = b"hubless"
Notes = Mapping[str, Any]


def with_plain_strings(table: pa.Table) -> pa.Table:
    """polars gives `large_string`, where the documented results have `string`."""
    fields = (f.with_type(pa.string()) if f.type == pa.large_string() else f for f in table.schema)
    return table.cast(pa.schema(fields))


def write_table(
    path: str | os.PathLike[str], table: pa.Table, notes: Notes | None = None, **options: Any
) -> None:
    """Write `table`, with `notes` as JSON in its metadata. `options` go to pyarrow."""
    rows = options.pop("row_group_size", None)
    with table_writer(path, table.schema, notes, **options) as write:
        write(table, rows)


@contextmanager
def table_writer(
    path: str | os.PathLike[str], schema: pa.Schema, notes: Notes | None = None, **options: Any
) -> Iterator[Callable[..., None]]:
    """Yield a function that adds a table's rows to the file, for more rows than memory holds."""
    noted = schema.with_metadata({NOTES_KEY: json.dumps(notes or {})})
    with (
        atomic_output(path) as scratch,
        scratch.open("wb") as sink,
        pq.ParquetWriter(sink, noted, write_page_checksum=True, **options) as writer,
    ):
        yield writer.write_table


def arrow_file(path: str | os.PathLike[str]) -> pa.NativeFile:
    """Given a Python file, Arrow's threads could ask for the GIL as Python exits, and abort it."""
    return pa.OSFile(os.fsencode(path))


@contextmanager
def open_parquet(path: str | os.PathLike[str]) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file. Damage found at any point of the block becomes an `InputError`."""
    with reading(path):
        source = arrow_file(path)
    try:
        with source:
            yield pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
    except (pa.ArrowException, OSError, UnicodeDecodeError, json.JSONDecodeError) as error:
        raise InputError(
            f"{path}: is cut short, damaged or not Parquet ({str(error).strip()}). "
            "Delete it and make it again."
        ) from error


def read_table(path: str | os.PathLike[str]) -> pa.Table:
    with open_parquet(path) as parquet:
        return parquet.read()


def read_notes(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The notes of a file from `write_table`; empty for any other Parquet file."""
    with open_parquet(path) as parquet:
        return json.loads((parquet.metadata.metadata or {}).get(NOTES_KEY, b"{}"))
