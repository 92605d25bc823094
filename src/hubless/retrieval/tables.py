"""The documents, the queries and the answers that a user gives, as plain tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hubless.encoding.encode import read_items
from hubless.errors import InputError, listed
from hubless.formats.inputs import as_file, is_path
from hubless.formats.items import Item, RowNumber
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.formats.rows import cell_text
from hubless.formats.texts import USUAL_COLUMNS, TextColumns, read_texts

CONTENT, ENDS = "_content", "_ends"  # what is searched, and where its passages end
OWN_COLUMNS = ("query", "rank", "key", "score", "text", "passage", CONTENT, ENDS)


class Judged(NamedTuple):
    """Right answers, as rows of the queries and of the documents, sorted by query."""

    queries: np.ndarray
    documents: np.ndarray
    gains: np.ndarray

    @classmethod
    def of(cls, queries: np.ndarray, documents: np.ndarray, gains: np.ndarray) -> "Judged":
        pairs, first = np.unique([queries, documents], axis=1, return_index=True)
        return cls(pairs[0], pairs[1], gains[first])

    def only(self, rows: np.ndarray) -> "Judged":
        return Judged(*(column[rows] for column in self))


def read_texts_of(
    given: Any, name: str, columns: TextColumns = USUAL_COLUMNS, encoding: str | None = None
) -> list[Item]:
    check_inputs(given)
    with as_file(given, name) as file:
        if is_path(file):
            return list(read_texts(file, columns, encoding, with_cells=True))
        return list(read_items(file, columns))


def read_documents(
    given: Any, columns: TextColumns, encoding: str | None, numbered: bool = True
) -> pl.DataFrame:
    """`key`, `text`, the other columns, and `CONTENT`, which has any title too."""
    items = _distinct(read_texts_of(given, "documents", columns, encoding), "documents")
    if not numbered and isinstance(items[0].key, RowNumber):
        raise InputError(
            "these documents have no keys, and row numbers would replace others. Add keys."
        )
    cells = [item.cells or {} for item in items]
    frame = {
        "key": pl.Series([str(item.key) for item in items]),
        "text": pl.Series(
            [row.get("", item.content) for row, item in zip(cells, items, strict=True)]
        ),
    }
    for heading in dict.fromkeys(heading for row in cells for heading in row if heading):
        name = f"document_{heading}" if heading in OWN_COLUMNS else heading
        frame[name] = _column([row.get(heading) for row in cells])
    return pl.DataFrame(frame | {CONTENT: pl.Series([item.content for item in items])})


def read_sample(
    queries: Any, qrels: Any, keys: Sequence[str], encoding: str | None
) -> tuple[list[str], Judged | None]:
    """The different queries, whatever their case and spacing, and any answers to them."""
    if queries is None:
        if qrels is not None:
            raise InputError("qrels name queries by their keys, so give the `queries` too.")
        return [], None
    items = read_texts_of(queries, "queries", encoding=encoding)
    items = items if qrels is None else _distinct(items, "queries")
    first: dict[str, tuple[int, str]] = {}
    plain = ((" ".join(item.content.casefold().split()), item.content) for item in items)
    rows = np.array([first.setdefault(same, (len(first), text))[0] for same, text in plain])
    texts = [text for _, text in first.values()]
    if qrels is None:
        return texts, None
    pairs = pair_rows(qrels, [item.key for item in items], keys, encoding=encoding)
    return texts, Judged.of(rows[pairs.source], pairs.target, pairs.gains)


def _distinct(items: list[Item], name: str) -> list[Item]:
    first: dict[str, Item] = {}
    if repeated := [item.key for item in items if first.setdefault(item.key, item) != item]:
        raise InputError(
            f"{name}: different rows have the key {listed(repeated)}. Give each its own, or number "
            "the rows with --key-column none."
        )
    return list(first.values())


def _column(values: list[Any]) -> pl.Series:
    """Of one type, or else as text."""
    if len({type(value) for value in values} - {type(None)}) <= 1:
        try:
            column = pl.Series(values)
            if column.to_list() == values and column.dtype != pl.Struct([]):
                return column.cast(pl.String) if column.dtype == pl.Null else column
        except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            pass
    return pl.Series([None if value is None else cell_text(value) for value in values])
