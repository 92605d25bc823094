"""TF-IDF vectors of character n-grams, and a search of them whose time and memory are linear."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from anyascii import anyascii
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from hubless.search.compiling import compiled

POSTINGS = 10_000  # a query's rarest terms are looked up, until they have led to this many rows
SHORTLIST = 5  # times k rows are then scored in full

_INSIDE_WORDS = re.compile(r"[-'.`]")  # so that KX-TS108 is KXTS108
_BETWEEN_WORDS = re.compile(r"[^a-z0-9]+")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")


def plain(text: str) -> str:
    """Lower-case ASCII words with no punctuation.

    An ideograph becomes a word of its own, made from its code, since many share a transliteration.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = anyascii(_IDEOGRAPH.sub(lambda sign: f" {_in_letters(ord(sign[0]))} ", text))
    return _BETWEEN_WORDS.sub(" ", _INSIDE_WORDS.sub("", text.lower())).strip()


def _in_letters(code: int) -> str:
    return "".join(chr(ord("a") + code // 26**place % 26) for place in range(3))


def trigrams(text: str) -> list[str]:
    """The 3-grams of a plain text, where none spans two words."""
    words = (f" {word} " for word in text.split())
    return [word[start : start + 3] for word in words for start in range(len(word) - 2)]


def tfidf(texts: Sequence[str], terms: Callable[[str], list[str]]) -> csr_array:
    """A unit row for each text, or zeros if it has no terms. A term counts once in a text."""
    if not any(map(terms, texts)):
        return csr_array((len(texts), 1), dtype=np.float32)
    vectoriser = TfidfVectorizer(analyzer=terms, binary=True, dtype=np.float32)
    return csr_array(vectoriser.fit_transform(texts))


def paired_products(
    x: csr_array, y: csr_array, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """(x yᵀ)[rows, columns], fastest where equal `rows` are together."""
    return _products(_parts(x), _parts(y), rows, columns, np.zeros(x.shape[1], np.float32))


def top_products(x: csr_array, y: csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of about the k largest entries in each row of x yᵀ, none of them zero.

    It is exact for a row whose terms occur in `y` at most `POSTINGS` times in all.
    """
    by_term = csr_array(y.T)
    rows, columns = _shortlist(_parts(x), _parts(by_term), y.shape[0], SHORTLIST * k, POSTINGS)
    products = paired_products(x, y, rows, columns)
    kept = (ranks_within(rows, products) < k) & (products > 0)
    return rows[kept], columns[kept]


def ranks_within(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The place of each score in its group, where the highest has 0."""
    # Complex numbers sort by their real part first, and faster than `lexsort` does.
    order, counts = np.argsort(groups - 1j * scores, kind="stable"), np.bincount(groups)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order)) - np.repeat(counts.cumsum() - counts, counts)
    return ranks


Parts = tuple[np.ndarray, np.ndarray, np.ndarray]


def _parts(matrix: csr_array) -> Parts:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data


@compiled()
def _products(
    x: Parts, y: Parts, rows: np.ndarray, columns: np.ndarray, dense: np.ndarray
) -> np.ndarray:
    products, held = np.zeros(len(rows), np.float32), slice(0, 0)
    for pair, row in enumerate(rows):
        if pair == 0 or row != rows[pair - 1]:
            dense[x[1][held]] = 0
            held = slice(x[0][row], x[0][row + 1])
            dense[x[1][held]] = x[2][held]
        total = np.float32(0)
        for entry in range(y[0][columns[pair]], y[0][columns[pair] + 1]):
            total += dense[y[1][entry]] * y[2][entry]
        products[pair] = total
    return products


@compiled()
def _shortlist(
    x: Parts, by_term: Parts, width: int, most: int, postings: int
) -> tuple[np.ndarray, np.ndarray]:
    height, (starts, holders, weights) = len(x[0]) - 1, by_term
    rows, columns = np.empty((2, height * most), np.int32)
    sums, met, count = np.zeros(width, np.float32), np.empty(width + 1, np.int32), 0
    for row in range(height):
        terms, values = x[1][x[0][row] : x[0][row + 1]], x[2][x[0][row] : x[0][row + 1]]
        left, found = postings, 0
        for term in np.argsort(starts[terms + 1] - starts[terms], kind="mergesort"):
            first = starts[terms[term]]
            last = min(starts[terms[term] + 1], first + left)
            for entry in range(first, last):
                met[found] = holders[entry]
                found += sums[holders[entry]] == 0
                # Never 0, which marks a row as not met, and `met` holds each row only once.
                sums[holders[entry]] += max(values[term] * weights[entry], 1e-30)
            left -= last - first
        best = met[:found]
        if found > most:
            best = best[np.argpartition(-sums[best], most)[:most]]
        rows[count : count + len(best)], columns[count : count + len(best)] = row, best
        count += len(best)
        sums[met[:found]] = 0
    return rows[:count], columns[:count]
