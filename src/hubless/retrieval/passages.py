"""Splitting a long text at the ends of sentences, into passages that a model reads whole."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

SENTENCE_END = re.compile(r"[.!?…؟।][\"'”’)\]]*\s+|[。！？]|\n\s*\n")
SPACE = re.compile(r"\s+")
Count = Callable[[str], int]


def passage_ends(text: str, tokens_in: Count, most: int) -> list[int]:
    """Where each passage ends. They are about equally long, so that none is a mere scrap."""
    if len(text.encode()) <= most or (total := tokens_in(text)) <= most:
        return [len(text)]
    cuts = [0, *(found.end() for found in SENTENCE_END.finditer(text.rstrip())), len(text)]
    pieces = (
        one
        for span in pairwise(dict.fromkeys(cuts))
        for one in _fitting(text, *span, tokens_in, most)
    )
    ends, filled, last, even = list[int](), 0, 0, total / math.ceil(total / most)
    for end, size in pieces:
        if filled and size and (filled + size > most or filled >= even):
            ends, filled = [*ends, last], 0
        filled, last = filled + size, end
    return [*ends, len(text)]


def passages_of(text: str, ends: list[int]) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([0, *ends])]


def _fitting(
    text: str, start: int, end: int, tokens_in: Count, most: int
) -> Iterator[tuple[int, int]]:
    """A sentence's end and tokens or, if it is too long, those of its halves."""
    if (size := tokens_in(text[start:end])) <= most or end - start < 2:
        yield end, size
        return
    middle = (start + end) // 2
    space = SPACE.search(text, middle, (middle + end) // 2)
    for half in pairwise([start, space.end() if space else middle, end]):
        yield from _fitting(text, *half, tokens_in, most)
