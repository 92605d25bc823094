"""Choosing on the real job: real queries, against documents that the fit has not seen.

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
from hubless.mappings.recipe import NotApplicable, Recipe, Settings
from hubless.mappings.registry import recipe_of
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model, reference_set
from hubless.matching.selection.comparison import best_or_default
from hubless.matching.selection.folds import require_variation
from hubless.migration.adapting import adapter_of
from hubless.migration.blending import standardised
from hubless.migration.bridge import Paired
from hubless.migration.scoring import COSINE, Scorer

CORRECTION = "csls"
# Guesses help a query whose answer is there, and in a sample it mostly is not.
HEAD_START = 3.0
FOLDS = 5
MOST_PAIRS = 10_000
MOST_DOCUMENTS = 10_000
MOST_QUERIES = 5000
MOST_TESTED = (500, 4000)  # queries, documents
ANCHORS = 1000


class Evidence(NamedTuple):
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
    ) -> "Evidence":
        """Pairs and queries are shuffled, so that the first of each are a fair sample."""
        rng = np.random.default_rng(seed)
        kept = rng.permutation(len(pairs.new))[:MOST_PAIRS]
        asked = rng.permutation(len(queries))[:MOST_QUERIES]
        return cls(
            Paired(*(as_float(side[kept]) for side in pairs)),
            as_float(index[evenly_spaced(len(index), MOST_DOCUMENTS)]),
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
        return slice(min(MOST_TESTED[0], len(self.queries) // 2)), slice(MOST_TESTED[1])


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


def validate(asked: Method, evidence: Evidence) -> Validated:
    training = Training.of(*evidence.pairs, evidence.queries, evidence.documents, evidence.seed)
    trial = _Trial(evidence, training)
    notes: dict[str, Any] = {"asked": str(asked)}
    method = asked
    try:
        if asked.mapping == AUTO:
            method, notes["selection"] = _choose(trial, asked.correction or CORRECTION)
        model = fit_model(method, training)
        folds = trial.models(method, recipe_of(method.mapping), model.notes["settings"])
    except NotApplicable as reason:
        raise InputError(
            f"{method} cannot be validated on these {evidence.paired:,} documents: {reason}. "
            "Give more varied ones, or another method."
        ) from reason
    model = replace(model, notes=model.notes | notes)
    return Validated(model, trial.reranked(folds), trial.adapted(folds), trial.truth)


class _Trial:
    """Folds of the pairs. None has the tested queries in its sample."""

    def __init__(self, evidence: Evidence, training: Training) -> None:
        queries, documents = evidence.tested
        self.evidence = evidence
        self.queries, self.old = evidence.queries[queries], evidence.pairs.old[documents]
        self.truth = cosines(self.queries, evidence.pairs.new[documents])
        self.fold_of = training.query_ids[documents] % FOLDS  # copies of a document stay together
        rest = replace(training, source_vocabulary=evidence.queries[queries.stop :], _shared={})
        self.folds = [rest.only(rest.query_ids % FOLDS != fold) for fold in range(FOLDS)]
        self.dimensions = training.x.shape[1], training.y.shape[1]

    def models(self, method: Method, recipe: Recipe, settings: Settings) -> list[Model]:
        models: list[Model] = []
        point = {name: settings.get(name, value) for name, value in recipe.middle().items()}
        for fold in self.folds:
            progress.report(f"validating {method}", len(models), FOLDS)
            require_variation(fold)
            reference = reference_set(fold.sources, method.correction)
            models.append(Model(method, recipe.prepare(fold)(**point), self.dimensions, reference))
        return models

    def reranked(self, models: list[Model]) -> CrossScores:
        scorers = map(Scorer.of, models)
        return self._pooled([s.queries(self.queries) @ s.documents(self.old).T for s in scorers])

    def adapted(self, models: list[Model]) -> CrossScores:
        documents = self.evidence.documents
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
        return CrossScores(*(scores[(self.fold_of + by) % FOLDS, :, documents].T for by in (0, 1)))


def _choose(trial: _Trial, correction: str) -> tuple[Method, list[dict[str, Any]]]:
    """The first entrant unless another is clearly ahead, and how each fared.

    The first runs without its self-adapter. Like the correction, that departs from the new model
    on purpose, so the new model cannot be its judge; it has a test of its own.
    """
    entrants = {"document-self-learning": with_guesses, "document-procrustes": document_procrustes}
    if trial.dimensions[0] == trial.dimensions[1]:
        entrants["centre"] = centre
    found = {}
    for name, recipe in entrants.items():
        method = Method(name, correction)
        found[method] = trial.agreement(trial.models(method, recipe, {}))
    groups = np.arange(len(found[method]))
    selection = [{"method": str(m), "agreement": float(found[m].mean())} for m in found]
    return best_or_default(found, groups, HEAD_START), selection


def cosines(queries: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Standardised for each query."""
    scores = COSINE.queries(queries) @ COSINE.documents(documents).T
    return standardised(scores, scores).astype(np.float32)
