"""People's names: which spellings fall in one block, and which cannot be one person."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("'’‘ʼ`\"{}", "")
    | dict.fromkeys("‐‑–", "-")
)
# DBLP's number for a homonym is the answer, so it goes with the rest that is not the name.
_NOT_THE_NAME = re.compile(
    r"\(.*?\)|\b\d{4}(-\d*)?|(?<=[\s,])(?:(?i:jr|sr)|II|III)\b\.?|^\s*(?:Dr|Prof)\.\s"
)
_PARTICLES = frozenset(
    {"van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "la", "le", "ter"}
)

_SHORT_SURNAMES = frozenset(
    {"DU", "FU", "GU", "HE", "HO", "HU", "LI", "LU", "MA", "NG", "SU", "WU", "XU", "YE", "YU"}
)
_GIVEN_NAMES = 4


class Person(NamedTuple):
    given: tuple[str, ...]
    surname: str

    @property
    def block(self) -> str:
        """First initial and surname, in lower case and without accents."""
        return f"{self.given[0][0]}. {self.surname}" if self.given else self.surname


def fold(text: str) -> str:
    """Lower case without accents."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN_LETTERS)


@lru_cache(maxsize=1 << 18)
def parse_name(name: str) -> Person:
    """Read `John A. Smith`, `Smith, John A.`, `J.A. Smith` or `Smith JA`."""
    text = _NOT_THE_NAME.sub(" ", unicodedata.normalize("NFC", name))
    parts = [words for part in text.split(",") if (words := _words(part))]
    if not parts:
        return Person((), "")
    if len(parts) > 1:
        given, family = parts[1], parts[0]
    else:
        words = parts[0]
        end = len(words)
        if not _is_initials(words[0], text):
            while end > 1 and _is_initials(words[end - 1], text):
                end -= 1
        given, family = (words[end:], words[:end]) if end < len(words) else (words[:-1], words[-1:])
    # All but the last word of a surname count as middle names, as they must without a comma.
    spelt = [
        part
        for word in given + family[:-1]
        for part in (word if _is_initials(word, text) else word.split("-"))
    ]
    names = [name for part in spelt if (name := fold(part).strip("-"))]
    kept = names[:1] + [name for name in names[1:] if name not in _PARTICLES]
    return Person(tuple(kept), fold(family[-1]).replace("-", ""))


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s.~;_]+", text) if any(map(str.isalpha, word))]


def _is_initials(word: str, name: str) -> bool:
    """`J`, or `JA` in a name that is not all capitals. `LEE` and `WU` in `Jun WU` are surnames."""
    letters = word.replace("-", "")
    if len(letters) == 1:
        return letters.isupper() or letters.islower()
    if not letters.isupper() or name.isupper() or len(letters) > 3 or word in _SHORT_SURNAMES:
        return False
    return len(letters) == 2 or "-" in word or set(letters).isdisjoint("AEIOUY")


def signatures(people: Sequence[Person]) -> np.ndarray:
    """For each person, codes for the initial and the spelling of each given name; 0 if unknown.

    Two rows conflict where both know an entry and differ. Rows without conflict may be one person,
    whose signature is their maximum.
    """
    distinct = dict.fromkeys(people)
    # Chihwei is read as Chih-Wei, where the collection has both.
    parted = {("".join(given), surname): given for given, surname in distinct if len(given) > 1}
    codes: dict[str, int] = {}
    table = np.zeros((len(distinct), 2 * _GIVEN_NAMES), np.int32)
    for row, (given, surname) in zip(table, distinct, strict=True):
        names = parted.get((given[0], surname), given) if len(given) == 1 else given
        for place, name in enumerate(names[:_GIVEN_NAMES]):
            row[2 * place] = ord(name[0])
            if len(name) > 1:
                row[2 * place + 1] = codes.setdefault(name, len(codes) + 1)
    position = {person: row for row, person in enumerate(distinct)}
    return table[[position[person] for person in people]]


def conflicts(signatures: np.ndarray) -> np.ndarray:
    """(n, n): True for `John` and `Jane`, or `J. A.` and `J. B.`, but not for `J.` and either."""
    clash = np.zeros((len(signatures), len(signatures)), bool)
    for codes in signatures.T[(signatures != signatures[0]).any(axis=0)]:
        clash |= (codes[:, None] != codes) & np.outer(codes > 0, codes > 0)
    return clash
