"""The rows of JSON Lines or of a JSON document."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.streams import StrPath
from hubless.formats.text import lines_of

# Under these names, services and databases wrap their rows.
WRAPPERS = ("data", "hits", "items", "matches", "message", "points", "result", "results", "rows")
# A vocabulary may begin with the word `{` or `[`, which a space and a number then follow.
_START = re.compile(
    r'\s*((\[\s*)?\{\s*"[^\n]*"\s*:|\[\s*\[\s*("|-?\d+[,.])|\[-?\d.*,.*\]\s*(\n|$))'
)


def is_json(head: bytes) -> bool:
    # Without its NUL bytes and its mark, the start of UTF-16 looks like any other.
    return bool(_START.match(head.replace(b"\0", b"").decode(errors="ignore").lstrip("\ufeff")))


def read_json(path: StrPath, texts: Iterator[str], **options: Any) -> Iterator[tuple[str, Any]]:
    """Yield each row with its place. It is JSON Lines if a whole value fills the first line."""
    start: list[str] = []
    for text in texts:
        start.append(text)
        if len(start) > 1 and "\n" in start[-2]:
            break
    first, _, rest = "".join(start).strip().partition("\n")
    if rest and first.rstrip()[-1] in ']}"' and not re.match(r"\[\s*[\[{]", first):
        for number, line in enumerate(lines_of(path, chain(start, texts)), 1):
            if line.strip():
                yield f"line {number}", _parse(path, line, number, options)
        return
    size = 0
    for text in texts:
        limits.check_count(path, size := size + len(text), limits.MAX_TABLE_BYTES, "characters")
        start.append(text)
    for number, row in enumerate(_rows_in(_parse(path, "".join(start), 1, options)), 1):
        yield f"row {number}", row


def _parse(path: StrPath, text: str, line: int, options: dict[str, Any]) -> Any:
    try:
        return json.loads(text, **options)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}, line {line + getattr(error, 'lineno', 1) - 1}: is cut off, or is not "
            f"JSON ({getattr(error, 'msg', 'past its limits')}). Mend or remove that row."
        ) from error


def _rows_in(value: Any) -> list[Any]:
    """A list, wrapped or not; an object of vectors by key; columns as lists; or else one row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) and not is_vector(value) else [value]
    if len(value) > 1 and all(map(is_vector, value.values())):
        return [{"key": key, "vector": vector} for key, vector in value.items()]
    for inner in map(value.get, WRAPPERS):
        if isinstance(inner, dict) or (
            isinstance(inner, list) and isinstance([*inner, 0][0], dict)
        ):
            return _rows_in(inner)
    lists = {name: cells for name, cells in value.items() if isinstance(cells, list) and cells}
    if matrix := next((cells for cells in lists.values() if is_vector(cells[0])), None):
        columns = {name: cells for name, cells in lists.items() if len(cells) == len(matrix)}
        columns.pop("included", None)  # Chroma's list of the other columns' names
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [value]


def is_vector(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and type(value[0]) in (int, float)
