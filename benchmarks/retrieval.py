"""`Retriever` on five corpora: its accuracy, its constants, and the cost of a build.

python -m benchmarks.retrieval accuracy     nDCG@10 on the test questions
python -m benchmarks.retrieval constants    the same, with constants chosen on the other corpora
python -m benchmarks.retrieval building     the time beyond encoding, on generated documents
"""

import time
import warnings
from itertools import product
from typing import NamedTuple

import numpy as np

import hubless
from benchmarks.sentence_vectors import MODELS, SentenceVectors
from hubless.formats.pairs import pair_rows
from hubless.retrieval import encoding
from hubless.retrieval.choosing import Agreement, choose, ndcg_under
from hubless.retrieval.corpus import Corpus, Queries
from hubless.retrieval.fusion import Fusion, Views
from hubless.retrieval.tables import Judged, read_texts_of

CORPORA = ("cranfield", "cosqa", "obliqa", "xquad", "medquad")
PRIORS = [Fusion(sharing=t, even_length=n) for t, n in product((0, 0.5, 1), (10, 15, 22, 33, 50))]
LINES = list(product((-0.8, -0.35, 0.1), (2.5, 4.6, 7)))


class Split(NamedTuple):
    queries: Queries
    judged: Judged


class Task(NamedTuple):
    plain: Corpus
    train: Split
    test: Split

    @classmethod
    def of(cls, vectors: SentenceVectors, name: str, model: str) -> "Task":
        data, folder = vectors.data / "retrieval" / name, vectors.folder / f"{name}-{model}"
        if not folder.exists():
            hubless.Retriever(MODELS[model]).fit(data / "corpus.jsonl", output=folder)
        plain = hubless.Retriever.load(folder)._fitted.corpus
        items = read_texts_of(data / "queries.jsonl", "queries")
        asked = Queries([item.content for item in items], vectors.load(name, "queries", model)[1])
        splits = []
        for split in ("train", "test"):
            keys = [item.key for item in items], plain.documents["key"].to_list()
            pairs = pair_rows(data / "qrels" / f"{split}.tsv", *keys)
            rows, places = np.unique(pairs.source, return_inverse=True)
            splits.append(Split(asked.only(rows), Judged.of(places, pairs.target, pairs.gains)))
        return cls(plain, *splits)


def ndcg(corpus: Corpus, split: Split, scorers: dict) -> dict:
    return {name: one.mean() for name, one in ndcg_under(corpus, *split, scorers).items()}


def show(rows: dict[str, dict[str, float]]) -> None:
    print("nDCG@10", *rows, "mean", sep=" | ")
    for column in next(iter(rows.values())):
        figures = [row[column] for row in rows.values()]
        print(column, *(f"{one:.1f}" for one in [*figures, np.mean(figures)]), sep=" | ")


def accuracy(task: Task) -> dict[str, float]:
    plain, train, test = task
    dense = {"cosine, by passages": lambda views: views.dense}
    baselines = {"BM25": lambda views: views.words, "rank fusion": Views.fused_by_rank}
    row = ndcg(plain, test, dense | baselines | {"documents alone": Fusion().scores})
    sampled, answered = choose(plain, train.queries, None), choose(plain, *train)
    row |= ndcg(sampled.corpus, test, {"a sample": sampled.fusion.scores})
    row |= ndcg(answered.corpus, test, {"its answers too": answered.fusion.scores})
    print(sampled.corpus.model.method, sampled[1:3], answered.chosen, flush=True)
    return row


def vectors_alone(vectors: SentenceVectors, task: Task, name: str, model: str) -> dict[str, float]:
    """With one vector for each document, as `encode` gives."""
    queries, labels = (vectors.load(name, part, model) for part in ("queries", "corpus"))
    matcher = hubless.fit(task.train.queries.vectors, labels, same_space=True)
    figures = hubless.evaluate(
        matcher, queries, labels, vectors.data / f"retrieval/{name}/qrels/test.tsv"
    )
    return {"cosine": figures["cosine"]["ndcg10"], "vectors alone, a sample": figures["ndcg10"]}


def constants(tasks: dict[str, Task]) -> dict[str, dict[str, float]]:
    """Each corpus is scored on its test questions, by what suits the others' training questions."""
    alone, sampled = {}, {}
    for name, (plain, train, test) in tasks.items():
        agreement, corpus = (
            Agreement.of(plain, train.queries),
            choose(plain, train.queries, None)[0],
        )
        fusions = {
            (prior, line): agreement.fusion(*line)._replace(sharing=prior[2], even_length=prior[3])
            for prior, line in product(PRIORS, LINES)
        }
        priors = {prior: prior.scores for prior in PRIORS}
        scorers = {key: fusion.scores for key, fusion in fusions.items()}
        alone[name] = ndcg(plain, train, priors), ndcg(plain, test, priors)
        sampled[name] = ndcg(plain, train, scorers), ndcg(corpus, test, scorers)
    rows = {}
    for name in (*tasks, None):
        others = [other for other in tasks if other != name]
        prior = max(PRIORS, key=lambda one: sum(alone[other][0][one] for other in others))
        line = max(LINES, key=lambda one: sum(sampled[other][0][prior, one] for other in others))
        print(f"without {name}:", prior[2:], line)
        if name:
            rows[name] = {"alone": alone[name][1][prior], "a sample": sampled[name][1][prior, line]}
    return rows


def building(vectors: SentenceVectors, counts: list[int]) -> None:
    """Documents are MedQuAD's with their words shuffled. 500 are encoded, to time that."""
    rng, data = np.random.default_rng(0), vectors.data / "retrieval" / "medquad"
    texts = [item.content for item in read_texts_of(data / "corpus.jsonl", "corpus")]
    asked = [item.content for item in read_texts_of(data / "queries.jsonl", "queries")[:1500]]
    known = {part: vectors.load("medquad", part, "minilm")[1] for part in ("corpus", "queries")}
    encoder = encoding.Encoders(MODELS["minilm"])
    encoder.queries(texts[:10])
    started = time.process_time()
    encoder.queries(texts[:500])
    each = (time.process_time() - started) / 500

    def looked_up(name: str, texts: list[str], _: object) -> np.ndarray:
        rows = known["queries" if name == "queries" else "corpus"]
        return rows[np.arange(len(texts)) % len(rows)] + 0.01 * rng.normal(
            size=(len(texts), 384)
        ).astype("f4")

    encoding._encode = looked_up
    for count in counts:
        documents = [
            " ".join(rng.permutation(texts[row % len(texts)].split())) for row in range(count)
        ]
        started = time.process_time()
        hubless.Retriever().fit(documents, asked, output=vectors.folder / f"built-{count}")
        rest = time.process_time() - started
        print(f"{count:,} documents: {rest:.1f} CPU s, {rest / each / count:.2f} of encoding's")


if __name__ == "__main__":
    parser = SentenceVectors.parser(__doc__)
    parser.add_argument("table", choices=("accuracy", "constants", "building"))
    parser.add_argument("--model", choices=MODELS, default="minilm")
    parser.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000])
    asked = parser.parse_args()
    warnings.simplefilter("ignore", hubless.HublessWarning)
    found = SentenceVectors(asked.data, asked.vectors)
    if asked.table == "building":
        building(found, asked.counts)
    else:
        tasks = {name: Task.of(found, name, asked.model) for name in CORPORA}
        if asked.table == "constants":
            show(constants(tasks))
        else:
            show(
                {n: vectors_alone(found, t, n, asked.model) | accuracy(t) for n, t in tasks.items()}
            )
