"""BM25 over stemmed words and pairs of adjacent words, through bm25s and PyStemmer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import Stemmer
import xxhash
from scipy.sparse import csr_array

from hubless.errors import InputError, unknown

K1, B = 0.9, 0.6
PAIR_WEIGHT = 0.25
NO_STEMMING = "none"
_ODD = np.uint64(0x9E3779B97F4A7C15)  # mixes two words' hashes into that of their pair


class Asked(NamedTuple):
    """Queries as weights on the terms, and how many of each one's `words` are `known`."""

    terms: csr_array
    words: np.ndarray
    known: np.ndarray


class Bm25(NamedTuple):
    """`weights` has a row for each of the sorted hashes in `terms`, and a column for each text."""

    language: str
    terms: np.ndarray
    weights: csr_array

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> "Bm25":
        import bm25s

        (words, of_words), (pairs, of_pairs) = _terms(texts, language)
        terms, ids = np.unique(np.concatenate([words, pairs]), return_inverse=True)
        if not len(terms):
            return cls(language, terms, csr_array((0, len(texts)), dtype=np.float32))
        owners = np.concatenate([of_words, of_pairs])
        ends = np.cumsum(np.bincount(owners, minlength=len(texts)))[:-1]
        by_text = [one.tolist() for one in np.split(ids[owners.argsort(kind="stable")], ends)]
        built = bm25s.BM25(k1=K1, b=B).build_index_from_ids(
            list(range(len(terms))), by_text, show_progress=False
        )
        arrays = built["data"], built["indices"], built["indptr"]
        return cls(language, terms, csr_array(arrays, (len(terms), len(texts))))

    def ask(self, texts: Sequence[str]) -> Asked:
        (words, of_words), (pairs, of_pairs) = _terms(texts, self.language)
        hashes, owners = np.concatenate([words, pairs]), np.concatenate([of_words, of_pairs])
        rows = np.searchsorted(self.terms, hashes)
        is_known = np.searchsorted(self.terms, hashes, side="right") > rows
        weights = np.repeat(np.array([1, PAIR_WEIGHT], np.float32), [len(words), len(pairs)])[
            is_known
        ]
        terms = csr_array(
            (weights, (owners[is_known], rows[is_known])), (len(texts), len(self.terms))
        )
        counts = (
            np.bincount(of_words, kept, len(texts)) for kept in (None, is_known[: len(words)])
        )
        return Asked(terms, *counts)

    def scores(self, asked: csr_array) -> np.ndarray:
        return (asked @ self.weights).toarray()

    def state(self) -> dict[str, Any]:
        arrays = self.terms, self.weights.data, self.weights.indices, self.weights.indptr
        return {f"words-{number}.npy": array for number, array in enumerate(arrays)}

    @classmethod
    def restore(cls, parts: dict[str, Any], language: str, texts: int) -> "Bm25":
        terms, *arrays = (parts[f"words-{number}.npy"] for number in range(4))
        weights = csr_array(tuple(arrays), (len(terms), texts))
        weights.check_format()  # SciPy's product checks no bounds
        return cls(language, terms, weights)


def stemmer_of(language: str) -> Any:
    """By the language's English name or its code."""
    try:
        return None if language == NO_STEMMING else Stemmer.Stemmer(str(language).lower(), 0)
    except (KeyError, UnicodeError):
        known = [*Stemmer.algorithms(), NO_STEMMING]
        raise InputError(unknown("language", str(language), known)) from None


def _terms(texts: Sequence[str], language: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """The hashes of the words and of the pairs, each with the number of its text."""
    parted = pl.Series(texts, dtype=pl.String).str.normalize("NFKC")
    parted = parted.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")  # as in readFile
    lists = parted.str.to_lowercase().str.extract_all(r"[\p{L}\p{M}\p{N}]+")
    owners = np.repeat(np.arange(len(lists)), lists.list.len().to_numpy())
    words = pl.Series(lists.to_arrow().flatten()).cast(pl.String)
    distinct, stemmer = words.unique(), stemmer_of(language)
    stems = stemmer.stemWords(distinct.to_list()) if stemmer else distinct
    hashed = pl.Series([xxhash.xxh3_64_intdigest(stem.encode()) for stem in stems], dtype=pl.UInt64)
    hashes = words.replace_strict(distinct, hashed, return_dtype=pl.UInt64).to_numpy()
    together = owners[1:] == owners[:-1]
    return [(hashes, owners), ((hashes[:-1] * _ODD + hashes[1:])[together], owners[1:][together])]
