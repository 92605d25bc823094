"""Texts to encode: a line each, a table in any format, or TREC's topics."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from hubless.errors import InputError, unknown, warn
from hubless.formats.items import (
    CLASS_HEADINGS,
    ID_HEADINGS,
    KEY_HEADINGS,
    Item,
    RowNumber,
    find_heading,
    simplify,
)
from hubless.formats.rows import Cells, cell_text, other_columns, parts_in, typed_rows
from hubless.formats.streams import StrPath, content_ending
from hubless.formats.tables import SAMPLE_LINES, read_headed
from hubless.formats.text import blocks_of, decoded, lines_of
from hubless.formats.workbooks import WORKBOOK_ENDINGS, open_content

TEXT_HEADINGS = (
    *("text", "sentence", "content", "contents", "body", "passage", "document"),
    *("question", "query", "description", "abstract", "title"),
)
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xls", *WORKBOOK_ENDINGS)
_FIELD = re.compile(r"\{([^{}]+?)(:words)?\}")
_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[dD]$")
_WORD_JOINERS = re.compile(r"[-_+]+")
_TOPIC = re.compile(r"<top>(.*?)</top>", re.DOTALL)
_TOPIC_FIELD = re.compile(
    r"<(num|title|desc|narr)>\s*(?:(?:Number|Topic|Description|Narrative):)?([^<]*)"
)


class TextColumns(NamedTuple):
    """Which columns of a table hold what. Any that is not given is found by its heading.

    Each of `text` is a heading or a template, such as "{class:words} ({kind}). {description}",
    where `:words` puts spaces for hyphens and underscores. Several are joined by spaces. A number
    from 1 stands for a column of a table with no header. With `headed`, there surely is a header.
    """

    text: Sequence[str] = ()
    key: str | None = None
    class_name: str | None = None
    headed: bool = False

    def named(self) -> list[str]:
        fields = [field[1] for part in self.text for field in _FIELD.finditer(part)]
        return [*self.text, *fields, *filter(None, (self.key, self.class_name))]


USUAL_COLUMNS = TextColumns()


def read_texts(
    path: StrPath,
    columns: TextColumns = USUAL_COLUMNS,
    encoding: str | None = None,
    with_cells: bool = False,
) -> Iterator[Item]:
    """The texts in order. An empty one is left out, and the rows after it keep their numbers."""
    empty, first_empty, count = 0, "", 0
    for item in _items(path, read_rows(path, columns, encoding), columns, with_cells):
        if item.content:
            count += 1
            yield item
        else:
            empty, first_empty = empty + 1, first_empty or item.key
    if not count:
        raise InputError(f"{path}: holds no texts. Give a file with one text a line or a row.")
    if empty:
        warn(f"{path}: {empty:,} empty texts are left out, such as that of key {first_empty!r}.")


def read_rows(path: StrPath, columns: TextColumns, encoding: str | None) -> Iterator[Cells]:
    if Path(path).is_dir():
        headings = None
        for part in parts_in(Path(path)):
            for row in read_rows(part, columns, encoding):
                if (headings := headings or row.keys()) != row.keys():
                    raise other_columns(part)
                yield row
        return
    with open_content(path) as stream:
        lines = lines_of(path, decoded(path, blocks_of(stream), encoding))
        yield from typed_rows(path, stream, encoding) or _text_rows(path, lines, columns)


def _text_rows(path: StrPath, lines: Iterator[str], columns: TextColumns) -> Iterator[Cells]:
    top = list(islice(lines, SAMPLE_LINES))
    filled, lines = [line for line in top if line.strip()], chain(top, lines)
    if "".join(filled[:1]).strip() == "<top>":
        return map(_topic, _TOPIC.findall("".join(lines)))
    is_table = content_ending(path) in TABLE_ENDINGS or columns != USUAL_COLUMNS
    is_tabbed = bool(filled) and all("\t" in line.strip() for line in filled)
    if not (is_table or is_tabbed or re.fullmatch(r"(\s*<[^<>]+>)+\s*", "".join(filled[:1]))):
        return ({"text": line} for line in _without_blank_end(lines))
    named = [name for name in columns.named() if not name.isdecimal()]
    known = [*named, *TEXT_HEADINGS, *KEY_HEADINGS, *ID_HEADINGS, *CLASS_HEADINGS]
    if is_tabbed and all(re.match(r"\S*\d\S*\t", line) for line in filled):
        known = named  # every line starts with an id, even one whose text is a usual heading
    header, rows = read_headed(path, lines, lambda cell: find_heading([cell], known) is not None)
    if find_heading(header, known) or not header or columns.headed or (columns.text and named):
        return (dict(zip(header, cells, strict=True)) for cells in rows)
    # What stands in the header's place is the first row.
    first = [header, *islice(rows, SAMPLE_LINES)]
    ids = {cells[0] for cells in first if re.fullmatch(r"\S*\d\S*", cells[0])}
    if not columns.text and (len(header) != 2 or len(ids) < len(first)):
        raise _no_text_column(path, header)
    names = (
        [str(number + 1) for number in range(len(header))] if columns.named() else ["id", "text"]
    )
    return (dict(zip(names, cells, strict=True)) for cells in chain(first, rows))


def _topic(text: str) -> Cells:
    """The title is the query. The other fields are there for --column."""
    fields = {tag: " ".join(value.split()) for tag, value in _TOPIC_FIELD.findall(text)}
    return {"id": fields.pop("num", "").lstrip("0"), **fields}


def _without_blank_end(lines: Iterator[str]) -> Iterator[str]:
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [*[""] * blanks, line]
        blanks = 0 if line.strip() else blanks + 1


def _items(
    path: StrPath, rows: Iterator[Cells], columns: TextColumns, with_cells: bool
) -> Iterator[Item]:
    # JSON objects need not all have the same fields.
    if not (first_rows := list(islice(rows, SAMPLE_LINES))):
        return
    headings = list(dict.fromkeys(chain.from_iterable(first_rows)))
    class_name = _heading(path, headings, columns.class_name, CLASS_HEADINGS)
    key = key_heading(path, headings, first_rows, columns.key)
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
        cells = None
        if with_cells:
            main = spelt.get(parts[-1])
            cells = {name: cell for name, cell in row.items() if name not in (key, main, "")}
            cells[""] = _cell(row, main) if main else text
        name = _cell(row, key) or RowNumber(number)
        yield Item(name, text, _cell(row, class_name) or None, cells)


def _heading(
    path: StrPath, headings: list[str], given: str | None, usual: Sequence[str]
) -> str | None:
    found = find_heading(headings, [given] if given else usual)
    if given and found is None:
        raise InputError(f"{path}: {unknown('column', given, headings[:30])}")
    return found


def key_heading(
    path: StrPath, headings: list[str], rows: list[Cells], given: str | None
) -> str | None:
    """The given or usual column of keys, or else the one id that tells the `rows` apart."""
    if given == "none":
        return None
    if usual := _heading(path, headings, given, KEY_HEADINGS):
        return usual
    ids = [one for one in headings if _ID.search(one.strip()) or simplify(one) in ID_HEADINGS]
    distinct = [one for one in ids if len({_cell(row, one) for row in rows} - {""}) == len(rows)]
    if len(found := distinct or [one for one in ids if simplify(one) in ID_HEADINGS]) > 1:
        raise InputError(
            f"{path}: any of {', '.join(found[:10])} could be the keys. Name the right one with "
            "--key-column, or number the rows with --key-column none."
        )
    return next(iter(found), None)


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
        "with --column or, if the file has no header, give its number from 1."
    )


def _cell(row: Cells, heading: str | None) -> str:
    return clean_text(cell_text(row.get(heading) if heading is not None else None))


def clean_text(text: str) -> str:
    return re.sub(r"\r\n?", "\n", cell_text(text)).strip()
