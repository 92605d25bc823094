"""Candidate links between two tables, and how alike their rows are in each respect."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from hubless import progress
from hubless.lexical.tfidf import paired_products, plain, tfidf, top_products, trigrams
from hubless.linking.assignment import Links, candidate_links
from hubless.linking.columns import Column
from hubless.linking.one_to_one import centred
from hubless.search.blocks import spans

CANDIDATES = 15
MINOR = 0.2  # the first weight of numbers, where a column of distinct texts has 1
NEARNESS_POWER = 10
WHOLE_ROW, MODEL = "whole_row", "meaning"


class View(NamedTuple):
    """One way to compare rows. `similarity` has a value up to 1 for each link, or NaN for none."""

    name: str
    first_weight: float
    similarity: np.ndarray
    is_numeric: bool = False


def compare(
    columns: Sequence[Column], rows: list[str], height: int, embedded: np.ndarray | None
) -> tuple[Links, list[View]]:
    """`rows` has all the text of each row, and `embedded` a model's vector of it.

    The first `height` rows are the left table's.
    """
    progress.report("comparing characters")
    spaces = list(_spaces(columns, rows))
    weighted = [vectors * np.float32(weight**0.5) for _, weight, vectors, _ in spaces]
    both = hstack(weighted, format="csr")
    del weighted
    progress.report("finding candidates")
    x, y = both[:height], both[height:]
    found = [top_products(x, y, CANDIDATES), top_products(y, x, CANDIDATES)[::-1]]
    del both, x, y
    if embedded is not None:
        dense = centred(embedded[:height], embedded[height:])
        found.append(candidate_links(*dense)[:2])
    width = len(rows) - height
    pairs = np.unique(
        np.concatenate([one.astype(np.int64) * width + other for one, other in found])
    )
    left, right = np.divmod(pairs, width)

    views = []
    for name, weight, vectors, numbers in spaces:
        if numbers is not None:
            views.append(View(name, weight, nearness(numbers, left, height + right), True))
            continue
        is_filled = np.diff(vectors.indptr) > 0
        cosines = paired_products(vectors, vectors, left, height + right)
        cosines[~(is_filled[left] & is_filled[height + right])] = np.nan
        views.append(View(name, weight, cosines))
    if embedded is not None:
        parts = spans(len(pairs), 10_000)
        products = [np.einsum("ij,ij->i", dense[0][left[at]], dense[1][right[at]]) for at in parts]
        is_filled = np.array(list(map(bool, rows)))
        cosines = np.where(is_filled[left] & is_filled[height + right], np.hstack(products), np.nan)
        views.append(View(MODEL, sum(view.first_weight for view in views), cosines))
    return Links(left, right, np.zeros(len(pairs)), (height, width)), views


def _spaces(
    columns: Sequence[Column], rows: list[str]
) -> Iterator[tuple[str, float, csr_array, np.ndarray | None]]:
    """Each view's name, first weight, TF-IDF vectors and numbers."""
    for name, cells, numbers in columns:
        if numbers is not None:
            exact = ["" if np.isnan(number) else str(number) for number in numbers]
            yield name, MINOR * _variety(exact), tfidf(exact, str.split), numbers
            continue
        texts = list(map(plain, cells))
        halves = [tfidf(texts, terms) * np.float32(0.5**0.5) for terms in (trigrams, str.split)]
        yield name, _variety(texts), hstack(halves, format="csr"), None
    # One table often has in its title what the other has in a column, above all a model number.
    texts = list(map(plain, rows))
    yield WHOLE_ROW, 1, tfidf(texts, trigrams), None
    yield WHOLE_ROW, MINOR, tfidf(texts, re.compile(r"\d+").findall), None


def _variety(cells: list[str]) -> float:
    """The entropy of the filled cells, from 0 where all are equal to 1 where all differ."""
    counts = np.array(list(Counter(filter(None, cells)).values()))
    shares = counts / counts.sum()
    return float(-(shares @ np.log(shares)) / np.log(len(cells)))


def nearness(numbers: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The chance that a few of the column's numbers, drawn at random, all miss the two's range.

    So it needs no unit, and two equal numbers count for less if many rows have that number.
    """
    low, high = (
        np.minimum(numbers[rows], numbers[others]),
        np.maximum(numbers[rows], numbers[others]),
    )
    known = np.sort(numbers[~np.isnan(numbers)])
    between = np.searchsorted(known, high, "right") - np.searchsorted(known, low) - 2
    chance = (1 - between.clip(min=0) / max(len(known) - 2, 1)) ** NEARNESS_POWER
    return np.where(np.isnan(low), np.nan, chance).astype(np.float32)
