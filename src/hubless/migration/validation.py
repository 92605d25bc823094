"""Cross-validating a migration with real queries, on documents that the fit has not seen.

The new model's own ranking of those documents is the truth, so no labels are needed.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hubless import progress
from hubless.arrays import as_float, evenly_spaced
from hubless.errors import InputError
from hubless.mappings.documents import document_procrustes, with_guesses
from hubless.mappings.one_space import centre
from hubless.mappings.recipe import NotApplicable, Recipe, Settings, require_variation
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model
from hubless.matching.reference import reference_set
from hubless.matching.selection.comparison import best_or_default
from hubless.matching.selection.tuning import refit
from hubless.migration.blending import standardised
from hubless.migration.scoring import COSINE, Scorer, adapter_of
from hubless.migration.searcher import Paired

CORRECTION = "csls"
# By which another method must beat the default. Self-learning helps the queries whose answers are
# among the documents, and a sample lacks most answers, so validation underrates the default.
MIN_GAIN = 3.0
FOLDS, FOLDS_OF_MANY = 5, 3
MANY_PAIRS = 1500  # from here on, a fit to two thirds of them is nearly as good as one to all
MAX_PAIRS = 10_000
MAX_DOCUMENTS = 10_000
MAX_QUERIES = 5000
MAX_TEST_SIZES = (500, 4000)  # queries, documents
ANCHORS = 1000


class Samples(NamedTuple):
    """Samples small enough to hold. Of `indexed` documents, `paired` have both vectors."""

    pairs: Paired
    documents: np.ndarray
    queries: np.ndarray
    old_queries: np.ndarray | None
    paired: int
    indexed: int
    seed: int

    @classmethod
    def of(
        cls,
        pairs: Paired,
        index: np.ndarray,
        queries: np.ndarray,
        old_queries: np.ndarray | None,
        seed: int,
    ) -> "Samples":
        """Pairs and queries are shuffled, so that the first of each are a fair sample."""
        rng = np.random.default_rng(seed)
        kept = rng.permutation(len(pairs.new))[:MAX_PAIRS]
        asked = rng.permutation(len(queries))[:MAX_QUERIES]
        return cls(
            Paired(*(as_float(side[kept]) for side in pairs)),
            as_float(index[evenly_spaced(len(index), MAX_DOCUMENTS)]),
            as_float(queries[asked]),
            None if old_queries is None else as_float(old_queries[asked]),
            len(pairs.new),
            max(len(index), len(pairs.new)),
            seed,
        )

    @property
    def anchors(self) -> Paired:
        return Paired(*(side[:ANCHORS].astype(np.float32) for side in self.pairs))

    @property
    def tested(self) -> tuple[slice, slice]:
        """The queries that validation asks, and the pairs that it ranks."""
        return slice(min(MAX_TEST_SIZES[0], len(self.queries) // 2)), slice(MAX_TEST_SIZES[1])


class CrossScores(NamedTuple):
    """Standardised, of tested queries for tested documents: by a fit without each, and one with."""

    unseen: np.ndarray
    seen: np.ndarray


class Validated(NamedTuple):
    """The model, fitted to all; how it scores; and how the new model itself does."""

    model: Model
    reranked: CrossScores
    adapted: CrossScores
    truth: np.ndarray


def validate(asked: Method, samples: Samples) -> Validated:
    training = Training.of(*samples.pairs, samples.queries, samples.documents, samples.seed)
    training = replace(training, is_search=True)
    validation = _Folds(samples, training)
    method, selection = asked, list[dict[str, Any]]()
    try:
        if asked.mapping == AUTO:
            method, selection = _choose(validation, asked.correction or CORRECTION)
        model = fit_model(method, training).with_record(asked=str(asked), selection=selection)
        folds = validation.models(method, recipe_of(method.mapping), model.record.tuned_settings)
    except NotApplicable as reason:
        raise InputError(
            f"{method} cannot be validated on these {samples.paired:,} documents: {reason}. "
            "Give more varied ones, or another method."
        ) from reason
    return Validated(model, validation.reranked(folds), validation.adapted(folds), validation.truth)


class _Folds:
    """Folds of the pairs. None has the tested queries in its sample."""

    def __init__(self, samples: Samples, training: Training) -> None:
        queries, documents = samples.tested
        self.samples = samples
        self.queries, self.old = samples.queries[queries], samples.pairs.old[documents]
        self.truth = cosines(self.queries, samples.pairs.new[documents])
        count = FOLDS if len(training.x) < MANY_PAIRS else FOLDS_OF_MANY
        self.fold_of = training.query_ids[documents] % count  # copies of a document stay together
        rest = replace(training, source_vocabulary=samples.queries[queries.stop :])
        self.folds = [rest.only(rest.query_ids % count != fold) for fold in range(count)]
        self.dimensions = training.x.shape[1], training.y.shape[1]

    def models(self, method: Method, recipe: Recipe, settings: Settings) -> list[Model]:
        models: list[Model] = []
        for fold in self.folds:
            progress.report(f"validating {method}", len(models), len(self.folds))
            require_variation(fold)
            reference = reference_set(fold.sources, method.correction, are_queries=True)
            models.append(Model(method, refit(recipe, settings, fold), self.dimensions, reference))
        return models

    def reranked(self, models: list[Model]) -> CrossScores:
        scorers = (Scorer.of(model, precise=False) for model in models)
        return self._pooled([s.queries(self.queries) @ s.documents(self.old).T for s in scorers])

    def adapted(self, models: list[Model]) -> CrossScores:
        documents = self.samples.documents
        adapted = (adapter_of(m, documents)(m.map_queries(self.queries)) for m in models)
        return self._pooled([cosines(queries, self.old) for queries in adapted])

    def agreement(self, models: list[Model]) -> np.ndarray:
        """The reciprocal rank, in percent, of the document that the new model puts first.

        Of the queries whose first stands out most: the others' answers are not in the sample.
        """
        lead = np.diff(np.partition(self.truth, -2, axis=1)[:, -2:], axis=1)[:, 0]
        clear = lead >= np.median(lead)
        scores = self.reranked(models).unseen[clear]
        own = np.take_along_axis(scores, self.truth[clear].argmax(axis=1)[:, None], 1)
        return 100 / (scores >= own).sum(axis=1)

    def _pooled(self, folds: list[np.ndarray]) -> CrossScores:
        scores = np.stack([standardised(fold, fold).astype(np.float32) for fold in folds])
        documents = np.arange(len(self.old))
        fits = ((self.fold_of + by) % len(folds) for by in (0, 1))
        return CrossScores(*(scores[fit, :, documents].T for fit in fits))


def _choose(validation: _Folds, correction: str) -> tuple[Method, list[dict[str, Any]]]:
    """The default unless another method is significantly better, and how each did.

    The default runs without its self-adapter. That departs from the new model's ranking on purpose,
    so agreement with the new model cannot judge it. It has a test of its own.
    """
    candidates = {"document-self-learning": with_guesses}
    candidates["document-procrustes"] = document_procrustes
    if validation.dimensions[0] == validation.dimensions[1]:
        candidates["centre"] = centre
    found = {}
    for name, recipe in candidates.items():
        method = Method(name, correction)
        found[method] = validation.agreement(validation.models(method, recipe, {}))
    groups = np.arange(len(found[method]))
    selection = [{"method": str(m), "agreement": float(found[m].mean())} for m in found]
    return best_or_default(found, groups, MIN_GAIN), selection


def cosines(queries: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Standardised for each query."""
    scores = COSINE.queries(queries) @ COSINE.documents(documents).T
    return standardised(scores, scores).astype(np.float32)
