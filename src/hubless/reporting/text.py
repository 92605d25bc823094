"""Users' text, made fit to show anywhere."""

import re
import unicodedata

# Controls, and the separators and overrides that would break or reorder a line.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def one_line(text: str) -> str:
    return _UNSEEN.sub(" ", text)


def width(text: str) -> int:
    """The columns that it takes in a terminal."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")
