"""Texts to encode: a line each, CSV, TSV, JSON Lines (as in BEIR) or Parquet."""

import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from hubless.errors import InputError, unknown, warn
from hubless.formats import limits
from hubless.formats.items import CLASS_HEADINGS, KEY_HEADINGS, Item, find_heading
from hubless.formats.parquet import reading_parquet
from hubless.formats.streams import StrPath, content_ending, open_bytes, open_seekable, read_whole
from hubless.formats.tables import lines_of, read_headed
from hubless.formats.text import decode

TEXT_HEADINGS = (
    *("text", "sentence", "content", "contents", "body", "passage", "document"),
    *("question", "query", "description", "abstract", "title"),
)
TABLE_ENDINGS = (".csv", ".tsv", ".tab")
JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_FIELD = re.compile(r"\{([^{}]+?)(:words)?\}")
_WORD_JOINERS = re.compile(r"[-_+]+")
Cells = dict[str, Any]
Lines = Callable[[], Iterator[str]]


class TextColumns(NamedTuple):
    """Which columns of a table hold what. Any that is not given is found by its heading.

    Each of `text` is a heading or a template, such as "{class:words} ({kind}). {description}",
    where `:words` puts spaces for hyphens and underscores. Several are joined by spaces.
    """

    text: Sequence[str] = ()
    key: str | None = None
    class_name: str | None = None

    def named(self) -> list[str]:
        fields = [field[1] for part in self.text for field in _FIELD.finditer(part)]
        return [*self.text, *fields, *filter(None, (self.key, self.class_name))]


USUAL_COLUMNS = TextColumns()


def read_texts(
    path: StrPath, columns: TextColumns = USUAL_COLUMNS, encoding: str | None = None
) -> Iterator[Item]:
    """The texts in order. An empty one is left out, and the rows after it keep their numbers."""
    empty, first_empty, count = 0, "", 0
    for item in _items(path, _rows(path, columns, encoding), columns):
        if item.content:
            count += 1
            yield item
        else:
            empty, first_empty = empty + 1, first_empty or item.key
    if not count:
        raise InputError(f"{path}: holds no texts. Give a file with one text a line or a row.")
    if empty:
        warn(f"{path}: {empty:,} empty texts are left out, such as that of key {first_empty!r}.")


def _rows(path: StrPath, columns: TextColumns, encoding: str | None) -> Iterator[Cells]:
    ending = content_ending(path)
    with open_bytes(path) as stream:
        head = stream.peek()
        if head.startswith(b"PAR1") and (b"\0" in head or ending == ".parquet"):
            with open_seekable(path, stream) as file, reading_parquet(path, file) as parquet:
                for batch in parquet.iter_batches(1024):
                    yield from batch.to_pylist()
            return
        lines = _lines(path, stream, encoding)
    if ending in JSON_ENDINGS or re.match(r'\s*\{\s*"[^"]*"\s*:', next(lines(), "")):
        yield from _json_rows(path, lines())
    elif ending in TABLE_ENDINGS or columns != USUAL_COLUMNS:
        yield from _table_rows(path, lines, columns)
    else:
        yield from ({"text": line} for line in _without_blank_end(lines()))


def _lines(path: StrPath, stream: io.BufferedReader, encoding: str | None) -> Lines:
    """A file in UTF-8 is read anew at each call. A pipe, or any other encoding, is held whole."""

    def from_file() -> Iterator[str]:
        with open_bytes(path) as file:
            for number, line in enumerate(iter(partial(file.readline, most), b"")):
                if len(line) == most or b"\0" in line:
                    raise UnicodeError
                yield from lines_of(line.decode("utf-8" if number else "utf-8-sig"))

    most = limits.MAX_LINE_BYTES
    if Path(path).is_file() and (encoding or "utf8").lower().replace("-", "") == "utf8":
        with suppress(UnicodeError):
            deque(from_file(), maxlen=0)
            return from_file
    text = decode(path, read_whole(path, stream, limits.MAX_TABLE_BYTES), encoding)
    return partial(lines_of, text)


def _without_blank_end(lines: Iterator[str]) -> Iterator[str]:
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [*[""] * blanks, line]
        blanks = 0 if line.strip() else blanks + 1


