"""What a caller asks of a file of vectors, and how a name is found among several."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hubless.errors import InputError, unknown
from hubless.formats.streams import StrPath

NO_KEYS = "none"
# Where several arrays or columns would do, the earliest of these names wins.
KEY_NAMES = ["key", "keys", "word", "words", "token", "tokens", "vocab", "name", "names"]
KEY_NAMES += ["custom_id", "_id", "id", "ids", "label", "labels"]
MATRIX_NAMES = ("vector", "vectors", "matrix", "embedding", "embeddings", "features", "values", "x")
FLAGS = {"keys": "--key-column", "vectors": "--vector-column"}


class Request(NamedTuple):
    path: StrPath
    limit: int | None = None
    key_column: str | None = None
    vector_column: str | None = None
    encoding: str | None = None
    keys_repeat: bool = False  # as where examples are keyed by their class


def choose(path: StrPath, role: str, found: Sequence[str], usual: Sequence[str]) -> str | None:
    """Which of the arrays or columns `found` holds the keys or the vectors. None if none does."""
    named = [name for each in usual for name in found if re.split("[/.]", name.lower())[-1] == each]
    if len(found) > 1 and not named:
        raise InputError(
            f"{path}: any of {', '.join(found[:10])} could be the {role}. "
            f"Name the right one with {FLAGS[role]}."
        )
    return next(iter([*named, *found]), None)


def find(path: StrPath, role: str, wanted: str, names: Sequence[str]) -> int:
    """The place of the column that the user gave by name, or else by its number from 1."""
    for spellings in (list(names), [name.lower() for name in names]):
        for spelling in (wanted, wanted.lower()):
            if spelling in spellings:
                return spellings.index(spelling)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"{path}: {unknown(FLAGS[role], wanted, names[:20])}")
