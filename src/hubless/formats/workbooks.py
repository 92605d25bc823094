"""Excel and Arrow files, as the TSV and the Parquet that every reader of tables takes."""

import io
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from hubless.errors import InputError, listed
from hubless.formats.streams import (
    HEAD_BYTES,
    StrPath,
    content_ending,
    open_bytes,
    open_seekable,
    reporting_damage,
    zip_members,
)

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_OLD_EXCEL, _ARROW_FILE, _ARROW_STREAM = b"\xd0\xcf\x11\xe0", b"ARROW1\0\0", b"\xff\xff\xff\xff"


@contextmanager
def open_content(path: StrPath) -> Iterator[io.BufferedReader]:
    """As `open_bytes`, with a workbook or an Arrow file converted."""
    with open_bytes(path) as stream:
        head = stream.peek()
        is_zip = head.startswith(b"PK\x03\x04") and content_ending(path) in WORKBOOK_ENDINGS
        is_arrow = head.startswith((_ARROW_FILE, _ARROW_STREAM))
        if not (is_zip or is_arrow or head.startswith(_OLD_EXCEL)):
            yield stream
            return
        with tempfile.TemporaryFile(buffering=0) as converted:
            with open_seekable(path, stream) as file:
                (_as_parquet if is_arrow else _as_tsv)(path, file, converted)
            converted.seek(0)
            yield io.BufferedReader(converted, HEAD_BYTES)


def _as_tsv(path: StrPath, file: IO[bytes], output: IO[bytes]) -> None:
    import fastexcel
    import polars as pl

    with reporting_damage(path, fastexcel.FastExcelError, pl.exceptions.PolarsError):
        if zipfile.is_zipfile(file):
            zip_members(path, zipfile.ZipFile(file))
        file.seek(0)
        options: dict[str, Any] = {"has_header": False, "infer_schema_length": 0}
        sheets = pl.read_excel(file.read(), sheet_id=0, raise_if_empty=False, **options)
    filled = [name for name, sheet in sheets.items() if sheet.height]
    if len(filled) != 1:
        raise InputError(
            f"{path}: has {len(filled)} sheets with cells, and not one: {listed(list(sheets))}. "
            "Save the sheet that you mean as a file of its own."
        )
    # The byte-order mark overrides an --encoding that is meant for another file.
    options = {"include_header": False, "include_bom": True, "quote_style": "always"}
    output.write(sheets[filled[0]].write_csv(separator="\t", **options).encode())


def _as_parquet(path: StrPath, file: IO[bytes], output: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reporting_damage(path, pa.ArrowException):
        mapped = pa.memory_map(os.fsencode(file.name))
        is_file = file.read(8) == _ARROW_FILE
        table = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(mapped).read_all()
        table.validate(full=True)
        if "_view" in str(table.schema):  # which polars writes, and an older pyarrow cannot
            import polars as pl

            table = pl.DataFrame(table).to_arrow().replace_schema_metadata(table.schema.metadata)
        pq.write_table(table, output, row_group_size=2**14, compression="none")
