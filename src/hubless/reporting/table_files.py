"""A sheet of tables, written as Markdown, LaTeX and CSV."""

from pathlib import Path

import polars as pl

from hubless.formats.atomic import write_text
from hubless.formats.spreadsheets import write_rows
from hubless.reporting.latex import as_latex
from hubless.reporting.markdown import as_markdown
from hubless.reporting.table import Sheet


def write_sheet(path: str, sheet: Sheet) -> None:
    """Write the sheet in the format that the ending of `path` names."""
    ending = Path(path).suffix
    if ending == ".csv":
        write_rows(path, _as_frame(sheet))
    else:
        write_text(path, {".md": as_markdown, ".tex": as_latex}[ending](sheet))


def _as_frame(sheet: Sheet) -> pl.DataFrame:
    """Return a row for each figure, at full precision. Results also carry their table's notes."""
    rows = [
        {"table": table.number, **record}
        | ({"notes": " ".join(table.notes)} if "method" in record else {})
        for table in sheet.tables
        for record in table.records
    ]
    return pl.DataFrame(rows or {"table": []}, infer_schema_length=None)
