"""Label vectors for class names, from word vectors."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from hubless.errors import InputError, listed
from hubless.formats.keys import KeyIndex
from hubless.formats.spaces import Space

# AwA writes "killer+whale", CUB "001.Black_footed_Albatross", word2vec's phrases "killer_whale".
WORD_BREAK = re.compile(r"[+_\s]+")
CLASS_NUMBER = re.compile(r"^\d+\.(?=[^\W\d])")
PHRASE_JOINERS = ("_", " ", "+", "-")


def class_vectors(names: Iterable[str], space: Space) -> Space:
    """Return a vector for each distinct name, in order of first appearance.

    A name gets its own vector if it has one, or else the vector of its phrase (`killer_whale`),
    or else the mean of its words' vectors. Its own letter case is tried before lower case.
    """
    classes = list(dict.fromkeys(names))
    index = KeyIndex(space.keys)
    rows = {name: _rows(name, index) for name in classes}
    if missing := [name for name in classes if not rows[name]]:
        raise InputError(
            f"{len(missing):,} of {len(classes):,} classes have no label vector, neither for the "
            f"whole name nor for each of its words: {listed(missing, 10)}. Use vectors that hold "
            "these words (a limit or a minimum count may have cut them), or rename the classes."
        )
    means = [space.matrix[rows[name]].mean(axis=0) for name in classes]
    return Space(classes, np.array(means, np.float32))


def _rows(name: str, index: KeyIndex) -> list[int]:
    for reading in _readings(name):
        rows = [row for key in reading if (row := index.find(key)) is not None]
        if len(rows) == len(reading):
            return rows
    return []


def _readings(name: str) -> list[list[str]]:
    """Return the lists of keys whose mean vector could represent `name`, best first."""
    text = CLASS_NUMBER.sub("", unicodedata.normalize("NFC", name))
    spellings = [list(filter(None, WORD_BREAK.split(cased))) for cased in (text, text.lower())]
    phrases = [[joiner.join(words)] for words in spellings for joiner in PHRASE_JOINERS]
    return [[name], *phrases, *spellings]
