"""Parse one written name into given names and a surname. Some names have two possible parses.

nameparser knows titles, degrees and suffixes. It lacks what only bibliographies do: initials after
the surname, surnames in capitals, and authors that are organisations.
"""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from hubless.formats.records.bylines import EAST_ASIAN, PARTICLES, is_organisation

_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("'’‘ʼ`\"{}", "")
    | dict.fromkeys("‐‑–", "-")
)
# DBLP's homonym number would reveal the true author, so it is removed with all else that is not
# the name. These suffixes are removed too, as they may stand between a surname and its initials.
_NOT_THE_NAME = re.compile(
    r"\(.*?\)|\b\d{4}(-\d*)?|(?<=[\s,])(?:[JjSs]n?r|III|\d(?:st|nd|rd|th))\b\.?"
    r"|(?<=[\s,])[JS]R\.?(?=,)|(?<=[A-Z.] )I[IV]$|(?<=\w )I[IV](?=, ?\w)"
    r"|(?<=\w\w )J[uú]nior(?=,| [A-Z]{1,4}\b)|[*†‡]"
)
# Scopus writes one Cyrillic or Greek initial as two letters: Ivanov Yu.A.
_DIGRAPH = re.compile(
    r"(?<=[\w,] )([YCKSTZ])[aehou]\.(?=\s?[A-Z]\.)|(?<=\w[\w,] [A-Z]\.)([YCKSTZ])[aehou]\."
)
_TITLE = re.compile(r"(?:\w{2,}\.|Dr|Mrs?|Prof|Professor|Sir)\s")
_DEGREE_FIRST = re.compile(r"(MD|Ph\.? ?D|[BDM]Sc|MUDr|RNDr|Dipl\.-Ing)\.? (?=[A-ZÀ-Þ]\S+ \S\S)")
_SYLLABLE = re.compile(r"[^AEIOU][AEIOU]|[^AEIOU]Y..")
_SHORT_SURNAMES = frozenset(
    {"DU", "FU", "GU", "HE", "HO", "HU", "LI", "LU", "NG", "OH", "QI", "QU", "SU", "WU", "XI", "XU"}
    | {"YE", "YI", "YU", "CAO", "GAO", "GUO", "HAN", "KIM", "LEE", "LIN", "LIU", "LUO", "SUN"}
)

Style = Literal["initials", "capitals", None]


class Parse(NamedTuple):
    """Folded words. An organisation or an East Asian name is one word of `family`."""

    given: tuple[str, ...]
    family: tuple[str, ...]
    style: Style = None  # what a word in capitals was taken for


