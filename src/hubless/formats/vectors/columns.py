"""Which columns of a table are its keys and its vectors, be it CSV, JSON or Parquet."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from hubless.errors import InputError, warn
from hubless.formats.spaces import number_rows
from hubless.formats.tables import INDEX_HEADING
from hubless.formats.vectors.request import KEY_NAMES, MATRIX_NAMES, NO_KEYS, Request, choose, find

SAMPLE_ROWS = 24
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(ids?|idx|index|key)|id[\W_].*|(q|p|u|doc|item|user)id|item|node|entity|class)"
    r"|.*[a-z]I[dD]"
)
Kind = Literal["text", "whole", "real", "list", "other"]


class Column(NamedTuple):
    name: str | None  # None in a table with no header
    kind: Kind
    sample: list[str]  # its first cells, if they are text or whole numbers
    is_index: bool = False  # as pandas says in a Parquet file

    @property
    def labels_rows(self) -> bool:
        return self.is_index or (self.name is not None and bool(INDEX_HEADING.fullmatch(self.name)))

    @property
    def is_identifier(self) -> bool:
        return self.kind == "whole" and (self.labels_rows or names_keys(self.name or "?"))

    @property
    def is_distinct(self) -> bool:
        return 2 * len(set(self.sample)) > len(self.sample)


class Choice(NamedTuple):
    key: int | None
    values: list[int]  # one column of lists, or a column for each dimension


def names_keys(heading: str) -> bool:
    found = INDEX_HEADING.fullmatch(heading) or _IDENTIFIER.fullmatch(heading)
    return heading.lower() in KEY_NAMES or bool(found)


def choose_columns(request: Request, columns: list[Column], *, typed: bool) -> Choice:
    """A `typed` format, unlike delimited text, has no custom of putting the key first."""
    path, names = request.path, _names(columns)
    headed = columns[0].name is not None
    # A flag given once holds for all of a command's files, and some may have no names to find.
    key_column, vector_column = (
        wanted if wanted and (headed or re.fullmatch(rf"[\d:]+|{NO_KEYS}", wanted)) else None
        for wanted in (request.key_column, request.vector_column)
    )
    if key_column:
        key = None if key_column == NO_KEYS else find(path, "keys", key_column, names)
    elif (key := _named_key(request, columns)) is None:
        key = _unnamed_key(request, columns, typed)
    if vector_column:
        ends = [vector_column] if vector_column in names else vector_column.split(":", 1)
        first, last = (find(path, "vectors", end, names) for end in (ends[0], ends[-1]))
        values = [place for place in range(first, last + 1) if place != key]
    elif lists := [name for name, c in zip(names, columns, strict=True) if c.kind == "list"]:
        values = [names.index(choose(path, "vectors", lists, MATRIX_NAMES) or "")]
    else:
        values = _dimensions(request, columns, key)
    kinds = [columns[place].kind for place in values]
    usable = kinds == ["list"] or (kinds and set(kinds) <= {"whole", "real"})
    if not usable or (key is not None and columns[key].kind in ("list", "other")):
        raise InputError(
            f"{path}: has no keys with a column of lists of numbers, or with columns of numbers, "
            f"where they were looked for. Its columns are: {', '.join(names[:20])}. Name the right "
            "ones with --key-column and --vector-column."
        )
    return Choice(key, values)


def _names(columns: list[Column]) -> list[str]:
    return [column.name or str(number) for number, column in enumerate(columns, 1)]


def _named_key(request: Request, columns: list[Column]) -> int | None:
    """Text comes before identifiers, and what tells rows apart before what does not."""
    names = _names(columns)
    texts = [place for place, column in enumerate(columns) if column.kind == "text"]
    numbers = [place for place, column in enumerate(columns) if column.is_identifier]
    own = [place for place in numbers if not columns[place].labels_rows]
    groups = [[p for p in texts + own if names[p].lower() == "key"]]
    index = [place for place in numbers if place not in own][-1:]
    if request.keys_repeat:
        groups += [texts, own, index]
    else:
        groups += [[p for p in group if columns[p].is_distinct] for group in (texts, own, index)]
        groups += [texts, [p for p in own if names[p].lower() in KEY_NAMES], index]
    group = next(filter(None, groups), [])
    usual = [*(names[p].lower() for p in group if columns[p].labels_rows), *KEY_NAMES]
    if len(identifying := [names[p].lower() for p in group if names_keys(names[p])]) == 1:
        usual += identifying
    rivals = [
        p for p in own if columns[p].is_distinct and p not in group and not request.keys_repeat
    ]
    if rivals and group[1:] and not any(names[p].lower() in usual for p in group):
        group, rivals = rivals[:1], group  # one identifier is likelier than one of several texts
    if (name := choose(request.path, "keys", [names[p] for p in group], usual)) is None:
        return None
    if rivals and name.lower() != "key":
        warn(
            f"{request.path}: the keys are taken from {name!r}, and could also be "
            f"{names[rivals[0]]!r}. Name the right one with --key-column."
        )
    return next(place for place in group if names[place] == name)


def _unnamed_key(request: Request, columns: list[Column], typed: bool) -> int | None:
    """With no text and no telling name, whole numbers may be keys or may be a dimension."""
    kinds, names = [column.kind for column in columns], _names(columns)
    key = kinds.index("whole") if "whole" in kinds and (typed or "list" in kinds) else 0
    if kinds[key] != "whole":
        if not typed and "list" not in kinds:
            warn(
                f"{request.path}: has only numbers, so its rows are numbered from 0. Say so with "
                f"--key-column {NO_KEYS}, or take the first column for keys with --key-column 1."
            )
        return None
    column, flags = columns[key], f"--key-column {names[key]}, or --key-column {NO_KEYS}"
    if {"list", "real"} & set(kinds):
        likely = column.is_distinct or (request.keys_repeat and not typed)
    elif column.name and len(set(map(_stem, names))) == 1:
        return None
    else:
        counts = any(column.sample == number_rows(len(column.sample), start) for start in (0, 1))
        likely = not typed and (counts or request.keys_repeat)
    if not (likely or typed or "list" in kinds):
        raise InputError(
            f"{request.path}: its first column of whole numbers, from {column.sample[0]}, could "
            f"be the keys or a dimension. Say which: {flags} to number the rows."
        )
    warn(
        f"{request.path}: the whole numbers of column {names[key]} are {'' if likely else 'not '}"
        f"taken for the keys. Settle it with {flags} to number the rows."
    )
    return key if likely else None


def _dimensions(request: Request, columns: list[Column], key: int | None) -> list[int]:
    """The numbers, but for identifiers and for whole numbers that stand before the key."""
    numbers = [
        place
        for place, column in enumerate(columns)
        if column.kind in ("whole", "real") and place != key
        if not (column.is_identifier or column.labels_rows)
    ]
    if key is not None and any(place > key for place in numbers):
        numbers = [place for place in numbers if place > key or columns[place].kind == "real"]
    names = [columns[place].name or "" for place in numbers]
    for stem, count in Counter(map(_stem, names)).most_common(1):
        if len(names) / 2 < count < len(names):
            series = [name for name in names if _stem(name) == stem]
            odd = next(name for name in names if _stem(name) != stem)
            warn(
                f"{request.path}: the column {odd!r} is taken for a dimension. If it is none, "
                f"give --vector-column {series[0]}:{series[-1]}."
            )
    return numbers


def _stem(name: str) -> str:
    """What `dim_0` and `dim_1` have in common."""
    return re.sub(r"\d+", "0", name)
