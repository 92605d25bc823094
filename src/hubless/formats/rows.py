"""Any file of rows, as headings and cells: Parquet, Arrow, Excel, JSON or delimited text."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.json_rows import is_json, read_json
from hubless.formats.parquet import is_parquet, reading_parquet
from hubless.formats.paths import files_in
from hubless.formats.streams import StrPath, content_ending
from hubless.formats.text import blocks_of, decoded

JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
PART_ENDINGS = (".parquet", ".parq", ".pq", ".arrow")
Cells = dict[str, Any]


def parts_in(folder: Path) -> list[Path]:
    """The parts that Spark, Dask or Hugging Face write, in the order of their names."""
    parts = (one for one in files_in(folder) if one.suffix.lower() in PART_ENDINGS)
    return [part for part in parts if not part.name.startswith("cache-")]


def typed_rows(
    path: StrPath, stream: io.BufferedReader, encoding: str | None = None, bare: str = "text"
) -> Iterator[Cells] | None:
    """The rows of Parquet or JSON, or None for other text. A bare value gets the heading `bare`."""
    if is_parquet(stream.peek()):
        rows = _parquet_rows(path, stream)
    elif is_json(stream.peek()) or content_ending(path) in JSON_ENDINGS:
        texts = decoded(path, blocks_of(stream), encoding)
        found = read_json(path, texts, parse_float=str, parse_int=str)  # 1.10 is not 1.1
        rows = (row if isinstance(row, dict) else {bare: row} for _, row in found)
    else:
        return None
    return _checked(path, rows)


def _checked(path: StrPath, rows: Iterator[Cells]) -> Iterator[Cells]:
    for row in rows:
        limits.check_cells(path, row.values())
        yield row


def _parquet_rows(path: StrPath, stream: io.BufferedReader) -> Iterator[Cells]:
    with reading_parquet(path, stream) as parquet:
        if not parquet.num_row_groups:  # which pyarrow 18 cannot iterate over
            return
        for batch in parquet.iter_batches(256, use_threads=False):
            yield from batch.to_pylist()


def cell_text(cell: Any, joint: str = " ") -> str:
    """Any cell as text, with the items of a list joined. A missing one is empty."""
    if isinstance(cell, list):
        return joint.join(filter(None, (cell_text(part, joint) for part in cell)))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    cell = json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, dict) else cell
    is_missing = not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")
    # JSON can spell half of a surrogate pair, which nothing else takes.
    return "" if is_missing else str(cell).encode(errors="replace").decode()


def other_columns(part: StrPath) -> InputError:
    return InputError(
        f"{part}: has other columns or another width than the parts before it. "
        "Keep only the parts of one table in the folder."
    )
