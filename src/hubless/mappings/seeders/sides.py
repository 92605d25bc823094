"""One side's vocabulary, cut to the rows and principal components that the seeders use."""

from dataclasses import dataclass, replace

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.mappings.moments import Spectrum
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.training import first_rows, row_ids

MAX_ROWS = 20_000
MAX_AXES = 512
LONG_LIST = 2000
MIN_RANK_EXPLAINED = 0.2  # R² of log rank: about 0.6 for word2vec, and under 0.05 if shuffled


@dataclass(frozen=True, eq=False)
class Side:
    """Distinct `vectors` of a vocabulary, and their `components` on the principal axes.

    Links are positions among these vectors, and `known` has the positions of the `wanted` ones.
    `by_frequency` says that the vectors are assumed to come most frequent first.
    """

    vectors: np.ndarray
    components: np.ndarray
    known: np.ndarray
    by_frequency: bool
    half: int | None = None  # if set, only the even or the odd positions are picked

    @classmethod
    def of(cls, vocabulary: np.ndarray, wanted: np.ndarray, by_frequency: bool) -> "Side":
        """Take the first rows if `by_frequency` and else an even sample, plus those `wanted`."""
        rows = slice(MAX_ROWS) if by_frequency else evenly_spaced(len(vocabulary), MAX_ROWS)
        both = np.vstack([vocabulary[rows], wanted], dtype=np.float32)
        ids = row_ids(both)
        vectors = both[first_rows(ids)]
        centred = _centred(unit_length(vectors))
        centred -= centred.mean(axis=0)
        values, axes = Spectrum.of((centred.T @ centred).astype(np.float64))
        if not len(values):
            raise NotApplicable("all vectors of one side point the same way")
        components = centred @ axes[:, :MAX_AXES].astype(np.float32)
        return cls(vectors, components, ids[len(ids) - len(wanted) :], by_frequency)

    def __len__(self) -> int:
        return len(self.vectors)

    def pick(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The positions of the most frequent or, with no such order, of a fresh sample."""
        positions = np.arange(self.half or 0, len(self), 1 if self.half is None else 2)
        return (positions if self.by_frequency else rng.permutation(positions))[:count]

    def for_restart(self, number: int) -> "Side":
        """Restarts alternate between two halves, so that one sample's noise cannot make them agree.

        A long list of words stays whole, as a half would lack half of the translations.
        """
        is_long = self.by_frequency and len(self) >= LONG_LIST
        return self if is_long else replace(self, half=number % 2)

    def view(self, width: int, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """All vectors on the first axes, at unit length and centred on those `among`."""
        return _centred(unit_length(self.components[:, :width]), among)

    def rank_features(self, positions: np.ndarray, weight: float) -> np.ndarray:
        """Two coordinates whose inner product falls from `weight` as frequency ranks diverge."""
        angles = np.log(positions + 10, dtype=np.float32) / 2
        scale = weight**0.5 if self.by_frequency else 0.0
        return scale * np.column_stack([np.cos(angles), np.sin(angles)])

    @property
    def looks_sorted(self) -> bool:
        """Whether the vectors predict their row numbers, as for words in frequency order."""
        ranks = np.log(np.arange(len(self)) + 10.0)
        axes = self.components[:, : min(200, len(self) // 20)]
        correlations = unit_length(axes.T) @ unit_length((ranks - ranks.mean())[None])[0]
        return bool(correlations @ correlations > MIN_RANK_EXPLAINED)


def _centred(vectors: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    return unit_length(vectors - vectors[among].mean(axis=0))
