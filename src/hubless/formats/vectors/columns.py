"""Which columns of a table are its keys and its vectors, be it CSV, JSON or Parquet."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from hubless.errors import InputError
from hubless.formats.items import CLASS_HEADINGS
from hubless.formats.paths import natural_order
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
    else:
        key = _find_key(request, columns, typed)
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


def _find_key(request: Request, columns: list[Column], typed: bool) -> int | None:
    """The first kind of column that the table has: see "Which column is which" in the manual."""
    names = _names(columns)
    texts = [at for at, column in enumerate(columns) if column.kind == "text"]
    ids = [
        at for at, column in enumerate(columns) if column.is_identifier and not column.labels_rows
    ]
    index = [at for at, column in enumerate(columns) if column.is_identifier and column.labels_rows]
    plain = [at for at in texts if request.keys_repeat or names[at].lower() not in CLASS_HEADINGS]
    usual = [at for at in plain if names_keys(names[at]) or columns[at].labels_rows]
    plain = [at for at in plain if request.keys_repeat or columns[at].is_distinct]
    groups = [
        [at for at in group if request.keys_repeat or columns[at].is_distinct]
        for group in (usual, plain * (len(plain) == 1), ids, texts, index[-1:])
    ]
    groups = [[at for at in texts + ids if names[at].lower() == "key"], *groups, texts]
    if group := next(filter(None, groups), None):
        first = [*(names[at].lower() for at in group if columns[at].labels_rows), *KEY_NAMES]
        return names.index(choose(request.path, "keys", [names[at] for at in group], first) or "")

    # With no text and no telling name, whole numbers may be keys or may be a dimension.
    kinds = [column.kind for column in columns]
    key = kinds.index("whole") if "whole" in kinds and (typed or "list" in kinds) else 0
    if kinds[key] != "whole" or (columns[key].name and len(set(map(_stem, names))) == 1):
        return None
    sample, has_decimals = columns[key].sample, bool({"list", "real"} & set(kinds))
    counts = not typed and sample in (number_rows(len(sample)), number_rows(len(sample), 1))
    if counts or (has_decimals and columns[key].is_distinct) or (request.keys_repeat and not typed):
        return key
    if not (typed or "list" in kinds):
        raise InputError(
            f"{request.path}: its first column of whole numbers, from {sample[0]}, could be the "
            f"keys or a dimension. Say which: --key-column {names[key]}, or --key-column {NO_KEYS}."
        )
    return None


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
    names = {at: column.name or "" for at, column in enumerate(columns) if at != key}
    stems = Counter(_stem(names[at]) for at in numbers if re.search(r"\d", names[at]))
    if not (series := [stem for stem, count in stems.items() if count > 1]):
        return numbers
    # The dimensions are a numbered series, in the order of its numbers, if there is one.
    kept = [place for place in names if _stem(names[place]) == series[0]]
    if series[1:] or 2 * len(kept) <= len(numbers):
        raise InputError(
            f"{request.path}: has other columns of numbers beside the series {names[kept[0]]} to "
            f"{names[kept[-1]]}. Name the run of dimensions with --vector-column FIRST:LAST."
        )
    return sorted(kept, key=lambda place: natural_order(names[place]))


def _stem(name: str) -> str:
    """What `dim_0` and `dim_1` have in common."""
    return re.sub(r"\d+", "0", name)