def _table_rows(path: StrPath, lines: Lines, columns: TextColumns) -> Iterator[Cells]:
    known = [*columns.named(), *TEXT_HEADINGS, *KEY_HEADINGS, *CLASS_HEADINGS]
    header, rows = read_headed(path, lines, lambda cell: find_heading([cell], known) is not None)
    if not columns.text and not find_heading(header, known):
        # What stands in the header's place may well be the first text.
        raise _no_text_column(path, header)
    return (dict(zip(header, cells, strict=True)) for cells in rows)


def _json_rows(path: StrPath, lines: Iterator[str]) -> Iterator[Cells]:
    """An object or a string a line, or one list of them."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        is_list = number == 1 and line.lstrip().startswith("[")
        try:
            whole = "".join([line, *lines]) if is_list else line
            parsed = json.loads(whole, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            parsed = None
        for row in parsed if is_list and isinstance(parsed, list) else [parsed]:
            if not isinstance(row, dict | str):
                raise InputError(
                    f"{path}, line {number}: is cut off, or is not a JSON object. Write one "
                    'object a line, such as {"id": "a", "text": "..."}.'
                )
            yield row if isinstance(row, dict) else {"text": row}


def _items(path: StrPath, rows: Iterator[Cells], columns: TextColumns) -> Iterator[Item]:
    # JSON objects need not all have the same fields.
    first_rows = list(islice(rows, 1000))
    if not first_rows:
        return
    headings = list(dict.fromkeys(chain.from_iterable(first_rows)))
    key = _heading(path, headings, columns.key, KEY_HEADINGS)
    class_name = _heading(path, headings, columns.class_name, CLASS_HEADINGS)
    parts = columns.text or _usual_text(path, headings, {key, class_name})
    fields = [m[1] for part in parts if part not in headings for m in _FIELD.finditer(part)]
    fields += [part for part in parts if part in headings or not _FIELD.search(part)]
    spelt = {field: _heading(path, headings, field, ()) for field in fields}

    def text_of(part: str, row: Cells) -> str:
        def fill(field: re.Match[str]) -> str:
            cell = _cell(row, spelt[field[1]])
            return _WORD_JOINERS.sub(" ", cell) if field[2] else cell

        return _cell(row, spelt[part]) if part in spelt else _FIELD.sub(fill, part)

    for number, row in enumerate(chain(first_rows, rows)):
        if key and not _cell(row, key):
            raise InputError(f"{path}, row {number + 1}: has no {key!r}. Give every row one.")
        text = " ".join(filter(None, (text_of(part, row) for part in parts)))
        yield Item(_cell(row, key) or str(number), text, _cell(row, class_name) or None)


def _heading(
    path: StrPath, headings: list[str], given: str | None, usual: Sequence[str]
) -> str | None:
    found = find_heading(headings, [given] if given else usual)
    if given and found is None:
        raise InputError(f"{path}: {unknown('column', given, headings[:30])}")
    return found


def _usual_text(path: StrPath, headings: list[str], taken: set[str | None]) -> list[str]:
    others = [heading for heading in headings if heading not in taken]
    text = find_heading(others, TEXT_HEADINGS) or (others[0] if len(others) == 1 else None)
    if text is None:
        raise _no_text_column(path, headings)
    # BEIR's own loaders put a passage's title before its text.
    title = find_heading(others, ["title"])
    return [title, text] if title and title != text else [text]


def _no_text_column(path: StrPath, headings: list[str]) -> InputError:
    shown = ", ".join(repr(heading[:30]) for heading in headings[:20])
    return InputError(
        f"{path}: no column is headed `text`; its headings are {shown}. Name the column of texts "
        "with --column, or give the file a header."
    )


def _cell(row: Cells, heading: str | None) -> str:
    cell = row.get(heading) if heading is not None else None
    if isinstance(cell, list):
        return " ".join(_cell({"": part}, "") for part in cell)
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if cell is None or cell != cell:
        return ""
    return clean_text(str(cell))


def clean_text(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no tokenizer takes.
    text = text.encode(errors="replace").decode()
    return re.sub(r"\r\n?", "\n", text).strip()
