"""Checks on the arguments of `Migration`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_matrix, evenly_spaced, require_finite
from hubless.datasets.joining import require_same_items
from hubless.errors import InputError, warn
from hubless.formats.spaces import Space
from hubless.index.keys import as_keys
from hubless.mappings.registry import MAPPINGS
from hubless.matching.method import AUTO, Method
from hubless.migration.searcher import Reembedded
from hubless.search.corrections.registry import make_correction

MIN_PAIRS = 20
MIN_QUERIES = 20


def finite(vectors: ArrayLike, name: str, width: int | None = None) -> np.ndarray:
    return require_finite(as_matrix(vectors, name, width), name)


def checked_method(name: str) -> Method:
    method = Method.parse(name)
    if method.mapping not in (AUTO, *MAPPINGS):
        raise InputError(f"{method.mapping} uses no pairs, but a migration has them. Use auto.")
    if method.needs_all_queries or not make_correction(method.correction, {}).linear:
        raise InputError(
            f"{method.correction} cannot correct one document at a time, as a migration must. "
            "Use csls, nicdm, nnn or inverted-softmax."
        )
    return method


def checked_sample(new_sample: ArrayLike, old_sample: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    new, old = finite(new_sample, "new_sample"), finite(old_sample, "old_sample")
    if len(new) != len(old):
        raise InputError(
            f"new_sample has {len(new):,} rows and old_sample has {len(old):,}. "
            "Give the same documents by both models, in the same order."
        )
    if len(new) < MIN_PAIRS:
        raise InputError(
            f"only {len(new)} documents are embedded by both models. Embed {MIN_PAIRS} at the "
            "least, and a few thousand if there are so many."
        )
    return new, old


def checked_index(old_index: ArrayLike, sample: np.ndarray) -> np.ndarray:
    if len(index := finite(old_index, "old_index", sample.shape[1])) < MIN_PAIRS:
        raise InputError(f"old_index has {len(index)} rows. Give all documents, or None.")
    return index


def checked_sample_queries(queries: ArrayLike | None, documents: np.ndarray) -> np.ndarray:
    if queries is None:
        warn(
            "no queries are given, so documents stand in for them. They are easier than real "
            "queries: the report is too hopeful, and search is worse than it could be."
        )
        return documents[evenly_spaced(len(documents), 2000)]
    asked = finite(queries, "queries", documents.shape[1])
    if len(asked) < MIN_QUERIES:
        raise InputError(
            f"there are only {len(asked)} sample queries. Give {MIN_QUERIES} at the least, and "
            "a thousand if you can: they need no answers."
        )
    return asked


def checked_old_queries(
    old_queries: ArrayLike | None, asked: np.ndarray, width: int
) -> np.ndarray | None:
    if old_queries is None:
        return None
    before = finite(old_queries, "old_queries", width)
    if len(before) != len(asked):
        raise InputError(
            f"old_queries has {len(before):,} rows, for {len(asked):,} queries. "
            "Give the same queries by both models, in the same order."
        )
    return before


def checked_rows(rows: ArrayLike, name: str, count: int) -> np.ndarray:
    given = np.asarray(rows)
    if given.dtype == bool and given.shape == (count,):
        return np.flatnonzero(given)
    if given.ndim != 1 or (len(given) and given.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a list of row numbers, not {given.dtype} {given.shape}.")
    if len(outside := given[(given < 0) | (given >= count)]):
        raise InputError(f"{name} names row {outside[0]}, but the rows are 0 to {count - 1}.")
    return given.astype(np.int64)


def checked_done(done: Any, count: int, width: int) -> Reembedded | None:
    if done is None:
        return None
    if not isinstance(done, tuple | list) or len(done) != 2:
        raise InputError("done must be two arrays: rows of old_index, and their new vectors.")
    rows = checked_rows(done[0], "done", count)
    if not len(rows) and not np.size(done[1]):
        return None
    vectors = as_matrix(done[1], "the matrix of done", width)
    if len(vectors) != len(rows):
        raise InputError(
            f"done has {len(rows):,} rows and {len(vectors):,} vectors. Give one each."
        )
    if len(repeated := np.flatnonzero(np.bincount(rows) > 1)):
        raise InputError(f"done names row {repeated[0]} twice. Give each document once.")
    return Reembedded(rows, vectors)


def checked_answers(answers: ArrayLike, queries: int, documents: int) -> np.ndarray:
    pairs = np.asarray(answers)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(f"answers has shape {pairs.shape}. Give rows of (query, document).")
    sides = zip(pairs.T, (queries, documents), strict=True)
    return np.column_stack([checked_rows(rows, "answers", count) for rows, count in sides])


def done_by_key(done: Any, width: int) -> tuple[np.ndarray, np.ndarray] | None:
    if not isinstance(done, tuple | list) or len(done) != 2:
        raise InputError("done must be two arrays: keys of the index, and their new vectors.")
    if not np.size(done[1]):
        return None
    vectors = finite(done[1], "the matrix of done", width)
    return as_keys(done[0], len(vectors)), vectors


def rows_done(old: Space, new: Space) -> Reembedded:
    """The rows of `old` whose keys `new` has, and the new vectors for them."""
    row_of = {key: row for row, key in enumerate(old.keys)}
    rows = np.array([row_of.get(key, -1) for key in new.keys])
    if not (found := rows >= 0).any():
        raise InputError(
            f"{new.name}: shares no key with OLD (they start with {new.keys[0]!r} and "
            f"{old.keys[0]!r}). Give each document the key that it has there."
        )
    require_same_items(old, new, (rows[found], np.flatnonzero(found)))
    if found.all():
        return Reembedded(rows, new.matrix)
    warn(
        f"{new.name}: {np.count_nonzero(~found):,} documents are not in OLD, such as "
        f"{new.keys[int(found.argmin())]!r}, and are left out."
    )
    return Reembedded(rows[found], new.matrix[found])
