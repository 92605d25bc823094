"""Checks on two spaces before their vectors are compared, or their rows are joined by key."""

import numpy as np

from hubless.arrays import unit_length
from hubless.errors import InputError
from hubless.formats.spaces import Space

RUN, MAX_RUNS, MIN_ROWS = 64, 50, 16
SHIFTS = (1, 2, 3, 4)
MIN_DEVIATIONS = 3.0


def require_one_model(first: Space, second: Space) -> None:
    """Refuse spaces whose files record different models."""
    if first.origin and second.origin and first.origin.revision != second.origin.revision:
        raise InputError(
            f"{first.name}: was encoded by {first.origin}, but {second.name} by another model, "
            f"{second.origin}. Their vectors cannot be compared. Encode both with one model."
        )


def require_queries_first(queries: Space, labels: Space) -> None:
    """Refuse spaces whose files record that the first has documents and the second queries."""
    if [space.origin and space.origin.side for space in (queries, labels)] == ["document", "query"]:
        raise InputError(
            f"{queries.name}: was encoded as documents, and {labels.name} as queries. They are "
            "swapped: give the queries first."
        )


def require_same_items(first: Space, second: Space, rows: tuple[np.ndarray, np.ndarray]) -> None:
    """Refuse to join on row numbers, unless the joined `rows` are shown to be the same items."""
    if not (first.is_numbered or second.is_numbered):
        return
    if first.rows_of and second.rows_of:
        are_same = first.rows_of == second.rows_of
    elif len(rows[0]) < MIN_ROWS:
        are_same = first.keys == second.keys
    else:
        are_same = rows_correspond(first.matrix, second.matrix, rows)
    if not are_same:
        raise InputError(
            f"{first.name} and {second.name}: their keys are row numbers, and nothing shows that "
            "a number is the same item in both. Give each item an id of its own, or encode the "
            "same file both times, with --limit for a part of it."
        )


def rows_correspond(x: np.ndarray, y: np.ndarray, rows: tuple[np.ndarray, np.ndarray]) -> bool:
    """Whether items that are alike in `x` are alike in `y`, in each run of the joined `rows`.

    This is Mantel's test. Neighbouring items are often alike, so the correlation must also be
    higher than after a shift by a few rows.
    """
    size = min(RUN, count := len(rows[0]))
    upper = np.triu_indices(size, 1)
    for start in np.linspace(0, count - size, min(MAX_RUNS, 1 + 2 * count // size)).astype(int):
        a, b = (
            _cosines(side[at[start : start + size]]) for side, at in zip((x, y), rows, strict=True)
        )
        shifted = (np.roll(b, shift, (0, 1)) for shift in (0, *SHIFTS, *np.negative(SHIFTS)))
        similarities = np.array([one[upper] for one in (a, *shifted)])
        first, *others = unit_length(similarities - similarities.mean(axis=1, keepdims=True))
        own, *rivals = np.array(others) @ first
        if first.any() and own < max(*rivals, MIN_DEVIATIONS / len(first) ** 0.5):
            return False
    return True


def _cosines(vectors: np.ndarray) -> np.ndarray:
    centred = unit_length(vectors - vectors.mean(axis=0, dtype=np.float64))
    return centred @ centred.T
