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
    return [word for word in re.split(r"[\s.~;]+", text) if any(map(str.isalpha, word))]


def _is_initials(word: str, name: str) -> bool:
    """`J`, or `JA` in a name that is not all capitals. `LEE` and `WU` in `Jun WU` are surnames."""
    letters = word.replace("-", "")
    if len(letters) == 1:
        return letters.isupper() or letters.islower()
    if not letters.isupper() or name.isupper() or len(letters) > 3:
        return False
    return (
        "-" in word or letters[1] not in "AEIOUY" or (len(letters) == 2 and letters not in _SHORT)
    )


_SHORT = frozenset({"LI", "WU", "XU", "YU", "LU", "HU", "HE", "MA", "SU", "DU", "FU", "GU", "YE"})


def compatible(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether two lists of given names may be one person's: `J.` and `John A.`, not `Jane`."""
    if "".join(first) == "".join(second):  # Chih-Wei and Chihwei
        return True
    return all(a == b or a == b[0] or b == a[0] for a, b in zip(first, second, strict=False))


def conflicts(given: Sequence[tuple[str, ...]]) -> np.ndarray:
    """(n, n): True where two records' given names rule out one author."""
    spellings = {spelling: code for code, spelling in enumerate(dict.fromkeys(given))}
    clash = np.array([[not compatible(a, b) for b in spellings] for a in spellings])
    codes = [spellings[spelling] for spelling in given]
    return clash[np.ix_(codes, codes)]
