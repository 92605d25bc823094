"""Labels that are mapped and corrected once, and ranking against them."""

from typing import NamedTuple

import numpy as np

from hubless.arrays import require_finite, squared_norms
from hubless.matching.model import Model
from hubless.search.blocks import Rows, gather, in_float64
from hubless.search.corrections.base import Scored, linear_terms
from hubless.search.ranks import NO_ANSWERS, Answers

MAX_VALUES_HELD = 2**27  # beyond this, lazy labels are mapped block by block for each pass


class MappedLabels(NamedTuple):
    """Labels in a model's shared space, and a row for each with its correction's two terms."""

    vectors: Rows
    terms: np.ndarray

    @classmethod
    def precise(
        cls, model: Model, labels: np.ndarray, reference: np.ndarray | None = None
    ) -> "MappedLabels":
        """Mapped in float64, so that a label's values do not depend on the batch that it is in.

        `reference` is the model's mapped reference set, from a caller that has kept it.
        """
        vectors = require_finite(model.map_labels_precisely(labels), "the labels, once mapped,")
        if model.correction.terms_are_exact:
            return cls(vectors, _terms(model, vectors, reference))
        # Summed in float64, and cut to the digits of float32, which no order of summing reaches.
        fraction, exponent = np.frexp(_terms(model, in_float64(vectors), reference))
        return cls(vectors, np.ldexp(fraction.astype(np.float32).astype(np.float64), exponent))

    @classmethod
    def lazy(cls, model: Model, labels: np.ndarray, one_pass: bool = False) -> "MappedLabels":
        """Mapped in their own precision, and held in memory only if that saves time.

        `one_pass` says that they are read only once, as by one search with no right answers.
        """
        vectors: Rows = model.map_labels(labels)
        if can_hold(model, len(labels)) and not (one_pass and model.method.correction is None):
            vectors = gather(vectors)
        return cls(vectors, _terms(model, vectors, None))

    def all_scores(self, asked: np.ndarray) -> np.ndarray:
        """1 − cost / 2 for every label, under a linear correction. With none, it is the cosine."""
        vectors, (scale, offset) = gather(self.vectors), self.terms.T.astype(np.float32)
        scores = asked @ vectors.T
        scores -= (squared_norms(asked)[:, None] + squared_norms(vectors)).astype(np.float32) / 2
        return scores * scale + (1 - offset / 2)

    def rank(
        self, model: Model, asked: np.ndarray, k: int, answers: Answers = NO_ANSWERS
    ) -> Scored:
        """Rank all the labels for each mapped query, exactly."""
        if not (len(asked) and len(self.vectors)):
            shape = len(asked), min(k, len(self.vectors))
            return Scored(np.empty(shape, np.int64), np.empty(shape), NO_ANSWERS.labels)
        terms = self.terms.T
        if model.method.needs_all_queries:
            terms = model.correction.label_terms(asked, self.vectors)
        return model.correction.rank(asked, self.vectors, terms, k, answers)


def can_hold(model: Model, labels: int) -> bool:
    return labels * model.width <= MAX_VALUES_HELD


def _terms(model: Model, vectors: Rows, reference: np.ndarray | None) -> np.ndarray:
    if model.method.needs_all_queries or not len(vectors):
        terms = linear_terms(len(vectors))
    else:
        reference = model.map_reference() if reference is None else reference
        terms = model.correction.label_terms(reference, vectors)
    return np.ascontiguousarray(terms.T)
