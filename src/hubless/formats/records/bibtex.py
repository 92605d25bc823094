"""BibTeX and BibLaTeX entries, with their LaTeX turned into plain text."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate

import bibtexparser
from bibtexparser import model
from bibtexparser.middlewares import names as bibtex_names
from pylatexenc.latex2text import LatexNodes2Text

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.records.attribution import ORCID
from hubless.formats.records.bylines import EAST_ASIAN, as_organisation, split_at_commas
from hubless.formats.records.headings import BIBTEX
from hubless.formats.records.papers import Paper, gather, make_paper
from hubless.formats.streams import StrPath

VENUE_FIELDS = ("journal", "journaltitle", "booktitle", "school", "institution", "publisher")
_LATEX = LatexNodes2Text()
_BRACE_BELOW = re.compile(r"^([ \t]*@[ \t]*\w+)(\s+)([{(])", re.MULTILINE)
_ENTRY = re.compile(r"^[ \t]*@\s*\w+\s*[{(]", re.MULTILINE)
# A line that only marks the corresponding author has brackets, and repeats another.
_NAMES_AND_ADDRESS = re.compile(r"((?:[^,;()]+, [^,;()]+; )*[^,;()]+, [^,;()]+), (.*)")
_PLACEHOLDERS = "\ue000\ue001\ue002\ue003"  # private-use characters that hide protected punctuation
_HIDE, _SHOW = str.maketrans(",; .", _PLACEHOLDERS), str.maketrans(_PLACEHOLDERS, ",; .")

# Both libraries would print what this module reports itself.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def read_entries(path: StrPath, text: str) -> Iterator[Paper]:
    entries = list(_parse(path, text))
    by_key = {key.lower(): fields for key, fields in entries}
    for (key, own), names in zip(entries, _bylines(path, entries), strict=True):
        parent = by_key.get(own.get("crossref", "").lower(), {})
        fields = {"booktitle": parent.get("title", "")} | parent | own
        # Only their words are used, so these long fields are spared the slow reading of LaTeX.
        others = {f: re.sub(r"\\\W|[{}]", "", text) for f, text in gather(own, BIBTEX).items()}
        if "unique-id" in own:
            others |= _lists_of_web_of_science(others)
        others = {field: " ".join(text.split()) for field, text in others.items()}
        venue = next(filter(None, map(fields.get, VENUE_FIELDS)), "")
        usual = {
            "record_id": key,
            "doi": re.sub(r"[\\{}]", "", own.get("doi", "")),
            "title": _plain(own.get("title", "")),
            "venue": _plain(venue),
            "year": fields.get("year") or fields.get("date", ""),
        }
        yield make_paper(names, others | usual)


def _lists_of_web_of_science(fields: dict[str, str]) -> dict[str, str]:
    """Its BibTeX has an item a line. This gives them the form that its other exports have."""
    lines = re.split(r"(?<!\b[A-Z])\.\s*\n", fields.get("affiliation", ""))
    addresses = (_NAMES_AND_ADDRESS.fullmatch(" ".join(line.split())) for line in lines)
    return {
        "affiliation": " ".join(f"[{one[1]}] {one[2]}" for one in addresses if one),
        "orcid": ORCID.sub(r"\g<0>;", fields.get("orcid", "")),
    }


def _from_extended(author: str) -> str:
    """BibLaTeX's `family=Gogh, given=Vincent, prefix=van` in BibTeX's form."""
    if "family" not in (parts := dict(re.findall(r"([\w-]+) ?= ?((?:\{[^{}]*\}|[^,])*)", author))):
        return author
    family = f"{parts.get('prefix', '')} {parts['family']}".strip()
    return ", ".join(filter(None, [family, parts.get("suffix"), parts.get("given")]))


def _bylines(path: StrPath, entries: list[tuple[str, dict[str, str]]]) -> list[list[str]]:
    """Split each entry's authors at `and`, as BibTeX requires, or at commas, as people type.

    `Ada Quill, Ravi Tembo` has the form of `Garcia Lopez, Maria Jose`. It is two people if the
    file has one of them elsewhere, or if the entry's other authors are not inverted.
    """
    fields = (" ".join(own.get("author", "").split()) for _, own in entries)
    lists = [
        list(map(_from_extended, bibtex_names.split_multiple_persons_names(f))) for f in fields
    ]
    sure = {author: _people(author, by_commas=False) for authors in lists for author in authors}
    known = {_name(person) for people in sure.values() for person in people}
    bylines, doubtful = [], []
    for (key, _), authors in zip(entries, lists, strict=True):
        inverted = [
            "," in author
            for author in authors
            if author != "others" and len(_people(author, by_commas=True)) == 1
        ]
        names: list[str] = []
        for author in authors:
            people, halves = sure[author], _people(author, by_commas=True)
            if len(halves) > len(people):
                if known & set(map(_name, halves)) or (inverted and not any(inverted)):
                    people = halves
                elif not inverted:
                    doubtful.append(key)
            names += map(_name, people)
        bylines.append(names)
    if doubtful:
        warn(
            f"{path}: in {len(doubtful):,} entries ({', '.join(doubtful[:10])}) a comma could "
            "separate two authors, but is read as separating one author's surname and given names. "
            "If they are two authors, join them by `and`."
        )
    return bylines


@lru_cache(maxsize=2**16)
def _people(author: str, by_commas: bool) -> list[str]:
    """Split the text between two `and`s at the commas or semicolons outside braces."""
    marks, depth = [], 0
    for piece in re.split(r"(\\.|[{}])", author):
        depth += (piece == "{") - (piece == "}")
        hidden = depth > 0 or piece.startswith("\\")
        marks.append(piece.translate(_HIDE) if hidden else piece)
    text = "".join(marks)
    people = text.split(";") if ";" in text else split_at_commas(text, by_commas)
    return [person.translate(_SHOW).strip() for person in people] if people[1:] else [author]


def _parse(path: StrPath, text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The key and fields of each entry. Merged files repeat keys, and every such entry is kept."""
    strings: dict[str, str] = {}
    # bibtexparser takes an entry for a comment unless its brace follows its type on the line.
    text = _BRACE_BELOW.sub(lambda at: "".join(at[1].split()) + at[3] + at[2], text)
    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block or block
        if isinstance(block, model.ParsingFailedBlock) or (
            isinstance(block, model.ImplicitComment) and _ENTRY.search(block.comment)
        ):
            raise InputError(
                f"{path}, line {(block.start_line or 0) + 1}: this entry is cut off or malformed. "
                "Check its braces, quotation marks and commas."
            )
        if isinstance(block, model.String):
            strings[block.key.lower()] = _expand(path, block.value, strings)
        elif isinstance(block, model.Entry):
            fields = reversed(block.fields)  # of a repeated field, BibTeX takes the first
            yield block.key, {f.key.lower(): _expand(path, f.value, strings) for f in fields}


