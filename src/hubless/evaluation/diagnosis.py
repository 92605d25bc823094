"""`diagnose`: how bad the hubs of one space are, and which they are."""

from typing import Any

import numpy as np

from hubless.arrays import as_count, evenly_spaced, squared_norms, unit_length
from hubless.datasets.joining import require_one_model, require_queries_first
from hubless.errors import InputError
from hubless.evaluation.measures import skewness
from hubless.formats.inputs import Vectors, as_space
from hubless.formats.paths import check_inputs
from hubless.matching.sample import SampleEvidence
from hubless.search.engine import search

K = 10
HUBS_LISTED = 10
# By how far the skewness of N_10 exceeds that of labels retrieved at random.
VERDICTS = ((1.0, "slight"), (3.0, "moderate"), (np.inf, "severe"))


def diagnose(
    labels: Vectors, queries: Vectors | None = None, *, cosine: bool = False, sample: int = 50_000
) -> dict[str, Any]:
    """Measure the hubness of `labels`, and name the worst hubs.

    Parameters
    ----------
    labels, queries : vectors in any form, of one space
        Without `queries`, each label is a query for the other labels.
    cosine : bool
        Rank by cosine instead of Euclidean distance.
    sample : int
        Use at most this many queries, evenly spaced.

    Returns
    -------
    dict
        What `hubless diagnose --json` prints: the `verdict`, the skewness `n1` and `n10`, how many
        labels are `never_retrieved`, the same by chance, and the `key` and `count` of the `hubs`.
        With 50 queries or more under the cosine, `correct` says whether a correction should help,
        and `reason` why. The verdict is "popular" where the frequent labels seem to be right.

    Examples
    --------
    >>> vectors = np.random.default_rng(0).normal(size=(300, 60))
    >>> vectors[7] = 0
    >>> found = hubless.diagnose(vectors)
    >>> found["verdict"], found["hubs"][0]
    ('severe', {'key': '7', 'count': 299})
    """
    check_inputs(labels, queries)
    targets = as_space(labels, "labels")
    sources = targets if queries is None else as_space(queries, "queries")
    require_one_model(sources, targets)
    require_queries_first(sources, targets)
    if len(targets.keys) < 2:
        raise InputError(f"{targets.name}: has one vector, and hubs need at least two. Give more.")
    rows = evenly_spaced(len(sources.keys), as_count(sample, "sample"))
    x, y = sources.matrix[rows], targets.matrix
    if x.shape[1] != y.shape[1]:
        raise InputError(
            f"{sources.name}: has {x.shape[1]} dimensions and {targets.name} has {y.shape[1]}. "
            "Bring them into one space first, with `hubless fit` and `hubless export`."
        )
    x, y = (unit_length(x), unit_length(y)) if cosine else (x, y)
    top = search(x, y, K + (queries is None)).labels
    if queries is None:  # no label retrieves itself
        others_first = np.argsort(top == rows[:, None], axis=1, kind="stable")
        top = np.take_along_axis(top, others_first[:, :-1], axis=1)

    firsts, counts = (np.bincount(part.ravel(), minlength=len(y)) for part in (top[:, 0], top))
    share = top.shape[1] / len(y)
    variance = len(x) * share * (1 - share)
    n10, chance = skewness(counts), max(1 - 2 * share, 0) / variance**0.5 if variance else 0.0
    worst = np.argsort(-counts, kind="stable")[:HUBS_LISTED]
    verdict = next(word for limit, word in VERDICTS if n10 - chance < limit)
    by_cosine = queries is not None and np.allclose(squared_norms(y), 1, atol=0.01)
    evidence = SampleEvidence.of(x, y) if by_cosine else None
    return {
        "verdict": "popular"
        if evidence and evidence.shows_popular and verdict != "slight"
        else verdict,
        "correct": evidence and evidence.calls_for_correction,
        "reason": evidence and evidence.reason,
        "n1": skewness(firsts),
        "n10": n10,
        "chance_n10": chance,
        "k": top.shape[1],
        "labels": len(y),
        "queries": len(x),
        "never_retrieved": int((counts == 0).sum()),
        "chance_never_retrieved": round(len(y) * (1 - share) ** len(x)),
        "hubs": [{"key": targets.keys[row], "count": int(counts[row])} for row in worst],
    }
