"""The paper's protocol on one fold: fit on its training pairs, rank its test queries."""

import numpy as np

from hubless.arrays import unit_length
from hubless.errors import InputError, warn
from hubless.formats.folds import FoldScores, PairRows
from hubless.formats.spaces import Space
from hubless.index.labels import MappedLabels
from hubless.matching.model import Model
from hubless.matching.reference import REFERENCE_SIZE, reference_set
from hubless.search.ranks import RankingTask

TOP = 10
OWN_COSINE = 0.9


def score_pairs(
    model: Model,
    source: np.ndarray,
    target: np.ndarray,
    test: PairRows,
    candidates: str,
    own: PairRows | None = None,
) -> FoldScores:
    """Rank the test pairs' sources against their targets ("test") or every target ("all").

    `own` pairs queries with passages that are left out of their rankings.
    """
    ranked = np.arange(len(target)) if candidates == "all" else np.unique(test.target)
    if own is not None:
        own = own.only(np.isin(own.source, test.source) & np.isin(own.target, ranked))
    asked_of = test if own is None else PairRows(*np.hstack([test, own]))
    trial = RankingTask.of(*asked_of, ranked)
    labels = target if candidates == "all" else target[ranked]
    asked = model.map_queries(source[trial.queries])
    scored = MappedLabels.lazy(model, labels).rank(
        model, asked, TOP + (own is not None), trial.answers
    )
    right = PairRows(trial.queries[trial.answers.queries], ranked[trial.answers.labels])
    scores = FoldScores(trial.queries, ranked[scored.labels], right, scored.ranks, len(labels))
    return scores if own is None else without_own(scores, own, len(source))


def own_passages(source: Space, target: Space, test: PairRows) -> PairRows | None:
    """Pair each test query with the passage that is the query itself, if the corpus holds those.

    Equal keys alone do not show that, as numbered queries and passages share keys by chance.
    """
    rows, right = {key: row for row, key in enumerate(target.keys)}, set(zip(*test, strict=True))
    same = ((query, rows.get(source.keys[query])) for query in np.unique(test.source))
    found = [pair for pair in same if pair[1] is not None and pair not in right]
    if not found:
        return None
    own = PairRows(*np.array(found).T)
    queries = unit_length(source.matrix[own.source[:1000]])
    cosines = (queries * unit_length(target.matrix[own.target[:1000]])).sum(axis=1)
    others = queries @ unit_length(target.matrix[:1000]).T
    # Under a prompt a text is not quite itself, and some models put all texts close together.
    is_itself = cosines >= np.maximum(OWN_COSINE, np.quantile(others, 0.999, axis=1) - 1e-4)
    if is_itself.mean() <= 0.5:
        return None
    warn(f"{len(found):,} queries are also passages, and each is left out of its own ranking.")
    return own


def without_own(scores: FoldScores, own: PairRows, sources: int) -> FoldScores:
    passage, rank = np.full(sources, -1), np.full(sources, np.inf)
    passage[own.source] = own.target
    is_own = scores.right.target == passage[scores.right.source]
    rank[scores.right.source[is_own]] = scores.ranks[is_own]
    right, ranks = scores.right.only(~is_own), scores.ranks[~is_own]
    order = np.argsort(scores.top == passage[scores.queries, None], axis=1, kind="stable")
    top = np.take_along_axis(scores.top, order, axis=1)[:, :TOP]
    return scores._replace(top=top, right=right, ranks=ranks - (rank[right.source] <= ranks))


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
    if correction and not len(source):
        raise InputError(
            f"{correction} needs examples to learn the hubs from, and with every class unseen an "
            "`inductive` experiment has none. Leave out one of the two."
        )
    if correction == "nicdm" and test is not None:
        return model.corrected(correction, settings, source[np.unique(test.source)])
    if correction is None:
        correction, settings = model.method.correction, model.correction_settings
    reference = reference_set(
        source, correction, size, model.record.same_space and not model.uses_keys
    )
    return model.corrected(correction, settings, reference)
