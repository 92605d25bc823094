"""Prose split into lower-case words, with digits and punctuation dropped."""

import re
from collections.abc import Callable
from functools import cache

import polars as pl

# Soft hyphens and zero-width joiners only guide the typesetter.
NOT_SPELLING = "[\u00ad\u200c\u200d]"
# Russian Wikipedia puts stress marks on its headwords, which no dictionary has.
STRESSED = "([\u0400-\u04ff])\u0301"
# A word is a letter, and then letters and marks such as Hindi's vowel signs. Leaving single spaces
# unmatched makes this four times as fast as extracting the words.
BETWEEN_WORDS = r"[^\p{L}\p{M} ][^\p{L}]*| [^\p{L}]+|^[^\p{L}]+"
# MeCab fails on a very long line.
_SENTENCES = re.compile(r".{1,4000}(?:[。\s]|$)|.{1,4000}")


def split_words(passages: pl.Series, language: str | None = None) -> pl.Series:
    """Return each passage as its words, with a space between them."""
    if language == "ja":
        plain = passages.str.normalize("NFKC").str.replace_all("\0", " ", literal=True)
        passages = pl.Series(list(map(_japanese_segmenter(), plain)), dtype=pl.String)
    return (
        passages.str.to_lowercase()
        .str.normalize("NFC")
        .str.replace_all(NOT_SPELLING, "")
        .str.replace_all(STRESSED, "$1")
        .str.replace_all(BETWEEN_WORDS, " ")
        .str.strip_chars(" ")
    )


@cache
def _japanese_segmenter() -> Callable[[str], str]:
    """MeCab with IPADIC, whose words are nearer to those of dictionaries than UniDic's are."""
    import fugashi
    import ipadic

    tagger = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati")
    return lambda text: " ".join(map(tagger.parse, _SENTENCES.findall(text)))
