"""The noise of a figure that varies with the test queries and with the seed, and Holm's correction.

The two errors are added in squares, each times its own quantile of t (Banerjee, 1961). That keeps
the level with few seeds, whose spread is itself poorly known.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

LEVEL = 0.05
SMALLEST_P = 1e-12


class Error(NamedTuple):
    """A standard error, from so many independent groups of queries, or seeds."""

    size: float
    draws: int

    @classmethod
    def of_seeds(cls, values: Sequence[float], errors: Sequence[float]) -> "Error":
        """From each seed's figure and error. What the queries explain is not counted twice."""
        if len(values) < 2:
            return cls(0.0, 2)
        beyond = max(0.0, float(np.var(values, ddof=1) - np.mean(np.square(errors))))
        return cls(float(np.sqrt(beyond / len(values))), len(values))

    def margin(self, level: float = LEVEL) -> float:
        return -stdtrit(self.draws - 1, level / 2) * self.size if self.draws > 1 else np.inf


def p_value(figure: float, *errors: Error) -> float:
    """Two-sided, against a true figure of 0: the level at which the interval just reaches 0."""

    def excess(log_level: float) -> float:
        return np.hypot.reduce([one.margin(np.exp(log_level)) for one in errors]) - abs(figure)

    if not figure or min(one.draws for one in errors) < 2:
        return 1.0
    if excess(lowest := np.log(SMALLEST_P)) <= 0:
        return SMALLEST_P
    return float(np.exp(brentq(excess, lowest, 0))) if excess(0) < 0 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false rejection is at most the level (Holm, 1979)."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[order.argsort()].tolist()
