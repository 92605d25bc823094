"""Whether queries and labels share a space, and what to fit there when no pairs can judge."""

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.errors import warn
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.matching.method import AUTO, Method
from hubless.matching.sample import MIN_QUERIES, SampleEvidence

DO_NOTHING = Method("identity")
CORRECTING = Method("self-adapter", "csls")
PROBED = 256
MIN_SURPRISE = 1.7  # the right label is typically in the top e^−1.7, or 18%


def looks_like_one_space(training: Training) -> bool:
    """Whether the cosine alone, on centred vectors, ranks the right labels far above chance.

    By chance, minus the logarithm of a rank's quantile has a mean and a deviation of 1.
    """
    if training.x.shape[1] != training.y.shape[1] or not len(training.x):
        return False
    pairs = evenly_spaced(len(training.x), PROBED)
    ids = training.label_ids[pairs]
    sides = training.x[pairs], training.y[pairs[first_rows(ids)]]
    x, labels = (unit_length(side - side.mean(axis=0, dtype=np.float64)) for side in sides)
    cosines = x @ labels.T
    right = cosines[np.arange(len(x)), np.unique(ids, return_inverse=True)[1]]
    quantiles = ((cosines >= right[:, None]).sum(axis=1) - 0.5) / len(labels)
    return bool(-np.log(quantiles).mean() > max(MIN_SURPRISE, 1 + 2.5 / len(labels) ** 0.5))


def _by_sample(training: Training) -> tuple[Method, str]:
    """The method that the sample alone speaks for, and why. In doubt, that is the plain cosine."""
    if lack := _lack_of_sample(training):
        return DO_NOTHING, lack
    evidence = SampleEvidence.of(training.sources, training.targets)
    if evidence is None:
        return DO_NOTHING, "the different queries, or the labels, are too few to show hubs"
    return CORRECTING if evidence.calls_for_correction else DO_NOTHING, evidence.reason


def safe_method(asked: Method, training: Training) -> tuple[Method, str]:
    """`asked`, or for `auto` the method that is safe with no pairs to validate on, and why."""
    lack = _lack_of_sample(training)
    if lack and asked == Method(AUTO):
        warn(
            f"{lack}, so hubs are left as they are and the ranking is the plain cosine. "
            "A few hundred real queries, without answers, show whether a correction would help."
        )
    elif lack and asked.correction and not asked.needs_all_queries:
        warn(
            f"{lack}. Unless the queries to come are just like these, {asked.correction} can then "
            "rank worse than no correction. Give a few hundred real queries, without answers."
        )
    if asked.mapping != AUTO:
        return asked, ""
    default, reason = _by_sample(training)
    return Method(default.mapping, asked.correction or default.correction), reason


def _lack_of_sample(training: Training) -> str | None:
    """Why the sources cannot stand for the queries to come, if they cannot."""
    sources, targets = training.sources, training.targets
    if sources is targets or _is_drawn_from(sources, targets):
        return "there is no sample of queries, only the labels"
    if len(sources) < MIN_QUERIES:
        return f"the sample has only {len(sources)} queries"
    return None


def _is_drawn_from(sources: np.ndarray, targets: np.ndarray) -> bool:
    probed = sources[evenly_spaced(len(sources), PROBED)].astype(targets.dtype)
    # Only labels that agree in the first coordinate are worth comparing whole.
    alike = targets[np.isin(targets[:, 0], probed[:, 0])]
    ids = row_ids(probed, alike)
    return bool(np.isin(ids[: len(probed)], ids[len(probed) :]).mean() > 0.9)
