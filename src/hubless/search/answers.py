"""The right answers of a search. They have their own module so that measures need no numba."""

from typing import NamedTuple

import numpy as np


class Answers(NamedTuple):
    """Right answers, as positions among the queries and the labels, sorted by query."""

    queries: np.ndarray
    labels: np.ndarray


NO_ANSWERS = Answers(np.empty(0, np.int64), np.empty(0, np.int64))
