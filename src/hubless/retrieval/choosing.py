"""Choosing the dense method and the weight of the words, from a sample and perhaps its answers."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from hubless import progress
from hubless.arrays import evenly_spaced
from hubless.errors import HublessWarning
from hubless.mappings.registry import Grids
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import AUTO, Method
from hubless.matching.model import Model
from hubless.matching.one_space import DO_NOTHING
from hubless.matching.selection.comparison import Difference
from hubless.retrieval.corpus import Corpus, Queries
from hubless.retrieval.fusion import DEPTH, Fusion, Views
from hubless.retrieval.tables import Judged
from hubless.search.ranks import search_accuracies

MAX_QUERIES = 2000
MIN_QUERIES = 20
FOLDS = 3
MIN_AGREEING = 0.5  # of the queries: one view's first hit is in the other's top 10
WEIGHT_AT_EVEN, SLOPE = -0.35, 4.6  # the log odds of the weight, against δ
PRIOR_ERROR = 0.6  # of the prior's log odds, from corpus to corpus
GRID = [
    Fusion(w, 1, t) for w, t in product((0.02, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8), (0, 0.5, 1.5, 3))
]
ADAPTERS = (Method("adapter"), Method("adapter", "csls"))
STEPS: Grids = {"adapter": {"steps": [12]}}
COSINE, WORDS, RANK_FUSION, DEFAULT = "cosine", "BM25", "rank fusion", "without the answers"
Scorer = Callable[[Views], np.ndarray]


class Agreement(NamedTuple):
    """Words and embeddings make different errors, so each can check the other.

    δ is the mean log rank of BM25's first hit by the cosine, less the reverse. A view whose first
    hits the other also ranks high is the more reliable, so a low δ speaks for the words.
    """

    delta: float
    error: float
    agreeing: float

    @classmethod
    def of(cls, plain: Corpus, sample: Queries) -> "Agreement":
        ranks = np.hstack(
            [
                [_rank_of_first(views.words, views.dense), _rank_of_first(views.dense, views.words)]
                for _, views in plain.views(sample)
            ]
        )
        differences = np.subtract(*np.log(ranks.clip(max=DEPTH)))
        error = differences.std() / len(differences) ** 0.5
        return cls(float(differences.mean()), float(error), float((ranks.min(axis=0) <= 10).mean()))

    def fusion(self, even: float = WEIGHT_AT_EVEN, slope: float = SLOPE) -> Fusion:
        """Views that seldom agree, as on a sample from another topic, leave the prior as it is."""
        if self.agreeing < MIN_AGREEING:
            return Fusion()
        trust = PRIOR_ERROR**2 / (PRIOR_ERROR**2 + (slope * self.error) ** 2)
        return Fusion(float(expit(even - slope * self.delta).clip(0.02, 0.8)), trust)


class Choice(NamedTuple):
    """`ndcg` has the held-out nDCG@10 of each judged query, under the baselines and `chosen`."""

    corpus: Corpus
    fusion: Fusion
    agreement: Agreement | None = None
    ndcg: Mapping[Any, np.ndarray] = {}
    chosen: Any = DEFAULT


def cosine_model(vectors: np.ndarray) -> Model:
    return fit_model(DO_NOTHING, Training.unpaired(vectors, vectors, same_space=True))


def choose(plain: Corpus, sample: Queries | None, judged: Judged | None) -> Choice:
    """`plain` ranks by cosine. Answers overrule the other evidence only where they are clear."""
    if sample is None:
        return Choice(plain, Fusion())
    agreement = None
    if plain.language and len(sample.texts) >= MIN_QUERIES:
        progress.report("comparing the words with the embeddings")
        agreement = Agreement.of(plain, sample.only(evenly_spaced(len(sample.texts), MAX_QUERIES)))
    fusion = agreement.fusion() if agreement else Fusion()
    model = _fit(Method(AUTO), plain, sample)
    if judged is None:
        return Choice(plain.under(model), fusion, agreement)

    ndcg = _cross_validate(plain, sample, judged, model.method, fusion)
    groups = np.arange(len(ndcg[DEFAULT]))
    chosen: Any = DEFAULT
    tuned = [name for name in ndcg if isinstance(name, tuple)]
    # One step at a time, so that a clear gain does not carry a doubtful one in with it.
    for part in (0, 1) if len(groups) >= MIN_QUERIES else ():
        now: Any = (model.method, fusion) if chosen == DEFAULT else chosen
        rivals = [name for name in tuned if name[1 - part] == now[1 - part]]
        best = max(rivals, key=lambda name: ndcg[name].mean())
        if Difference.of(ndcg[best], ndcg[chosen], groups).is_significant():
            chosen = best
    if chosen != DEFAULT:
        method, fusion = chosen
        model = model if method == model.method else _fit(method, plain, sample, judged)
    return Choice(plain.under(model), fusion, agreement, ndcg, chosen)


def ndcg_under(
    corpus: Corpus, queries: Queries, judged: Judged, scorers: Mapping[Any, Scorer]
) -> dict[Any, np.ndarray]:
    """The nDCG@10 of each query that has answers. A tie counts against the answer."""
    asked, places = np.unique(judged.queries, return_inverse=True)
    ranks = defaultdict(list)
    for rows, views in corpus.views(queries.only(asked)):
        own = (rows.start <= places) & (places < rows.stop)
        for name, scorer in scorers.items():
            ranks[name].append(
                ranks_in(scorer(views), places[own] - rows.start, judged.documents[own])
            )
    return {
        name: search_accuracies(places, np.concatenate(parts), judged.gains, 10)["ndcg10"]
        for name, parts in ranks.items()
    }


def ranks_in(scores: np.ndarray, queries: np.ndarray, documents: np.ndarray) -> np.ndarray:
    pairs = zip(queries, documents, strict=True)
    return np.array([np.count_nonzero(scores[q] >= scores[q, d]) for q, d in pairs], np.int64)


def _cross_validate(
    plain: Corpus, sample: Queries, judged: Judged, default: Method, fusion: Fusion
) -> dict[Any, np.ndarray]:
    """By the name of a baseline, or by method and fusion. No fit sees the queries that it ranks."""
    asked = np.random.default_rng(0).permutation(np.unique(judged.queries))[:MAX_QUERIES]
    fusions = dict.fromkeys([fusion, *(GRID if plain.language else ())])
    baselines: dict[Any, Scorer] = {COSINE: lambda views: views.dense}
    if plain.language:
        baselines |= {WORDS: lambda views: views.words, RANK_FUSION: Views.fused_by_rank}
    found = defaultdict(list)
    for fold in range(min(FOLDS, len(asked))):
        progress.report("cross-validating on the answers", fold, FOLDS)
        is_held = np.isin(judged.queries, asked[fold::FOLDS])
        held, kept = judged.only(is_held), judged.only(~is_held)
        others = np.setdiff1d(np.arange(len(sample.texts)), held.queries)
        rest = sample.only(others) if len(others) else sample
        kept = kept._replace(queries=np.searchsorted(others, kept.queries))
        scored = ndcg_under(plain, sample, held, baselines)
        for method in (default, *(ADAPTERS if len(asked) >= MIN_QUERIES else ())):
            corpus = plain.under(_fit(method, plain, rest, kept if method in ADAPTERS else None))
            scored |= ndcg_under(
                corpus, sample, held, {(method, one): one.scores for one in fusions}
            )
        for name, values in scored.items():
            found[name].append(values)
    ndcg = {name: np.concatenate(parts) for name, parts in found.items()}
    return ndcg | {DEFAULT: ndcg[default, fusion]}


def _fit(method: Method, plain: Corpus, sample: Queries, judged: Judged | None = None) -> Model:
    training = Training.unpaired(sample.vectors, plain.vectors, same_space=True)
    if judged is not None:  # The passage of a right document that is nearest stands for it.
        x, starts = sample.vectors[judged.queries], plain.starts
        own = (plain.vectors[starts[row] : starts[row + 1]] for row in judged.documents)
        y = np.array([rows[(rows @ query).argmax()] for rows, query in zip(own, x, strict=True)])
        paired = Training.of(x, y, sample.vectors, plain.vectors, same_space=True)
        training = replace(paired, grids=STEPS)
    with warnings.catch_warnings(action="ignore", category=HublessWarning):  # the report says it
        return fit_model(method, training)


def _rank_of_first(ranking: np.ndarray, by: np.ndarray) -> np.ndarray:
    return (by >= by[np.arange(len(by)), ranking.argmax(axis=1), None]).sum(axis=1)
