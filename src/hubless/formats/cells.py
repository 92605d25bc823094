"""A whole table as text: its keys, and the cells of every other column."""

from collections import Counter
from itertools import chain
from typing import Any, NamedTuple

from hubless.errors import InputError
from hubless.formats.inputs import as_file, is_path
from hubless.formats.paths import check_inputs
from hubless.formats.tables import INDEX_HEADING, SAMPLE_LINES
from hubless.formats.texts import TextColumns, clean_text, key_heading, read_rows


class Table(NamedTuple):
    name: str
    keys: list[str]
    key_heading: str | None  # None where the keys are row numbers
    columns: dict[str, list[str]]


def read_cells(table: Any, name: str, key_column: str | None, encoding: str | None) -> Table:
    """`table` is a path or a frame, and `name` is what messages call a frame."""
    check_inputs(table)
    with as_file(table, name) as path:
        if not is_path(path):
            raise InputError(f"{name}: is not a table. Give a path, or a polars or pandas frame.")
        wanted = TextColumns(key=key_column, headed=True)
        rows = list(read_rows(path, wanted, encoding))
    if not rows:
        raise InputError(f"{path}: has no rows below its header.")
    headings = list(dict.fromkeys(chain.from_iterable(rows)))
    key = key_heading(path, headings, rows[:SAMPLE_LINES], key_column)
    columns = {heading: [clean_text(row.get(heading, "")) for row in rows] for heading in headings}
    keys = columns.pop(key) if key else list(map(str, range(len(rows))))
    if "" in keys:
        raise InputError(f"{path}, row {keys.index('') + 1}: has no {key!r}. Give every row one.")
    [(commonest, count)] = Counter(keys).most_common(1)
    if count > 1:
        raise InputError(
            f"{path}: {count:,} rows have the {key} {commonest[:40]!r}. Name another column with "
            "--key-column, or number the rows with --key-column none."
        )
    own = {head: cells for head, cells in columns.items() if not INDEX_HEADING.fullmatch(head)}
    return Table(str(path), keys, key, own)
