"""Telling the header row of a list of pairs from its first pair."""

import re
import unicodedata

# Each group is one heading in several spellings. Two of one group are a pair, as `wort word` is.
_HEADINGS = """
    source src quelle | target tgt trg ziel cible | query | label | from | to | left | right |
    word words wort mot | translation translations übersetzung traduction | term | token | key |
    id | name | class | lang language | old | new | original | column col |
    ar arabic | cs czech čeština | da danish | de german deutsch allemand | el greek |
    en english englisch anglais | es spanish español | fi finnish | fr french français |
    he hebrew | hi hindi | hu hungarian | it italian italiano | ja japanese 日本語 | ko korean |
    nl dutch | pl polish | pt portuguese | ru russian русский | sv swedish | tr turkish |
    uk ukrainian | vi vietnamese | zh chinese
"""
_MEANING = {word: group.split()[0] for group in _HEADINGS.split("|") for word in group.split()}
_PREPOSITIONS = {"from", "to"}


def header_columns(cells: list[str]) -> tuple[int, int] | None:
    """The columns of source and target if `cells` are headings, and None if they are a pair."""
    meanings = [_meaning(cell) for cell in cells]
    sources = [column for column, meaning in enumerate(meanings) if "source" in meaning]
    targets = [column for column, meaning in enumerate(meanings) if "target" in meaning]
    if len(sources) == len(targets) == 1 and sources != targets:
        return sources[0], targets[0]
    # Row numbers may come first. pandas leaves their heading empty.
    first = int(len(cells) > 2 and cells[0].lower() in ("", "id") and bool(meanings[2]))
    if len(cells) < 2:
        return None
    left, right = meanings[first : first + 2]
    # French and Spanish dictionaries may well start with `de from` or `en to`.
    if not left or not right or left == right or len(_PREPOSITIONS & {*left, *right}) == 1:
        return None
    return first, first + 1


def _meaning(cell: str) -> list[str]:
    """What a heading such as `German word` or `word_2` says. Empty for any other cell."""
    words = re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", cell).lower())
    unknown = [word for word in words if word not in _MEANING]
    if unknown == words or any(len(word) > 1 for word in unknown):
        return []
    return [_MEANING.get(word, word) for word in words]
