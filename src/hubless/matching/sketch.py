"""A small summary of a space, which tells whether other vectors come from the same model.

Whatever their subject, the vectors of one model have three things in common: they point towards its
mean, they have much energy along its first principal axes, and they have almost none along its
last. Vectors that are at chance on all three statistics come from another model.
"""

import base64
from typing import Any, NamedTuple

import numpy as np

from hubless.arrays import evenly_spaced, unit_length

SAMPLE = 2000
MAX_COORDINATES = 1024  # of longer vectors, the statistics use only this many
EXAMPLES = 12
AXES = 4
MIN_ROWS = 100
MIN_JUDGED = 20
# How far from chance to the space's own figure vectors must come, on each statistic.
SHARES_NEEDED = np.array([0.3, 0.3, 0.6])
SIGNS = np.array([1, 1, -1])  # the side of chance on which each statistic lies
STANDARD_ERRORS = 3.0
STORED_AS = ("mean", "examples", "axes", "habits")  # the arrays' names in a saved model


class Sketch(NamedTuple):
    """
    length      the median length of a vector
    mean        in units of `length`
    examples    a few vectors, from the nearest to the mean to the farthest, in the same units
    axes        the mean's direction, the `AXES` of most energy and the `AXES` of least; or none
    statistics  the space's own value of each, on held-out rows; chance, where it is not significant
    """

    length: float
    mean: np.ndarray
    examples: np.ndarray
    axes: np.ndarray
    statistics: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Sketch":
        sample = _sample(vectors)
        length = _length(sample) or 1.0
        sample /= length
        mean = sample.mean(axis=0)
        outwards = np.linalg.norm(sample - mean, axis=1).argsort(kind="stable")
        examples = sample[outwards[np.linspace(0, len(sample) - 1, EXAMPLES).astype(int)]]
        # Rounded as in a saved model, so that saving changes no answer.
        return cls.from_json(cls(length, mean, examples, *_statistics(sample)).to_json())

    def without_examples(self) -> "Sketch":
        """For the source, whose vectors may be users' queries."""
        return self._replace(examples=self.examples[:0])

    def to_json(self) -> dict[str, Any]:
        arrays = dict(zip(STORED_AS, map(_as_text, self[1:]), strict=True))
        return {"length": self.length} | arrays

    @classmethod
    def from_json(cls, noted: dict[str, Any]) -> "Sketch":
        mean, examples, axes, statistics = (_as_array(noted[name]) for name in STORED_AS)
        examples, axes = examples.reshape(-1, len(mean)), axes.reshape(1 + 2 * AXES, -1)
        return cls(noted["length"], mean, examples, axes, statistics)

    def looks_like_another_model(self, vectors: np.ndarray) -> bool:
        """Whether the vectors are clearly of another space. A few vectors never are."""
        directions = _directions(_sample(vectors))
        if len(directions) < MIN_JUDGED or not self.axes.size:
            return False
        chance, figures = _chance(self.axes), _figures(directions, self.axes)
        found = figures.mean(axis=0)
        doubt = STANDARD_ERRORS * figures.std(axis=0) / np.sqrt(len(figures))
        if self.statistics[-1] < chance[-1] / 20 and found[-1] - doubt[-1] > 1.5 * chance[-1]:
            return True  # far along axes that the space all but never uses
        # In centred vectors, held-out rows point away from the others' mean, which shows nothing.
        lead = SIGNS * (self.statistics - chance)
        is_clear = lead > 0.01 * np.abs(self.statistics)
        is_shown = SIGNS * (found - chance) + doubt >= SHARES_NEEDED * lead
        return bool(is_clear.any() and not is_shown[is_clear].any())

    def is_far_nearer(self, vectors: np.ndarray, other: "Sketch") -> bool:
        """Whether the vectors' mean is much nearer to this space's than to the other's."""
        if len(vectors) < MIN_JUDGED or not len(self.mean) == len(other.mean) >= 2 * AXES:
            return False
        mean = _sample(vectors).mean(axis=0)
        near, far = (_length((mean - one.length * one.mean)[None]) for one in (self, other))
        return max(3 * near, other.length / 100) < far


def _sample(vectors: np.ndarray) -> np.ndarray:
    return np.array(vectors[evenly_spaced(len(vectors), SAMPLE)], np.float64)


def _length(sample: np.ndarray) -> float:
    """Of the rows that are not zero, in a way that no square overflows."""
    if not (largest := np.abs(sample).max(initial=0)):
        return 0.0
    return float(largest * np.median(np.linalg.norm(sample[sample.any(axis=1)] / largest, axis=1)))


def _directions(sample: np.ndarray) -> np.ndarray:
    """Each distinct row once, so that a class with many examples is not taken for many rows."""
    head = sample[:, :MAX_COORDINATES]
    head = head[sorted({row.tobytes(): at for at, row in enumerate(head) if row.any()}.values())]
    return unit_length(head / np.abs(head).max(axis=1, keepdims=True))


def _statistics(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    directions = _directions(sample)
    if len(directions) < MIN_ROWS or directions.shape[1] < 2 * AXES:
        return np.empty((1 + 2 * AXES, 0)), np.empty(0)
    held_out = np.arange(len(directions)) * 4 // len(directions) == 2
    seen = directions[~held_out]
    by_energy = np.linalg.eigh(seen.T @ seen)[1].T
    axes = np.vstack([unit_length(seen.mean(axis=0)[None]), by_energy[-AXES:], by_energy[:AXES]])
    figures, chance = _figures(directions[held_out], axes), _chance(axes)
    means, error = figures.mean(axis=0), figures.std(axis=0) / np.sqrt(len(figures))
    is_clear = np.abs(means - chance) > 2 * STANDARD_ERRORS * error
    return axes, np.where(is_clear, means, chance)


def _figures(directions: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """For each row: its cosine with the mean, and its energy along the first and the last axes."""
    along = directions @ axes.T
    main, idle = along[:, 1 : 1 + AXES] ** 2, along[:, 1 + AXES :] ** 2
    return np.column_stack([along[:, 0], main.sum(axis=1), idle.sum(axis=1)])


def _chance(axes: np.ndarray) -> np.ndarray:
    return np.array([0, AXES, AXES]) / axes.shape[1]


def _as_text(array: np.ndarray) -> str:
    return base64.b64encode(array.clip(-6e4, 6e4).astype("<f2").tobytes()).decode()


def _as_array(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float64)
