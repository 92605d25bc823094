"""A sheet of tables, written as Markdown, LaTeX and CSV."""

from pathlib import Path

import polars as pl

from hubless.formats.atomic import write_text
from hubless.formats.spreadsheets import write_rows
from hubless.matching.method import Method
from hubless.migration.routes import ROUTES
from hubless.names.registry import METHODS as NAMES_METHODS
from hubless.reporting.latex import as_latex
from hubless.reporting.markdown import as_markdown
from hubless.reporting.table import Sheet


def write_sheet(path: str, sheet: Sheet) -> None:
    """In the form that `path` ends in."""
    ending = Path(path).suffix
    if ending == ".csv":
        write_rows(path, _as_frame(sheet))
    else:
        write_text(path, {".md": as_markdown, ".tex": as_latex}[ending](sheet))


def _as_frame(sheet: Sheet) -> pl.DataFrame:
    """A row for each figure, at full precision."""
    rows = []
    for table in sheet.tables:
        for record in table.records:
            rows.append({"table": table.number, **record})
            if "method" in record:
                mark = _mark(record["method"]) or record.get("mark")
                rows[-1] |= {"mark": mark, "notes": " ".join(table.notes)}
    return pl.DataFrame(rows or {"table": []}, infer_schema_length=None)


def _mark(method: str) -> str | None:
    if method in ROUTES:
        return None
    if method in NAMES_METHODS:
        return "uses labels" if NAMES_METHODS[method].uses_labels else None
    return "needs all queries" if Method.parse(method).needs_all_queries else None
