"""One fold of the workflow's `retrieval` task, under a method that reads the texts."""

import numpy as np
import polars as pl

from hubless.evaluation.protocol import TOP, without_own
from hubless.formats.folds import Fold, FoldScores, PairRows
from hubless.retrieval import methods
from hubless.retrieval.choosing import Scorer, choose, cosine_model, ranks_in
from hubless.retrieval.corpus import Corpus, Queries
from hubless.retrieval.fusion import Views, best
from hubless.retrieval.tables import CONTENT, ENDS, Judged
from hubless.search.ranks import RankingTask

BASELINES: dict[str, Scorer] = {
    methods.BM25: lambda views: views.words,
    methods.RANK_FUSION: Views.fused_by_rank,
}


def unsplit(texts: list[str], vectors: np.ndarray, language: str) -> Corpus:
    documents = pl.DataFrame({CONTENT: texts, ENDS: [[len(text)] for text in texts]})
    return Corpus(documents, vectors, language, cosine_model(vectors))


def score_fold(
    method: str, plain: Corpus, queries: Queries, fold: Fold, candidates: str, own: PairRows | None
) -> FoldScores:
    """As `evaluation.protocol.score_pairs`."""
    (train, test), corpus, scorer = fold, plain, BASELINES.get(method)
    if scorer is None:
        rows, places = np.unique(train.source, return_inverse=True)
        judged = Judged.of(places, train.target, np.ones(len(places)))
        sample = None if method == methods.ALONE else queries.only(rows)
        choice = choose(plain, sample, judged if method == methods.WITH_ANSWERS else None)
        corpus, scorer = choice.corpus, choice.fusion.scores
    ranked = np.arange(len(plain.vectors)) if candidates == "all" else np.unique(test.target)
    own = own and own.only(np.isin(own.target, ranked))
    pairs = test if own is None else PairRows(*np.hstack([test, own]))
    asked, _, answers = RankingTask.of(*pairs, ranked)
    top, ranks = [], []
    for span, views in corpus.views(queries.only(asked)):
        scores = scorer(views)[:, ranked]
        here = (span.start <= answers.queries) & (answers.queries < span.stop)
        top.append(ranked[best(scores, TOP + (own is not None))])
        ranks.append(ranks_in(scores, answers.queries[here] - span.start, answers.labels[here]))
    right = PairRows(asked[answers.queries], ranked[answers.labels])
    found = FoldScores(asked, np.vstack(top), right, np.concatenate(ranks), len(ranked))
    return found if own is None else without_own(found, own, len(queries.texts))
