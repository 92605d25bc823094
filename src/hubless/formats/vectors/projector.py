"""The Embedding Projector's pair of files: bare numbers in one, and their labels in another."""

import re
from pathlib import Path

from hubless.errors import InputError
from hubless.formats.streams import content_ending
from hubless.formats.tables import unquote
from hubless.formats.text import read_list
from hubless.formats.vectors.columns import Column, names_keys
from hubless.formats.vectors.request import KEY_NAMES, NO_KEYS, Request, choose, find

_VECTORS_WORD = re.compile(r"vectors?|vecs?|tensors?|embeddings?|embs?|features", re.IGNORECASE)
_LABELS_WORDS = ("metadata", "meta", "labels")


def find_metadata(request: Request, columns: list[Column]) -> Path | None:
    """The file of labels beside a table of bare numbers, named as the usual writers name it."""
    first, kinds = columns[0], {column.kind for column in columns}
    has_ids = first.kind == "whole" and first.is_distinct and "real" in kinds
    wanted = request.key_column or ""
    is_bare = first.name is None and kinds <= {"whole", "real"} and not has_ids
    may_be_named = wanted != NO_KEYS and not wanted.isdecimal()
    if not (is_bare and may_be_named and content_ending(request.path) == ".tsv"):
        return None
    path = Path(request.path)
    stem, endings = re.split(r"(?i)(?=\.tsv)", path.name, maxsplit=1)
    stems = [_VECTORS_WORD.sub(word, stem) for word in _LABELS_WORDS]
    stems += [f"{stem}{joint}{word}" for word in _LABELS_WORDS for joint in "_.-"]
    stems += _LABELS_WORDS
    beside = (path.with_name(name + ending) for name in stems for ending in (endings, ".tsv"))
    return next((other for other in beside if other != path and other.is_file()), None)


def read_keys(request: Request, metadata: Path, count: int) -> list[str]:
    """A label a line, with no header; or several columns under one. Nothing is quoted."""
    rows = [line.split("\t") for line in read_list(metadata, request.encoding)]
    while len(rows) > count and rows[-1] == [""]:
        rows.pop()
    names, column = rows[0], 0
    if names[1:] and request.key_column:
        column = find(metadata, "keys", request.key_column, names)
    elif names[1:]:
        usual = [*KEY_NAMES, *(name.lower() for name in names if not names_keys(name))]
        column = names.index(choose(metadata, "keys", names, [*usual, names[0].lower()]) or "")
    is_whole = count != request.limit
    if names[1:] or (is_whole and len(rows) == count + 1 and names_keys(names[0])):
        del rows[0]
    if len(rows) < count or (is_whole and len(rows) > count) or min(map(len, rows)) <= column:
        raise InputError(
            f"{metadata}: has {sum(len(row) > column for row in rows):,} labels for the {count:,} "
            f"vectors of {request.path}. Write one for each, or give --key-column {NO_KEYS}."
        )
    return [unquote(row[column]) for row in rows[:count]]
