"""What a pretrained model encodes: texts or photos, each with a key and perhaps a class."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# Headings, in any letter case. Where a table has several, the earliest here wins.
KEY_HEADINGS = ("_id", "id", "key")
ID_HEADINGS = ("docid", "docno", "queryid", "corpusid", "passageid", "qid", "pid", "uid")
CLASS_HEADINGS = ("class", "label", "category", "intent", "class_name", "classes", "labels")


class RowNumber(str):
    """A key that was made up, because the input has none."""

    __slots__ = ()


class Item(NamedTuple):
    """`content` is a text, or the path of a photo.

    `cells` are the rest of its row, if they were asked for, with the main text under "".
    """

    key: str
    content: str
    class_name: str | None = None
    cells: dict[str, Any] | None = None


class Encoded(NamedTuple):
    """One item's vector, and whether its end was cut. In place of a vector, `fault` says why."""

    vector: np.ndarray | None
    cut: bool = False
    fault: str = ""


def simplify(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def find_heading(headings: Sequence[str], wanted: Sequence[str]) -> str | None:
    """The first of `wanted` among `headings`, as it is spelt there."""
    for name in wanted:
        if name in headings:
            return name
        for heading in headings:
            if heading.strip().lower() == name.strip().lower():
                return heading
    return None
