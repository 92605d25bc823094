"""Rows written for people: Parquet, or CSV and TSV that are safe to open in a spreadsheet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from hubless.errors import InputError, reading
from hubless.formats.artefacts import open_parquet
from hubless.formats.atomic import atomic_output, is_stream, write_text
from hubless.formats.rows import cell_text
from hubless.formats.streams import StrPath
from hubless.formats.tables import FORMULA

SEPARATORS = {".csv": ",", ".tsv": "\t"}
RUN_ENDINGS = (".trec", ".run")
_NUMBER = r"^\s*[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?\s*$"


def check_ending(path: StrPath, of_answers: bool = False) -> None:
    """Refuse an output that `write_rows` could not write, before the work that leads to it."""
    endings = (".parquet", *SEPARATORS, *RUN_ENDINGS * of_answers)
    if Path(path).suffix.lower() not in endings and not is_stream(path):
        choices = f"{', '.join(endings[:-1])} or {endings[-1]}"
        raise InputError(f"{path}: its ending names no format. End it in {choices}.")


def write_rows(path: StrPath, frame: pl.DataFrame) -> None:
    """Write `frame` in the format that `path` ends in, whole or not at all. A device gets TSV.

    In CSV and TSV, text that a spreadsheet would take for a formula gets an apostrophe first.
    """
    check_ending(path, frame.columns[:2] == ["query", "rank"])
    if (ending := Path(path).suffix.lower()) in RUN_ENDINGS:
        write_text(path, _as_trec_run(path, frame))
        return
    separator = None if ending == ".parquet" else SEPARATORS.get(ending, "\t")
    # polars is given a Python file, so that a full disk is a plain OSError.
    with atomic_output(path) as scratch, scratch.open("wb") as sink:
        if separator is None:
            pq.write_table(frame.to_arrow(), sink, write_page_checksum=True)
            return
        header = _defuse(pl.Series(frame.columns, dtype=pl.String)).to_frame().transpose()
        cells = pl.DataFrame([c if c.dtype.is_numeric() else _defuse(as_text(c)) for c in frame])
        for part in (header, *cells.iter_slices()):
            sink.write(part.write_csv(separator=separator, include_header=False).encode())


def written_headings(path: Path) -> list[str]:
    """The headings of a file from `write_rows`."""
    with suppress(InputError), open_parquet(path) as parquet:
        return parquet.schema_arrow.names
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        return re.split("[,\t]", file.readline(2**16).strip())


def _as_trec_run(path: StrPath, answers: pl.DataFrame) -> str:
    for keys in (answers["query"].cast(pl.String), answers[:, 2]):
        if len(spaced := keys.filter(~keys.str.contains(r"^\S+$"))):
            raise InputError(
                f"{path}: a TREC run cannot hold the key {spaced[0][:40]!r}, as white space parts "
                "its columns. Give the queries and labels ids, or write .tsv."
            )
    line = "{0} Q0 {2} {1} {3!r} hubless\n"
    return "".join(line.format(*row) for row in answers.iter_rows())


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings. The items of a list are joined by semicolons."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(
            column.name, [cell_text(c, ";") or None for c in column.to_list()], dtype=pl.String
        )
    if column.dtype.is_float():
        column = column.fill_nan(None)
    return column.cast(pl.String)


def _defuse(text: pl.Series) -> pl.Series:
    risky = text.str.contains(FORMULA) & ~text.str.contains(_NUMBER)
    return ("'" + text).zip_with(risky.fill_null(False), text).alias(text.name)


def answers_table(queries: Sequence[str], labels: np.ndarray, scores: np.ndarray) -> pl.DataFrame:
    """`query`, `rank`, `label` and `score`, from a row of labels and of scores for each query."""
    rows, ranks = np.indices(labels.shape).reshape(2, -1)
    asked = pl.Series(queries, dtype=pl.String).gather(rows)
    found = pl.Series(list(map(str, labels.ravel())), dtype=pl.String)
    columns = {"query": asked, "rank": ranks + 1, "label": found}
    return pl.DataFrame(columns | {"score": scores.ravel().astype(np.float64)})
