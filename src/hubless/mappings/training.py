"""All that a fit may see: the training pairs, and two vocabularies without answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import xxhash

from hubless.arrays import as_float
from hubless.mappings.moments import Moments, are_dual
from hubless.mappings.registry import Grids

EXAMPLES_THAT_MAKE_A_CLASS = 4
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Training:
    """Row i of `x` goes with row i of `y`. Equal rows are one query, or one label.

    Where the two sides are in the `same_space`, there may be no pairs at all.
    """

    x: np.ndarray
    y: np.ndarray
    query_ids: np.ndarray
    label_ids: np.ndarray
    source_vocabulary: np.ndarray | None = None
    target_vocabulary: np.ndarray | None = None
    seed: int = 0
    part_of: "tuple[Training, np.ndarray] | None" = None
    _shared: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False)
    same_space: bool = False
    is_search: bool = False  # the sources are users' queries, even if there are two spaces
    source_keys: Sequence[str] | None = None  # one for each row of the vocabulary
    target_keys: Sequence[str] | None = None
    spellings: tuple[np.ndarray, np.ndarray] | None = None  # of keys, as vectors for the first rows
    for_validation: bool = False  # only to be compared, so a costly mapping may cut corners
    grids: Grids = field(default_factory=dict)  # in place of the recipes' own

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        source_vocabulary: np.ndarray | None = None,
        target_vocabulary: np.ndarray | None = None,
        seed: int = 0,
        *,
        same_space: bool = False,
    ) -> "Training":
        vocabularies = source_vocabulary, target_vocabulary
        return cls(x, y, row_ids(x), row_ids(y), *vocabularies, seed, same_space=same_space)

    @classmethod
    def unpaired(
        cls, sources: np.ndarray, targets: np.ndarray, seed: int = 0, *, same_space: bool = False
    ) -> "Training":
        """A sample of queries and the labels, with no answers."""
        x, y = as_float(sources[:0]), as_float(targets[:0])
        return cls.of(x, y, sources, targets, seed, same_space=same_space)

    def only(self, kept: np.ndarray) -> "Training":
        """The pairs that the mask `kept` selects, with the same vocabularies."""
        paired = {name: getattr(self, name)[kept] for name in ("x", "y", "query_ids", "label_ids")}
        return replace(self, **paired, part_of=(self, kept))

    def shared(self, compute: Callable[["Training"], Result]) -> Result:
        """`compute(self)`, done once however many mappings build on it."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]

    def of_vocabularies(self, compute: Callable[["Training"], Result]) -> Result:
        """As `shared`, for what ignores the pairs: folds with equal vocabularies share it too."""
        whole = self.part_of[0] if self.part_of else None
        if whole and whole.sources is self.sources and whole.targets is self.targets:
            return whole.of_vocabularies(compute)
        return self.shared(compute)

    @cached_property
    def moments(self) -> Moments:
        if self.part_of is not None and not are_dual(self.x, self.y):
            whole, kept = self.part_of
            if 0.5 < kept.mean() < 1:
                return whole.moments.without(Moments.of(whole.x[~kept], whole.y[~kept]))
        return Moments.of(self.x, self.y)

    @cached_property
    def sources(self) -> np.ndarray:
        """The source vocabulary or, where none was given, the distinct training queries."""
        given = self.source_vocabulary
        return self.x[first_rows(self.query_ids)] if given is None else given

    @cached_property
    def targets(self) -> np.ndarray:
        given = self.target_vocabulary
        return self.y[first_rows(self.label_ids)] if given is None else given

    @property
    def has_classes(self) -> bool:
        """Whether many examples share few labels, as images do and words do not."""
        if self.part_of is not None:
            return self.part_of[0].has_classes
        queries, labels = len(np.unique(self.query_ids)), len(np.unique(self.label_ids))
        return queries >= EXAMPLES_THAT_MAKE_A_CLASS * labels > 0


def row_ids(*matrices: np.ndarray) -> np.ndarray:
    """For each row of the matrices in turn, a number that only equal rows share."""
    seen: dict[int, int] = {}
    digests = (xxhash.xxh3_128_intdigest(row.tobytes()) for rows in matrices for row in rows)
    return np.array([seen.setdefault(digest, len(seen)) for digest in digests], np.int64)


def first_rows(ids: np.ndarray) -> np.ndarray:
    return np.unique(ids, return_index=True)[1]
