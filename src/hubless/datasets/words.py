"""Prose split into lower-case words, with digits and punctuation dropped."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from hubless.errors import require_extra

# Soft hyphens and zero-width joiners only guide the typesetter. Russian Wikipedia puts stress
# marks on its headwords, which no dictionary has.
NOT_SPELLING = re.compile("[\u00ad\u200c\u200d]|\u0301(?<=[\u0400-\u04ff]\u0301)")


def word_splitter(language: str | None) -> Callable[[str], list[str]]:
    return _japanese_splitter() if language == "ja" else split_words


def split_words(text: str) -> list[str]:
    """Runs of letters, with the marks on them."""
    spelling = NOT_SPELLING.sub("", unicodedata.normalize("NFC", text.lower()))
    return _word_pattern().findall(spelling)


@cache
def _word_pattern() -> re.Pattern[str]:
    # Hindi's vowel signs are marks and not letters, so \w alone would cut its words apart.
    characters = map(chr, range(0x10000))
    marks = "".join(mark for mark in characters if unicodedata.category(mark).startswith("M"))
    return re.compile(rf"[^\W\d_]+(?:[{marks}]+[^\W\d_]*)*")


def _japanese_splitter() -> Callable[[str], list[str]]:
    """Japanese has no spaces, so MeCab finds the words, as UniDic's short units."""
    require_extra("japanese", "Japanese text", "fugashi", "unidic_lite")
    import fugashi

    tagger = fugashi.Tagger("-Owakati")
    return lambda text: split_words(tagger.parse(unicodedata.normalize("NFKC", text)))
