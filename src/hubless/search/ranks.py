"""The right answers of a search, and its accuracy from their ranks."""

from typing import NamedTuple

import numpy as np


class Answers(NamedTuple):
    """Right answers, as positions among the queries and the labels, sorted by query."""

    queries: np.ndarray
    labels: np.ndarray


NO_ANSWERS = Answers(np.empty(0, np.int64), np.empty(0, np.int64))


class RankingTask(NamedTuple):
    """Which rows are asked, which are candidates, and the right answers as positions in those."""

    queries: np.ndarray
    candidates: np.ndarray
    answers: Answers

    @classmethod
    def of(
        cls, sources: np.ndarray, targets: np.ndarray, candidates: np.ndarray | None = None
    ) -> "RankingTask":
        """From test pairs. The sorted `candidates` default to the pairs' own targets."""
        sources, targets = np.unique(np.stack([sources, targets]), axis=1)
        queries, asked = np.unique(sources, return_inverse=True)
        candidates = np.unique(targets) if candidates is None else candidates
        right = np.asarray(np.searchsorted(candidates, targets))
        return cls(queries, candidates, Answers(asked, right))


def ranks_with_ties_broken(queries: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's ranks in rising order, and each one's place among them, from 1.

    A tie counts against a right answer, but right answers that tie with one another take turns.
    """
    ranks = ranks[np.lexsort((ranks, queries))]
    position = np.arange(len(ranks))
    step = queries * (ranks.max(initial=0) + 1) + ranks
    later_ties = np.searchsorted(step, step, side="right") - 1 - position
    return ranks - later_ties, position - np.searchsorted(queries, queries) + 1


def average_precisions(queries: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each query, the mean over its right answers of the precision at that answer."""
    ranks, places = ranks_with_ties_broken(queries, ranks)
    return np.bincount(queries, places / np.maximum(ranks, places)) / np.bincount(queries)


def macro_accuracy(right: np.ndarray, is_hit: np.ndarray) -> float | None:
    """The mean accuracy of the classes, in percent (Xian et al.). None with no examples."""
    if not len(right):
        return None
    classes = np.unique(right, return_inverse=True)[1]
    return float(100 * (np.bincount(classes, is_hit) / np.bincount(classes)).mean())


def accuracy(answers: Answers, ranks: np.ndarray) -> dict[str, float]:
    """MAP, Acc_1, Acc_10 and per-class Acc_1, in percent."""
    untied, places = ranks_with_ties_broken(answers.queries, ranks)
    first = untied[places == 1]
    return {
        "map": 100 * float(average_precisions(answers.queries, ranks).mean()),
        "acc1": 100 * float((first <= 1).mean()),
        "acc10": 100 * float((first <= 10).mean()),
        "macro_acc1": macro_accuracy(answers.labels, first[answers.queries] == 1) or 0.0,
    }


def search_accuracy(answers: Answers, ranks: np.ndarray, k: int = 10) -> dict[str, float]:
    """MRR, nDCG and recall within the top k, in percent. Every right answer has a gain of 1."""
    by_query = search_accuracies(answers.queries, ranks, np.ones(len(ranks)), k)
    return {name: float(values.mean()) for name, values in by_query.items()}


def search_accuracies(
    queries: np.ndarray, ranks: np.ndarray, gains: np.ndarray, k: int
) -> dict[str, np.ndarray]:
    """The same for each query, with a gain for each right answer, as trec_eval computes them."""
    ranked, ideal = (gains[np.lexsort((*keys, queries))] for keys in ((gains, ranks), (-gains,)))
    ranks, places = ranks_with_ties_broken(queries, ranks)
    found = ranks <= k
    best = np.bincount(queries, (places <= k) * ideal / np.log2(1 + places))
    return {
        f"mrr{k}": 100 * (found / ranks)[places == 1],
        f"ndcg{k}": 100 * np.bincount(queries, found * ranked / np.log2(1 + ranks)) / best,
        f"recall{k}": 100 * np.bincount(queries, found) / np.bincount(queries),
    }
