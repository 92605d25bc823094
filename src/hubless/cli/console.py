"""Results go to stdout, and progress and warnings to stderr."""

import logging
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from hubless.errors import HublessWarning
from hubless.progress import logger

if TYPE_CHECKING:
    import polars as pl

SECONDS_BETWEEN_LINES = 2.0
ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})
LITERALS = {"None": "", "True": "true", "False": "false"}


class _ProgressHandler(logging.Handler):
    """A bar on a terminal; elsewhere a line now and then, and none for quick work."""

    def __init__(self, bar: Progress) -> None:
        super().__init__()
        self.bar = bar
        self.task = bar.add_task("", total=None)
        self.last_line = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if not self.bar.disable:
            step = vars(record)
            self.bar.tasks[0].total = step["total"]
            self.bar.update(self.task, description=step["activity"], completed=step["done"] or 0)
        elif time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            print(record.getMessage(), file=sys.stderr)


@contextmanager
def working() -> Iterator[None]:
    """Show the library's progress and warnings while the block runs. Print results after it."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
    handler = _ProgressHandler(bar)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        # An older rich ends even a disabled bar with an empty line.
        with warnings.catch_warnings(), nullcontext() if bar.disable else bar:
            warnings.simplefilter("default", HublessWarning)
            warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
            yield
    finally:
        logger.removeHandler(handler)


def printable(text: str) -> str:
    """Control characters written out, so that a user's text cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def show_table(table: "pl.DataFrame", output: Path | None, digits: int = 6) -> None:
    """Write `table` to `output` or, with none, print it as TSV."""
    if output:
        from hubless.formats.spreadsheets import write_rows

        write_rows(output, table)
        return

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.{digits}g}"
        text = cell if isinstance(cell, str) else LITERALS.get(repr(cell), repr(cell))
        return text.translate(ESCAPES)

    for row in chain([table.columns], table.iter_rows()):
        print(*map(shown, row), sep="\t")
