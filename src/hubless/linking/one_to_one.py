"""Give each query its own label or none, as for parallel sentences or records of one entity."""

from collections.abc import Iterator
from numbers import Real

import numpy as np

from hubless import progress
from hubless.arrays import evenly_spaced, nonzero_rows, unit_length
from hubless.errors import InputError, warn
from hubless.linking.assignment import Links, candidate_links, heaviest_matching
from hubless.linking.confidence import link_probabilities
from hubless.mappings.low_rank import cross_product
from hubless.mappings.normalisation import whitener
from hubless.mappings.registry import entry_of_mapping
from hubless.mappings.transforms import Unit
from hubless.matching.model import Model
from hubless.search.blocks import MappedRows, gather

NO_PARTNER = -1
NEGLIGIBLE = 1e-4
NEARLY_ALL = 0.98
CHANCE_SHARE = 0.3  # unrelated sets have up to this share of confident links
MAX_ROUNDS = 20
MEAN_PRIOR = 20  # a side's mean is shrunk towards the common mean, as if by this many vectors
SAMPLE = 20_000


def check_min_confidence(min_confidence: float) -> None:
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence!r}.")


def assign(
    model: Model, queries: np.ndarray, labels: np.ndarray, min_confidence: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the row of its label or `NO_PARTNER`, and a confidence from 0 to 1.

    The two sets correct each other's hubs, so the model's own correction is not used.
    """
    check_min_confidence(min_confidence)
    rows, confidence = np.full(len(queries), NO_PARTNER), np.zeros(len(queries))
    if not (len(queries) and len(labels)):
        return rows, confidence
    sides = zip((queries, labels), model.dimensions, ("queries", "labels"), strict=True)
    left, right = (nonzero_rows(side[:, :width], name) for side, width, name in sides)
    if left is not None or right is not None:
        left = np.arange(len(queries)) if left is None else left
        right = np.arange(len(labels)) if right is None else right
        found, confidence[left] = assign(model, queries[left], labels[right], min_confidence)
        rows[left] = np.where(found < 0, NO_PARTNER, right[found])
        return rows, confidence
    x, y, links = _best_view(*_mapped(model, queries, labels))

    links = links.only(links.scores > NEGLIGIBLE)
    chosen = links.only(heaviest_matching(links))
    rows[chosen.queries], confidence[chosen.queries] = chosen.labels, chosen.scores
    if min_confidence == 0:
        _match_the_rest(x, y, rows)
    rows[confidence < min_confidence] = NO_PARTNER

    confident, most = int((confidence >= 0.5).sum()), min(links.shape)
    if most >= 100 and confident < CHANCE_SHARE * most:
        warn(
            f"only {confident:,} of {most:,} possible matches stand out. Unrelated items give "
            "nearly as many, so their confidences are too high. Check some by hand."
        )
    return rows, confidence


def _mapped(model: Model, queries: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if entry_of_mapping(model.method.mapping).needs_pairs:
        return model.map_queries(queries), gather(model.map_labels(labels))
    # `_views` already centres and whitens, and a self-adapter would only confirm its own guesses.
    return unit_length(queries).astype(np.float32), unit_length(labels).astype(np.float32)


def _best_view(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, Links]:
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


def centred(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each side less its own mean, at unit length."""
    totals = x.sum(axis=0, dtype=np.float64), y.sum(axis=0, dtype=np.float64)
    common = (totals[0] + totals[1]) / (len(x) + len(y) + MEAN_PRIOR)
    x, y = (
        unit_length(side - ((total + MEAN_PRIOR * common) / (len(side) + MEAN_PRIOR)).astype("f4"))
        for side, total in zip((x, y), totals, strict=True)
    )
    return x, y


def _views(x: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield both sides centred, and then whitened, which helps translations but harms questions."""
    x, y = centred(x, y)
    yield x, y
    sample = np.vstack([side[evenly_spaced(len(side), SAMPLE)] for side in (x, y)], dtype=float)
    shrinkage = 0.1 + 2 * sample.shape[1] / len(sample)  # whiten less where the vectors are few
    white = whitener(cross_product(sample, sample), shrinkage, 0.5).then(Unit())
    yield gather(MappedRows(x, white)), gather(MappedRows(y, white))


def _match_the_rest(x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> None:
    """Search again, among the unused labels, for the queries whose candidates were all taken."""
    for _ in range(MAX_ROUNDS):
        queries, labels = np.flatnonzero(rows == NO_PARTNER), np.setdiff1d(np.arange(len(y)), rows)
        if not (len(queries) and len(labels)):
            return
        links = candidate_links(x[queries], y[labels])
        links = links._replace(scores=links.scores - links.scores.min() + NEGLIGIBLE)
        chosen = links.only(heaviest_matching(links))
        rows[queries[chosen.queries]] = labels[chosen.labels]
    # What is left are copies of a few vectors, which all have the same candidates.
    queries, labels = np.flatnonzero(rows == NO_PARTNER), np.setdiff1d(np.arange(len(y)), rows)
    rows[queries[: len(labels)]] = labels[: len(queries)]
