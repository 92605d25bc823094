"""Vectors in JSON or JSON Lines, perhaps deep inside each row."""

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from hubless.errors import InputError
from hubless.formats.json_rows import is_vector, read_json
from hubless.formats.spaces import Space
from hubless.formats.text import blocks_of, decoded
from hubless.formats.vectors import rows
from hubless.formats.vectors.columns import SAMPLE_ROWS, Column, Kind, choose_columns, names_keys
from hubless.formats.vectors.layout import is_printed_list, list_items
from hubless.formats.vectors.request import Request


def read(request: Request, stream: io.BufferedReader) -> Space:
    path = request.path
    found = read_json(path, decoded(path, blocks_of(stream)))  # JSON is Unicode
    records = (
        (place, _flat(row if isinstance(row, dict) else {"vector": row})) for place, row in found
    )
    sample = list(islice(records, SAMPLE_ROWS))
    names = list(dict.fromkeys(name for _, row in sample for name in row))
    columns = [_describe(name, [row.get(name) for _, row in sample]) for name in names]
    # What is nested is no better a key than the row's own id.
    if any(names_keys(name) for name in names if "." not in name) and not request.key_column:
        columns = [
            c._replace(kind="other") if "." in (c.name or "") and c.kind != "list" else c
            for c in columns
        ]
    key, values = choose_columns(request, columns or [Column("", "other", [])], typed=True)
    is_nested = any("." in name or isinstance(sample[0][1].get(name), list) for name in names)
    if is_nested and columns[values[0]].kind != "list" and not request.vector_column:
        # Plain numbers beside nested values are scores and counts.
        raise InputError(f"{path}: has no list of numbers in its rows. Give --vector-column.")

    def vectors() -> Iterator[tuple[str, str | None, Any]]:
        for place, row in chain(sample, records):
            if key is not None and row.get(names[key]) is None:
                raise InputError(f"{path}, {place}: has no {names[key]!r} for a key. Give it one.")
            cells = [row.get(names[column]) for column in values]
            vector = cells[0] if columns[values[0]].kind == "list" else cells
            vector = list_items(vector) if isinstance(vector, str) else vector
            yield place, None if key is None else str(row[names[key]]), vector

    keys, matrix = rows.gather(request, vectors())
    # JSON can spell half of a character, which no output could hold.
    keys = [key.encode(errors="backslashreplace").decode() for key in keys]
    return Space(keys, matrix).replace(key_heading=None if key is None else names[key])


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested value goes under its path, such as `_source.embedding`."""
    cells: dict[str, Any] = {}
    for name, cell in row.items():
        inner = cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
        cells |= (
            _flat(inner, f"{prefix}{name}.") if isinstance(inner, dict) else {prefix + name: cell}
        )
    return cells


def _describe(name: str, cells: list[Any]) -> Column:
    kinds = {_kind(cell) for cell in cells if cell is not None}
    widest_first: list[Kind] = ["list", "text", "real", "whole"]
    kind: Kind = next((each for each in widest_first if each in kinds), "other")
    return Column(name, kind, list(map(str, cells)) if kind in ("text", "whole") else [])


def _kind(cell: Any) -> Kind:
    if is_vector(cell) or (isinstance(cell, list) and any(map(is_vector, cell))):
        return "list"
    if isinstance(cell, str):
        return "list" if is_printed_list(cell) else "text"
    return "whole" if type(cell) is int else "real" if type(cell) is float else "other"
