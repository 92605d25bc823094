"""Numeric codes for the character n-grams of keys, which are appended to the keys' vectors.

Saved models hold these codes, so their meaning must never change.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

HEAD, TAIL = 16, 8  # of a longer key, the letters in between are left out
IDEOGRAPHS = 8
LETTERS = HEAD + TAIL + 2  # with a space at each end
GRAM_COLUMNS = (LETTERS - 1) + (LETTERS - 2) + IDEOGRAPHS
FIRST_IDEOGRAPH = 0x2E80
TRIGRAMS = 128**3  # with all of Unicode on top, a code is still exact in float32


def gram_codes(keys: Sequence[str]) -> np.ndarray:
    """For each key, its 2- and 3-grams in lower-case ASCII and its ideographs, padded with 0.

    Ideographs get their own codes because many with different meanings share a transliteration.
    """
    from anyascii import anyascii  # most models use no keys

    keys = [unicodedata.normalize("NFKC", key) for key in keys]
    letters = _code_points([f" {_shortened(anyascii(key).lower())} " for key in keys], LETTERS)
    bigrams = (letters[:, :-1] * 128 + letters[:, 1:]) * (letters[:, 1:] > 0)
    trigrams = (bigrams[:, :-1] * 128 + letters[:, 2:]) * (letters[:, 2:] > 0)
    own = _code_points(keys, IDEOGRAPHS)
    ideographs = (TRIGRAMS + own) * (own >= FIRST_IDEOGRAPH)
    return np.hstack([bigrams, trigrams, ideographs]).astype(np.float32)


def with_grams(vectors: np.ndarray, keys: Sequence[str]) -> np.ndarray:
    return np.hstack([vectors, gram_codes(keys)])


def _shortened(word: str) -> str:
    return word if len(word) <= HEAD + TAIL else word[:HEAD] + word[-TAIL:]


def _code_points(words: list[str], most: int) -> np.ndarray:
    return np.array(words, f"U{most}").view(np.uint32).reshape(len(words), most)
