"""From the keys that a user gives to `match`, to their vectors."""

import re
import sys
from pathlib import Path

import numpy as np

from hubless.encoding.queries import encode_queries
from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.encoded import Origin
from hubless.formats.keys import KeyIndex
from hubless.formats.spaces import Space
from hubless.formats.streams import open_bytes, read_whole
from hubless.formats.text import decode, split_lines


def given_keys(arguments: list[str]) -> list[str]:
    """The arguments or, with none, the lines of stdin. Keys are UTF-8, whatever the locale."""
    lines = [argument.encode(errors="surrogateescape") for argument in arguments]
    if not lines and sys.stdin and not sys.stdin.isatty():
        lines = sys.stdin.buffer.read().splitlines()
    return [line.decode("utf-8-sig", "replace") for line in lines if line.strip()]


def queries_of(asked: list[str], space: Space, path: Path, origin: Origin | None) -> Space:
    """In the order asked. What `space` lacks is encoded by `origin` or, with none, left out."""
    index = KeyIndex(space.keys)
    found = [_find(index, word) for word in asked]
    missing = [word for word, row in found if row is None]
    encoded: dict[str, np.ndarray] = {}
    if missing and origin:
        raw = encode_queries(list(dict.fromkeys(missing)), origin)
        encoded = dict(zip(raw.keys, raw.matrix, strict=True))
        if len(missing) < len(asked):
            warn(
                f"{len(missing):,} of {len(asked):,} queries are no keys of {path}, and were "
                f"encoded with {origin.model}."
            )
    elif missing:
        _report(path, missing, len(asked), "that SOURCE is the queries' side")
    known = [(word, row) for word, row in found if row is not None or word in encoded]
    vectors = [encoded[word] if row is None else space.matrix[row] for word, row in known]
    return Space([word for word, _ in known], np.array(vectors))


def read_candidates(path: Path, encoding: str | None) -> list[str]:
    with open_bytes(path) as stream:
        text = decode(path, read_whole(path, stream, limits.MAX_LIST_BYTES), encoding)
    if not (keys := [line for line in split_lines(text) if line.strip()]):
        raise InputError(f"{path}: holds no keys. Write one key of TARGET a line.")
    return keys


def only(candidates: list[str], space: Space, path: Path) -> Space:
    """The labels that are candidates, in the order of `space`."""
    index, rows, missing = KeyIndex(space.keys), set(), []
    for line in candidates:
        row = _find(index, line)[1]
        if row is None:
            row = index.find(_as_cell(line))
        if row is None:
            missing.append(line)
        else:
            rows.add(row)
    if missing:
        _report(path, missing, len(candidates), "that --candidates lists one key of TARGET a line")
    kept = sorted(rows)
    return Space([space.keys[row] for row in kept], space.matrix[kept])


def _find(index: KeyIndex, word: str) -> tuple[str, int | None]:
    if (row := index.find(word)) is None:
        row = index.find(word := word.strip(" \t"))
    return word, row


def _as_cell(line: str) -> str:
    """Without the quotes and the empty cells with which a spreadsheet may save one column."""
    cell = line.strip(",;\t ")
    return cell[1:-1].replace('""', '"') if re.fullmatch('".*"', cell) else cell


def _report(path: Path, missing: list[str], asked: int, remedy: str) -> None:
    shown = ", ".join(repr(word[:40]) for word in missing[:5]) + ", ..." * (len(missing) > 5)
    message = f"{path}: has no vector for {len(missing):,} of {asked:,} keys: {shown}."
    if len(missing) == asked:
        raise InputError(f"{message} Check the spelling, and {remedy}.")
    warn(message)
