"""Vectors under which any plain nearest-neighbour search gives a model's ranking.

A cost a‖q − y‖² + b ranks labels as the inner product of (q, 1, −½‖q‖²) and
(a y, −½(a‖y‖² + b), a) does. One more coordinate, zero for queries, pads all labels to one norm,
so that cosine, inner product and Euclidean distance agree.

Every constant comes from the model and none from the labels at hand, so that labels embedded at
different times belong in one index.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import hubless
from hubless.arrays import as_count, evenly_spaced, require_finite, squared_norms
from hubless.errors import InputError, warn
from hubless.matching.model import Model
from hubless.matching.storage import Packed
from hubless.pickling import VersionedPickle
from hubless.search.blocks import MappedRows, gather

EXTRA_COORDINATES = 3
SAMPLE = 200
MIN_WEIGHT = 0.1
HEADROOM = 1.5  # how much longer than the longest typical label one may be, and still get norm 1


class Embedding(NamedTuple):
    """`labels` go into an index; `queries` maps any source vectors, now or later, to search it."""

    labels: np.ndarray
    queries: Callable[..., np.ndarray]

    def __reduce__(self) -> tuple[Any, ...]:
        return hubless._unpickle, ("Embedding", hubless._PICKLE_VERSION, *self)


def require_foldable(model: Model) -> None:
    if not model.is_foldable:
        why = "needs all queries at once" if model.method.needs_all_queries else "is not linear"
        raise InputError(
            f"the correction {model.method.correction} {why}, so it cannot be folded into the "
            "vectors. Export without it (--uncorrected), or fit with another, such as csls."
        )


def embed(model: Model, labels: np.ndarray, width: int | None = None) -> Embedding:
    """With a `width`, the vectors are padded to it, as product quantisation needs."""
    require_foldable(model)
    if _typical_labels(model) is None:
        warn(
            "the model is from version 0.1.0, so these vectors go only with others of this batch. "
            "To add more later, fit it again first."
        )
    mapped = gather(model.map_labels(labels))
    folding = Folding.of(model, mapped, width)
    vectors = folding.labels(mapped, model.label_terms(mapped).T)
    return Embedding(vectors, _QueryEmbedder(model, folding))


@dataclass(frozen=True)
class Folding:
    """
    length  that of a typical mapped label, which is the unit of the extra coordinates
    scale, bias  a typical a and −½(a‖y‖² + b) / a. To shift a coordinate for all labels alike
            changes no ranking, and centred it uses up the least of float32's digits
    is_scaled  whether a differs between labels
    width   of the folded vectors, in which the columns to spare are zero
    weight  a query's, on the extra coordinates. It multiplies any error in them, and its inverse
            stretches the labels
    radius  what labels are divided by, in units of `length`
    """

    length: float
    scale: float
    bias: float
    is_scaled: bool
    width: int
    weight: float = 1.0
    radius: float = 1.0

    @classmethod
    def of(cls, model: Model, at_hand: np.ndarray, width: int | None = None) -> "Folding":
        """`at_hand` is mapped labels, which matter only if the model knows nothing of its own."""
        least = model.width + EXTRA_COORDINATES
        width = least if width is None else as_count(width, "width")
        if width < least:
            raise InputError(f"width is {width}, but {model.method} needs {least} or more.")
        typical = _typical_labels(model)
        typical = at_hand[evenly_spaced(len(at_hand), SAMPLE)] if typical is None else typical
        if not len(typical):
            return cls(1.0, 1.0, 0.0, False, width)
        terms, squared = model.label_terms(typical).T, squared_norms(typical)
        scales, offsets = terms.T
        length = math.sqrt(np.median(squared)) or 1.0
        bias = -np.median(squared + offsets / scales) / 2
        plain = cls(length, float(np.median(scales)), float(bias), bool((scales != 1).any()), width)

        _, own, extras = plain._parts(typical, terms)
        extra = squared_norms(extras)
        # This weight makes the product of the longest label's norm and a query's the least.
        weight = max(MIN_WEIGHT, float(extra.max() / (own.max() or 1)) ** 0.25)
        radius = HEADROOM * math.sqrt((own + extra / weight**2).max()) or 1.0
        return replace(plain, weight=weight, radius=radius)

    def labels(self, mapped: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Of norm 1. If one is too long for that, all that come with it are padded to its norm."""
        factors, own, extras = self._parts(mapped, terms)
        used = own + squared_norms(extras)
        return self._joined(mapped, factors, np.c_[extras, np.sqrt(used.max(initial=1) - used)])

    def queries(self, queries: np.ndarray) -> np.ndarray:
        """Of norm 1."""
        squared = squared_norms(queries) / self.length**2
        own = -squared / 2 * self.is_scaled
        extras = self.weight * np.column_stack([np.ones(len(own)), own, np.zeros(len(own))])
        norms = np.sqrt(squared + squared_norms(extras))
        return self._joined(queries, 1 / (norms * self.length), extras / norms[:, None])

    def plain_product(self, query: np.ndarray) -> tuple[np.ndarray, float]:
        """A vector v and a factor f, such that f v · (a folded label) is a q · y."""
        blank = np.zeros((1, EXTRA_COORDINATES))
        vector = self._joined(query[None], np.array([1 / self.length]), blank)[0]
        return vector, self.radius * self.length**2 * self.scale

    def _parts(self, mapped: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, ...]:
        """What each label is multiplied by, its squared norm then, and two extra coordinates."""
        (scale, offset), squared = terms.T / self.scale, squared_norms(mapped)
        bias = (-(scale * squared + offset) / 2 - self.bias) / self.length**2
        factors = scale / (self.radius * self.length)
        return factors, factors**2 * squared, np.c_[bias, scale - 1] / (self.weight * self.radius)

    def _joined(self, vectors: np.ndarray, factors: np.ndarray, extras: np.ndarray) -> np.ndarray:
        joined, own = np.zeros((len(vectors), self.width), np.float32), vectors.shape[1]
        np.multiply(vectors, factors[:, None], out=joined[:, :own])
        # As far apart as they can be, so that a product quantiser gives each a code of its own.
        joined[:, np.linspace(own, self.width - 1, EXTRA_COORDINATES).astype(int)] = extras
        return joined


@dataclass(frozen=True)
class _QueryEmbedder(VersionedPickle):
    """A class, as a closure would not pickle."""

    model: Model
    folding: Folding

    def __call__(self, queries: np.ndarray, query_keys: Sequence[str] | None = None) -> np.ndarray:
        checked = require_finite(self.model.with_keys(queries, query_keys, 0, "queries"), "queries")
        return gather(MappedRows(MappedRows(checked, self.model.map_queries), self.folding.queries))

    def __getstate__(self) -> dict[str, Any]:
        return {"packed": tuple(Packed.of(self.model)), "folding": asdict(self.folding)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "packed" in state:  # version 0.2.0 pickled the objects themselves
            model, folding = Packed(*state["packed"]).model(), Folding(**state["folding"])
            state = {"model": model, "folding": folding}
        vars(self).update(state)


def _typical_labels(model: Model) -> np.ndarray | None:
    """Mapped. A model of version 0.1.0 has no sketch, but may have queries that are much alike."""
    if sketches := model.record.sketches:
        examples = sketches[1].length * sketches[1].examples
        return model.map_labels_precisely(model.with_keys(examples, ["any"] * len(examples), 1))
    if len(model.reference):
        return model.map_queries(model.reference[evenly_spaced(len(model.reference), SAMPLE)])
    return None
