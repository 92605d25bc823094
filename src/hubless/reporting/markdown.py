"""Tables as Markdown, padded so that they read as well in a terminal."""

import html
import re

from tabulate import tabulate

from hubless.reporting.table import CAPTION, Cell, Sheet, Table, one_line

# An underscore inside a word is no markup, and file names read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(sheet: Sheet) -> str:
    blocks = [f"# {CAPTION}{sheet.number}. {sheet.title}", sheet.legend]
    for table in sheet.tables:
        blocks += [f"## {CAPTION}{table.number}. {escape(table.title)}", _grid(table)]
        blocks += [escape(" ".join(table.notes))] if table.notes else []
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", one_line(text)), quote=False)


def _grid(table: Table) -> str:
    count = len(table.header) - 1
    labels = [escape(row.label) if row.cells else f"*{row.label}*" for row in table.rows]
    body = [[row.cells[at] if row.cells else "" for row in table.rows] for at in range(count)]
    rows, header = zip(labels, *map(_aligned, body), strict=True), list(map(escape, table.header))
    return tabulate(rows, header, "github", disable_numparse=True, preserve_whitespace=True)


def _aligned(column: list[Cell | str]) -> list[str]:
    """Pad a column so that its decimal points line up, whether or not a figure is in bold."""
    cells = [cell for cell in column if isinstance(cell, Cell)]
    size = max((len(cell.figure) for cell in cells), default=0)
    margin = "  " * any(cell.best for cell in cells)

    def text(cell: Cell) -> str:
        mark = "**" if cell.best else margin
        figure = " " * (size - len(cell.figure)) + mark + cell.figure + mark
        return " ".join(filter(None, [figure, cell.uncertainty, cell.as_published]))

    return [text(cell) if isinstance(cell, Cell) else escape(cell) for cell in column]
