"""The paper's protocol on one fold: fit on its training pairs, rank its test queries."""

import numpy as np

from hubless.formats.folds import FoldScores, PairRows
from hubless.index.labels import MappedLabels
from hubless.matching.model import REFERENCE_SIZE, Model, reference_set
from hubless.search.ranks import RankingTask

TOP = 10


def score_pairs(
    model: Model, source: np.ndarray, target: np.ndarray, test: PairRows, candidates: str
) -> FoldScores:
    """Rank the test pairs' sources against their targets ("test") or every target ("all")."""
    everything = candidates == "all"
    trial = RankingTask.of(*test, np.arange(len(target)) if everything else None)
    labels = target if everything else target[trial.candidates]
    asked = model.map_queries(source[trial.queries])
    scored = MappedLabels.lazy(model, labels).rank(model, asked, TOP, trial.answers)
    right = PairRows(trial.queries[trial.answers.queries], trial.candidates[trial.answers.labels])
    top = trial.candidates[scored.labels]
    return FoldScores(trial.queries, top, right, scored.ranks, len(labels))


def under_correction(
    model: Model,
    correction: str | None,
    settings: dict[str, float],
    source: np.ndarray,
    test: PairRows | None,
    size: int = REFERENCE_SIZE,
) -> Model:
    """A fold's model with `correction` or, if that is None, with any that `auto` chose.

    The paper's NICDM takes a label's neighbours among the test queries, without their answers.
    Every other correction takes them from all of `source`, as does NICDM as `auto`'s choice
    or with no `test`.
    """
    if correction == "nicdm" and test is not None:
        return model.corrected(correction, settings, source[np.unique(test.source)])
    if correction is None:
        correction, settings = model.method.correction, model.correction_settings
    return model.corrected(correction, settings, reference_set(source, correction, size))
