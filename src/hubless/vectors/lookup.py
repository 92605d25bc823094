"""From the keys that a user gives to `match`, to their vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hubless.encoding.queries import encode_queries
from hubless.errors import InputError, listed, warn
from hubless.formats.encoded import Origin
from hubless.formats.inputs import is_path
from hubless.formats.keys import KeyIndex
from hubless.formats.spaces import Space
from hubless.formats.tables import unguard, unquote
from hubless.formats.text import read_list


def queries_of(keys: Sequence[str], space: Space, origin: Origin | None) -> Space:
    """The vectors of `keys`, in order. Several words that are no key are a text to encode."""
    index = KeyIndex(space.keys)
    found = [_find(index, word) for word in keys]
    missing = [word for word, row in found if row is None]
    encoded: dict[str, np.ndarray] = {}
    if origin and missing and all(" " in word for word in missing):
        encoded = dict(zip(*encode_queries(missing, origin), strict=True))
        if len(missing) < len(keys):
            warn(
                f"{len(missing):,} of {len(keys):,} queries are no keys of {space.name}, and were "
                f"encoded with {origin.model}."
            )
    elif missing:
        remedy = "that SOURCE is the queries' side"
        remedy += ". To search by one word, give it as SOURCE" * bool(origin)
        _report(space.name, missing, len(keys), remedy)
    known = [(word, row) for word, row in found if row is not None or word in encoded]
    vectors = [encoded[word] if row is None else space.matrix[row] for word, row in known]
    return Space([word for word, _ in known], np.array(vectors))


def read_candidates(given: Any, encoding: str | None) -> list[str]:
    """The lines of a file, or any other keys."""
    if is_path(given):
        keys = [line for line in read_list(given, encoding) if line.strip()]
    else:
        given, keys = "candidates", list(map(str, given))
    if not keys:
        raise InputError(f"{given}: holds no keys. Write one key of TARGET a line.")
    return keys


def only(candidates: list[str], space: Space) -> Space:
    """The labels that are candidates, in the order of `space`."""
    index = KeyIndex(space.keys)
    rows = [_find(index, line)[1] for line in candidates]
    found = zip(candidates, rows, strict=True)
    rows = [index.find(_as_cell(line)) if row is None else row for line, row in found]
    if missing := [line for line, row in zip(candidates, rows, strict=True) if row is None]:
        _report(space.name, missing, len(rows), "that each line holds one key of TARGET")
    kept = sorted({row for row in rows if row is not None})
    return Space([space.keys[row] for row in kept], space.matrix[kept])


def _find(index: KeyIndex, word: str) -> tuple[str, int | None]:
    if (row := index.find(word)) is None:
        row = index.find(word := word.strip(" \t"))
    return word, row


def _as_cell(line: str) -> str:
    """Without the quotes and the empty cells with which a spreadsheet may save one column."""
    return unguard(unquote(line.strip(",;\t ")))


def _report(name: str, missing: list[str], total: int, remedy: str) -> None:
    message = f"{name}: has no vector for {len(missing):,} of {total:,} keys: {listed(missing, 5)}."
    if len(missing) == total:
        raise InputError(f"{message} Check the spelling, and {remedy}.")
    warn(message)
