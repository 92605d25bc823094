"""How bad the hubs of one space are, and which they are."""

from typing import NamedTuple

import numpy as np

from hubless.evaluation.hubness import skewness
from hubless.search.engine import search

K = 10
# By how far the skewness of N_10 exceeds that of labels retrieved at random.
VERDICTS = ((1.0, "slight"), (3.0, "moderate"), (np.inf, "severe"))


class Diagnosis(NamedTuple):
    """`counts` is each label's N_k. The two `chance_` figures are for retrieval at random."""

    k: int
    n1: float
    n10: float
    counts: np.ndarray
    chance_n10: float
    chance_never_retrieved: float

    @property
    def verdict(self) -> str:
        return next(word for limit, word in VERDICTS if self.n10 - self.chance_n10 < limit)


def diagnose(queries: np.ndarray, labels: np.ndarray, own_rows: np.ndarray | None) -> Diagnosis:
    """Where the queries are labels themselves, `own_rows` says which, and none retrieves itself."""
    top = search(queries, labels, K + (own_rows is not None)).labels
    if own_rows is not None:
        others_first = np.argsort(top == own_rows[:, None], axis=1, kind="stable")
        top = np.take_along_axis(top, others_first[:, :-1], axis=1)
    firsts, counts = (np.bincount(part.ravel(), minlength=len(labels)) for part in (top[:, 0], top))
    share = top.shape[1] / len(labels)
    variance = len(queries) * share * (1 - share)
    return Diagnosis(
        k=top.shape[1],
        n1=skewness(firsts),
        n10=skewness(counts),
        counts=counts,
        chance_n10=max(1 - 2 * share, 0) / variance**0.5 if variance else 0.0,
        chance_never_retrieved=len(labels) * (1 - share) ** len(queries),
    )
