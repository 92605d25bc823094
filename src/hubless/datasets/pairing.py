"""Which row of the source space goes with which of the target space."""

from collections.abc import Sequence

import numpy as np

from hubless.datasets.joining import require_same_items
from hubless.errors import InputError, unknown
from hubless.formats.examples import class_rows
from hubless.formats.sources.xlsa17 import XlsaSplit
from hubless.formats.spaces import Space


def equal_keys(source: Sequence[str], target: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the source whose key the target has too, and the target's rows for them."""
    rows = {key: row for row, key in reversed(list(enumerate(target)))}
    pairs = [(row, rows[key]) for row, key in enumerate(source) if key in rows]
    if not pairs:
        raise InputError(
            f"the two spaces share no key (they start with {source[0]!r} and {target[0]!r}). "
            "Give the experiment a dictionary, as `pairs`."
        )
    return np.array(pairs)[:, 0], np.array(pairs)[:, 1]


def in_order_of(space: Space, other: Space) -> np.ndarray:
    """For each key of `space`, its vector in `other`."""
    rows = {key: row for row, key in enumerate(other.keys)}
    if missing := [key for key in space.keys if key not in rows]:
        raise InputError(
            f"{other.name}: lacks {len(missing):,} of {len(space.keys):,} keys, such as "
            f"{missing[0]!r}. Encode the same items with both models."
        )
    found = np.array([rows[key] for key in space.keys])
    require_same_items(space, other, (np.arange(len(found)), found))
    return other.matrix[found]


def known_class_rows(names: Sequence[str], classes: Sequence[str], place: str) -> np.ndarray:
    """The row of each of `names`, read from `place`, among `classes`."""
    if (rows := class_rows(names, classes)).min() < 0:
        raise InputError(f"{place}: {unknown('class', names[int(rows.argmin())], classes)}")
    return rows


def xlsa_examples(
    split: XlsaSplit, labels: np.ndarray, generalised: bool, place: str
) -> tuple[np.ndarray, np.ndarray]:
    """The examples that xlsa17's protocol uses, and which of them are for the test."""
    examples = np.concatenate([split.train, split.test_unseen, split.test_seen])
    if (
        examples.max() >= len(labels)
        or np.isin(labels[split.test_unseen], labels[split.train]).any()
    ):
        raise InputError(
            f"{place}: its split does not fit the {len(labels):,} examples of the source space. "
            "It indexes the res101.mat of the same data set: use that, whole."
        )
    if not generalised:
        examples = examples[: len(examples) - len(split.test_seen)]
    return examples, np.arange(len(examples)) >= len(split.train)
