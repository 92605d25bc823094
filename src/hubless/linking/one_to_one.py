"""A partner of its own for each query, or none: parallel sentences, or records of one entity."""

from collections.abc import Iterator
from numbers import Real

import numpy as np

from hubless import progress
from hubless.arrays import evenly_spaced, unit_length
from hubless.errors import InputError, warn
from hubless.linking.assignment import Links, candidate_links, heaviest_matching
from hubless.linking.confidence import link_probabilities
from hubless.mappings.low_rank import cross_product
from hubless.mappings.normalisation import whitener
from hubless.mappings.registry import MAPPINGS
from hubless.mappings.transforms import Unit
from hubless.matching.model import Model
from hubless.search.blocks import MappedRows, gather

NO_PARTNER = -1
NEGLIGIBLE = 1e-4
NEARLY_ALL = 0.98
LIKE_CHANCE = 0.3  # unrelated sets have up to this share of convincing links
MOST_ROUNDS = 20
MEAN_PRIOR = 20  # the mean of a side of so few vectors is trusted by half
SAMPLE = 20_000


def assign(
    model: Model, queries: np.ndarray, labels: np.ndarray, min_confidence: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the row of its label or `NO_PARTNER`, and a confidence from 0 to 1.

    The two sets correct each other's hubs, so the model's own correction is not used.
    """
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence!r}.")
    rows, confidence = np.full(len(queries), NO_PARTNER), np.zeros(len(queries))
    if not (len(queries) and len(labels)):
        return rows, confidence
    x, y, links = _most_convincing(*_mapped(model, queries, labels))

    links = links.only(links.scores > NEGLIGIBLE)
    chosen = links.only(heaviest_matching(links))
    rows[chosen.queries], confidence[chosen.queries] = chosen.labels, chosen.scores
    if min_confidence == 0:
        _pair_the_rest(x, y, rows)
    rows[confidence < min_confidence] = NO_PARTNER

    convincing, most = int((confidence >= 0.5).sum()), min(links.shape)
    if most >= 100 and convincing < LIKE_CHANCE * most:
        warn(
            f"only {convincing:,} of {most:,} possible matches stand out. Unrelated items give "
            "nearly as many, so their confidences are too high. Check some by hand."
        )
    return rows, confidence


def _mapped(model: Model, queries: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if MAPPINGS[model.method.mapping].needs_pairs:
        return model.map_queries(queries), gather(model.map_labels(labels))
    # The views do what such a mapping does, and without confirming the pairs that it guessed.
    return unit_length(queries).astype(np.float32), unit_length(labels).astype(np.float32)


def _most_convincing(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, Links]:
    """The view in which the most matches are expected, and its links, scored by probability."""
    tried = []
    for left, right in _views(x, y):
        progress.report("finding candidates")
        links = candidate_links(left, right)
        links = links._replace(scores=link_probabilities(links, x.shape[1]))
        tried.append((left, right, links))
        if links.scores.sum() > NEARLY_ALL * min(links.shape):
            break
    return max(tried, key=lambda view: view[2].scores.sum())


def _views(x: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each side centred; then also whitened, which helps translations and harms questions."""
    totals = x.sum(axis=0, dtype=np.float64), y.sum(axis=0, dtype=np.float64)
    common = (totals[0] + totals[1]) / (len(x) + len(y) + MEAN_PRIOR)
    x, y = (
        unit_length(side - ((total + MEAN_PRIOR * common) / (len(side) + MEAN_PRIOR)).astype("f4"))
        for side, total in zip((x, y), totals, strict=True)
    )
    yield x, y
    sample = np.vstack([side[evenly_spaced(len(side), SAMPLE)] for side in (x, y)], dtype=float)
    shrinkage = 0.1 + 2 * sample.shape[1] / len(sample)  # few vectors must not be whitened apart
    white = whitener(cross_product(sample, sample), shrinkage, 0.5).then(Unit())
    yield gather(MappedRows(x, white)), gather(MappedRows(y, white))


def _pair_the_rest(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> None:
    """Those whose candidates all went to others look again, among the labels that are left."""
    for _ in range(MOST_ROUNDS):
        queries, labels = np.flatnonzero(rows == NO_PARTNER), np.setdiff1d(np.arange(len(y)), rows)
        if not (len(queries) and len(labels)):
            return
        links = candidate_links(x[queries], y[labels])
        links = links._replace(scores=links.scores - links.scores.min() + NEGLIGIBLE)
        chosen = links.only(heaviest_matching(links))
        rows[queries[chosen.queries]] = labels[chosen.labels]
