"""People's names: which spellings fall in one block, and which cannot be one person."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hubless.formats.records.bylines import PARTICLES
from hubless.names.parsing import Parse, fold, parses

GIVEN_NAMES = 4
SPELT_COLUMNS = [*range(1, 2 * GIVEN_NAMES, 2), 2 * GIVEN_NAMES]  # of a signature
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Person(NamedTuple):
    given: tuple[str, ...]
    surname: str
    compound: str = ""  # the rest of a surname that the collection shows to have several words

    @property
    def block(self) -> str:
        """First initial and surname, in lower case and without accents."""
        return f"{self.given[0][0]}. {self.surname}" if self.given else self.surname

    @property
    def parts(self) -> list[str]:
        """Its initials, and each of its words once."""
        parts = list(filter(None, (*self.given, self.compound, self.surname)))
        return [part for at, part in enumerate(parts) if len(part) == 1 or part not in parts[:at]]

    @property
    def is_organisation(self) -> bool:
        return " " in self.surname


def parse_name(name: str) -> Person:
    """Read `John A. Smith`, `Smith, John A.`, `J.A. Smith` or `Smith JA`, by itself."""
    return _person(parses(name)[0])


def parse_names(names: Iterable[str]) -> dict[str, Person]:
    """Parse a collection's names together, so that one spelling can disambiguate another.

    `Wei Xi` shows that `Wei XI` is not X. I. Wei, `Müller` that `Mueller` is the same, and
    `Garcia Lopez, M.` that `Maria Garcia-Lopez` and `Maria Garcia Lopez` are.
    """
    options = {name: parses(name) for name in names}
    sure = [ways[0] for ways in options.values() if len(ways) == 1]
    seen = {(given, one.family[-1]) for one in sure for given in _abbreviations(one)}
    styles = Counter(ways[0].style for ways in options.values())

    def support(way: Parse) -> tuple[bool, bool]:
        usual = way.style is not None and 2 * styles[way.style] > len(options)
        return (way.given[:1], way.family[-1]) in seen, usual

    chosen = {name: max(ways, key=support) for name, ways in options.items()}
    if umlauts := _umlauts(options):
        for name, (given, family, _) in chosen.items():
            if not umlauts.keys().isdisjoint(given + family):
                plain = (tuple(umlauts.get(w, w) for w in words) for words in (given, family))
                chosen[name] = Parse(next(plain), next(plain))
    compounds = {
        (given[0][0], "".join(family)): family
        for given, family, _ in chosen.values()
        if given and family[1:]
    }
    return {name: _regroup(one, compounds) for name, one in chosen.items()}


def _abbreviations(one: Parse) -> list[tuple[str, ...]]:
    return [one.given[:1], tuple(name[0] for name in one.given[:1])]


def _umlauts(names: Iterable[str]) -> dict[str, str]:
    """Map `mueller` to `muller` if some name has `Müller`. Short words such as `Yü` are left."""
    marked = " ".join(unicodedata.normalize("NFC", n).lower() for n in names if not n.isascii())
    words = set(re.findall(r"\w{3,}", marked)) | set(re.findall(r"\w{3,}", marked.replace("-", "")))
    return {fold(spelt): fold(w) for w in words if (spelt := w.translate(_SPELT_OUT)) != w}


def _regroup(one: Parse, compounds: dict[tuple[str, str], tuple[str, ...]]) -> Person:
    """Reduce a surname to its last word, if another spelling shows that it has several."""
    for keep in range(max(1, len(one.given) - 2), len(one.given) + 1):
        if words := compounds.get((one.given[0][0], "".join(one.given[keep:] + one.family))):
            rest = "".join(word for word in words[:-1] if word not in PARTICLES)
            return _person(Parse(one.given[:keep], words[-1:]))._replace(compound=rest)
    return _person(one)


def _person(one: Parse) -> Person:
    # All but the last word of a surname count as middle names, as they must without a comma.
    names = [name for name in one.given + one.family[:-1] if name]
    kept = names[:1] + [name for name in names[1:] if name not in PARTICLES]
    return Person(tuple(kept), one.family[-1])


def signatures(people: Sequence[Person]) -> np.ndarray:
    """For each person, codes for each given name's initial and spelling, and for `compound`.

    An unknown one is 0. Two rows conflict where both know an entry and differ.
    Rows without conflict may be one person, whose signature is their maximum.
    """
    distinct = dict.fromkeys(people)
    # Chihwei is read as Chih-Wei, where the collection has both.
    parted = {("".join(given), surname): given for given, surname, _ in distinct if len(given) > 1}
    codes: dict[str, int] = {}
    table = np.zeros((len(distinct), 2 * GIVEN_NAMES + 1), np.int32)
    for row, (given, surname, compound) in zip(table, distinct, strict=True):
        row[-1] = codes.setdefault(compound, len(codes) + 1) if compound else 0
        names = parted.get((given[0], surname), given) if len(given) == 1 else given
        for place, name in enumerate(names[:GIVEN_NAMES]):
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
