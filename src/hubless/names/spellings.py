"""Whether two spellings may be one person's name, whatever the order of their parts."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hubless.names.people import Person

KEY_LETTERS = 4
MIN_SHORTENED, MIN_MISSPELT = 3, 6  # letters


class Kind(IntEnum):
    """How the names of two clusters agree."""

    COMPARED = 0  # one block, in which the method kept them apart
    PARTED = 1  # one name, too large to be clustered at once
    REORDERED = 2  # the same parts, in another order or with some left out
    RESPELT = 3  # a part is shortened, or has a letter more
    CONFLICTING = 4


class Agreement(NamedTuple):
    kind: Kind
    parts: tuple[str, ...] = ()  # the words and initials that both have


def keys(person: Person) -> set[str]:
    """Two spellings that agree nearly always share one of these."""
    parts = person.parts
    words = [part[:KEY_LETTERS] for part in parts if part[1:] or not person.given]
    return {*words, *(f"{word} {p[0]}" for word in words for p in parts if p[:KEY_LETTERS] != word)}


@lru_cache(maxsize=1 << 16)
def agreement(first: Person, second: Person) -> Agreement:
    """They conflict if each has a part that the other lacks, or if they share no word."""
    ours, theirs = first.parts, second.parts
    ours, theirs = _joined(ours, theirs), _joined(theirs, ours)

    def take(alike: Callable[[str, str], bool]) -> list[str]:
        taken = []
        for one in ours.copy():
            if other := next((o for o in theirs if alike(*sorted((one, o), key=len))), None):
                ours.remove(one)
                theirs.remove(other)
                taken.append(min(one, other, key=len))
        return taken

    equal, respelt = take(lambda short, long: short == long and len(short) > 1), take(_is_respelt)
    initials = take(lambda short, long: short == long[0])
    if first != second and ((ours and theirs) or not equal + respelt):
        return Agreement(Kind.CONFLICTING, (*equal, *initials))
    return Agreement(Kind.RESPELT if respelt else Kind.REORDERED, (*equal, *respelt, *initials))


def _joined(parts: list[str], others: list[str]) -> list[str]:
    """`Sathish Kumar` as one word, if the other name has it so."""
    for one, following in pairwise(part for part in parts if part[1:]):
        word = one + following
        if any(word == other or _is_misspelt(word, other) for other in others):
            return [word if part == one else part for part in parts if part != following]
    return parts


def _is_respelt(short: str, long: str) -> bool:
    """`Chris` for `Christopher`, but not `Paul` for `Paula`."""
    is_shortened = len(short) >= MIN_SHORTENED and long[:-2].startswith(short)
    return is_shortened or _is_misspelt(short, long)


def _is_misspelt(first: str, second: str) -> bool:
    """A letter doubled or left out inside. A changed one is too often another name: `Xiaoping`."""
    if min(len(first), len(second)) < MIN_MISSPELT:
        return False
    short, long = sorted((re.sub(r"(.)\1", r"\1", word) for word in (first, second)), key=len)
    return short in (long, *(long[:at] + long[at + 1 :] for at in range(1, len(long) - 1)))