def _expand(path: StrPath, value: str, strings: dict[str, str]) -> str:
    """A value without its braces or quotes, its abbreviations written out and its parts joined."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in re.finditer(r'\\.|[{}"#]', value) if "#" in value else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    parts.append(value[start:].strip())
    parts = [p[1:-1] if p.startswith(("{", '"')) else strings.get(p.lower(), p) for p in parts]
    limits.check_count(path, sum(map(len, parts)), limits.MAX_LINE_BYTES, "characters in a field")
    return "".join(parts)


@lru_cache(maxsize=2**16)
def _name(author: str) -> str:
    """`van Gogh, Vincent` as `Vincent van Gogh`. A name in its own braces stays whole."""
    depths = accumulate((mark == "{") - (mark == "}") for mark in author[:-1])
    if author.endswith("}") and all(depths) and (name := _plain(author).replace(";", ",")):
        return as_organisation(name)
    if "," in author and not EAST_ASIAN.match(author):
        parts = bibtex_names.parse_single_name_into_parts(author, strict=False)
        author = " ".join([*parts.first, *parts.von, *parts.last, *parts.jr])
    return _plain(author).replace(";", ",")


@lru_cache(maxsize=2**16)
def _plain(latex: str) -> str:
    if re.search(r"[\\$~`]|--|''", latex):
        # In a bibliography a bare % or & is meant as it stands.
        escaped = re.sub(r"(?<!\\)([%&])", r"\\\1", latex)
        with suppress(Exception):  # pylatexenc fails in many ways on macros that lack arguments
            return " ".join(_LATEX.latex_to_text(escaped).split())
    return " ".join(re.sub(r"[{}]", "", latex).split())