def fold(text: str) -> str:
    """Lower case without accents."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare)
    return text.casefold().translate(_PLAIN_LETTERS)


@lru_cache(maxsize=1 << 16)
def parses(name: str) -> tuple[Parse, ...]:
    """Return the possible parses of `name`, with the likelier first."""
    name = unicodedata.normalize("NFC", name).strip()
    if is_organisation(re.sub(r"\(.*?\)", "", name).strip()):
        return (Parse((), (" ".join(re.findall(r"\w+", fold(name))).removeprefix("the "),)),)
    if degree := _DEGREE_FIRST.match(name):
        without = parses(name[degree.end() :])
        # MD may also be two initials, or Muhammad.
        return (*_parses(name), *without) if degree[1] == "MD" else without
    return _parses(name)


def _parses(name: str) -> tuple[Parse, ...]:
    text = _NOT_THE_NAME.sub(" ", _DIGRAPH.sub(r"\1\2.", name))
    if EAST_ASIAN.search(text):
        if not re.search("[A-Za-z]{2}", text):
            return _east_asian(text)
        text = EAST_ASIAN.sub(" ", text)  # Wei Wang 王伟
    parts = [words for part in text.split(",") if (words := _words(part))]
    if not parts:
        return (Parse((), ("",)),)
    if len(parts) > 1:
        return _with_comma(text, *parts[:2])
    return _without_comma(text, parts[0])


def _east_asian(text: str) -> tuple[Parse, ...]:
    """The whole name, surname first. Some databases put it last, and then with a space."""
    words = re.findall(r"\w+", fold(text))
    orders = [words, words[::-1]] if len(words) == 2 and "," not in fold(text) else [words]
    return tuple(Parse((), ("".join(order),)) for order in orders)


def _with_comma(text: str, family: list[str], given: list[str]) -> tuple[Parse, ...]:
    word = given[0]
    if len(given) == 1 and _is_short_capitals(word):
        initials = _parse(list(word), family)
        if len(family) > 1 and word.lower() in _vocabulary():  # John Smith, MD
            plain = _plain(" ".join(family), family)
            return (plain, initials) if word in ("II", "IV", "MD") else (initials, plain)
        if family[-1].isupper() and _is_syllable(word):  # LEE, JUN
            return _parse(given, family), initials
        return (initials,)
    if all(len(word.strip("-")) == 1 for word in given):
        return (_parse(given, family),)
    if _has_title_or_suffix(text, family + given):
        return (_by_nameparser(text) or _parse(given, family),)
    return (_parse(_spell_out(given, text), family),)


def _without_comma(text: str, words: list[str]) -> tuple[Parse, ...]:
    end = len(words)
    while end > 1 and _is_initial(words[end - 1]):
        end -= 1
    if end < len(words) and not _is_initial(words[0]):  # Smith J.A.
        initials = _parse(words[end:], words[:end], "initials")
        if end > 1 and words[end:] == ["V"]:  # perhaps the fifth
            return initials, _plain(" ".join(words[:end]), words[:end])
        return (initials,)
    first, last = words[0], words[-1]
    if len(words) > 1 and _is_short_capitals(last) and not any(map(_is_initial, words)):
        initials = _parse(list(last), words[:-1], "initials")
        plain = _plain(text, words)._replace(style="capitals")
        names = sum(word.lower() not in PARTICLES for word in words[:-1])
        if last in ("JR", "SR", "II", "IV"):
            if names < 2:
                return (initials,)
            plain = _plain(" ".join(words[:-1]), words[:-1])
            return plain, initials
        return (plain, initials) if _is_syllable(last) else (initials, plain)
    if len(words) > 1 and len(first) > 1 and first.isupper() and not last.isupper():
        surname_first = _parse(words[1:], [first], "capitals")  # WANG Wei
        if not _is_short_capitals(first) and "-" not in first:
            return (surname_first,)
        if first in _SHORT_SURNAMES or (len(first) == 4 and _is_syllable(first)):
            return surname_first, _plain(text, words)
        return _plain(text, words), surname_first
    capitals = len(words) > 1 and last.isupper() and not text.isupper() and len(last) > 4
    return (_plain(text, words)._replace(style="capitals" if capitals else None),)


def _plain(text: str, words: list[str]) -> Parse:
    """Parse a name with the given names first. Only titles and suffixes need nameparser."""
    if _has_title_or_suffix(text, words) and (parsed := _by_nameparser(text)):
        return parsed
    start = len(words) - 1
    while start > 1 and words[start - 1].lower() in PARTICLES:
        start -= 1
    return _parse(_spell_out(words[:start], text), words[start:])


def _has_title_or_suffix(text: str, words: list[str]) -> bool:
    """Ma and Hon are names far oftener than a degree and a title, unless written MA and Hon."""
    return bool(_TITLE.match(text) and words[2:]) or any(
        word.lower() in _vocabulary("generation")
        or (word[1:] != word[1:].lower() and word.lower() in _vocabulary())
        or word == "Ph"
        for word in words[2:]
        if len(word) > 1 and word not in _SHORT_SURNAMES
    )


def _by_nameparser(text: str) -> Parse | None:
    name = _parser().parse(text)
    given, family = _words(f"{name.given} {name.middle}"), _words(name.family)
    return _parse(_spell_out(given, text), family) if family and given else None


@cache
def _parser() -> Any:
    import nameparser

    # Databases index Silva Neto under Neto, so it is no suffix here.
    lexicon = nameparser.Lexicon.default().remove(kind="agnomen", every=True)
    return nameparser.Parser(lexicon=lexicon)


@cache
def _vocabulary(kind: str = "suffix") -> frozenset[str]:
    return frozenset(_parser().lexicon.words(kind=kind))


def _parse(given: list[str], family: list[str], style: Style = None) -> Parse:
    names = [part for word in given for part in fold(word).split("-") if part]
    return Parse(tuple(names), tuple(fold(word).replace("-", "") for word in family), style)


def _spell_out(given: list[str], text: str) -> list[str]:
    """`JA` as J and A, but not the `JUN` of a name that is all capitals."""
    spelt: list[str] = []
    for word in given:
        is_name = (text.isupper() and bool(_SYLLABLE.search(word))) or len(word) > 3
        spelt += word if word.isupper() and word.isalpha() and not is_name else [word]
    return spelt


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s.~;_]+", text) if any(map(str.isalpha, word))]


def _is_initial(word: str) -> bool:
    """`J`, `J-H` or the `-H` of `J.-H.`"""
    return all(len(part) < 2 for part in word.split("-")) and word.lower() != word.upper()


def _is_short_capitals(word: str) -> bool:
    return 1 < len(word) <= 4 and word.isupper() and word.isalpha()


def _is_syllable(word: str) -> bool:
    """`WU` and `LEE`, which are likelier a name than initials, but not `MA` or `ACL`."""
    return word in _SHORT_SURNAMES or (len(word) > 2 and bool(_SYLLABLE.search(word)))
