"""Accuracy in one space: neighbours, and `auto` on pairs that are too easy."""

import warnings

import numpy as np
from scipy.stats import skew
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer

from benchmarks.sentence_vectors import SentenceVectors
from hubless import HublessWarning, Matcher
from hubless.neighbors import NeighborsTransformer


def mrr10(matcher: Matcher, queries: np.ndarray, labels: np.ndarray, right: np.ndarray) -> str:
    hits = matcher.top_k(queries, labels, 10)[0] == right[:, None]
    return f"{100 * (hits / np.arange(1, 11)).sum(axis=1).mean():.1f}"


def neighbours(vectors: SentenceVectors) -> None:
    (intents, train), (right, test) = (
        vectors.load("banking77", part, "minilm") for part in ("train", "test")
    )
    print("banking77 | accuracy at k = 1, 10, 30 | skewness of N10 | share in no row's top 10")
    for kind in (KNeighborsTransformer, NeighborsTransformer):
        transformer = kind(n_neighbors=30)
        within, asked = transformer.fit_transform(train), transformer.transform(test)
        voters = (KNeighborsClassifier(k, metric="precomputed") for k in (1, 10, 30))
        scores = [f"{100 * v.fit(within, intents).score(asked, right):.1f}" for v in voters]
        counts = np.bincount(within.indices.reshape(-1, 31)[:, 1:11].ravel(), minlength=len(train))
        hubness = f"{skew(counts):.2f}", f"{100 * (counts == 0).mean():.1f}"
        print(kind.__name__, ", ".join(scores), *hubness, sep=" | ", flush=True)


def saturation(vectors: SentenceVectors) -> None:
    print("MRR@10 of one model's test questions on the other's passages | ridge-yx | auto")
    for asking, stored, pairs in (("e5", "minilm", 500), ("e5", "minilm", 2000)):
        x, y = (vectors.load("medquad", "corpus", model)[1] for model in (asking, stored))
        queries, right = vectors.questions("medquad", "test", asking)
        rows = np.random.default_rng(0).permutation(len(x))[:pairs]
        matchers = [Matcher(method).fit(x[rows], y[rows]) for method in ("ridge-yx", "auto")]
        figures = [mrr10(matcher, queries, y, right) for matcher in matchers]
        print(f"{asking} on {stored}, {pairs} pairs", *figures, matchers[1].method_, sep=" | ")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (neighbours, saturation)}
    parser = SentenceVectors.parser(__doc__)
    parser.add_argument("table", choices=tables)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", HublessWarning)
    tables[arguments.table](SentenceVectors(arguments.data, arguments.vectors))
