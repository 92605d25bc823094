"""A move to another embedding model: accuracy on the way, the order, time, and memory."""

import argparse
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import cpu, in_fresh_process, over_peer
from benchmarks.sentence_vectors import SentenceVectors
from hubless import HublessWarning, Migration
from hubless.arrays import unit_length
from hubless.formats.pairs import pair_rows
from hubless.migration.ordering import distance_to_pairs, how_often_found
from hubless.migration.routes import HALF_WAY
from hubless.migration.searcher import Reembedded, by_cosine
from hubless.migration.simulation import JudgedQueries, accuracy_of, found_by, overlaps, simulate

MOVES = (
    *("medquad,minilm,e5,500", "medquad,minilm,e5,2000", "medquad,e5,minilm,2000"),
    *("xquad,minilm,e5,300", "xquad,minilm,mpnet,300"),
)
TIMED = """
import sys, time, warnings, numpy as np, hubless
warnings.simplefilter("ignore")
x, y, old, *queries = (np.load(f"{sys.argv[1]}/{number}.npy") for number in range(5))
hubless.Migration().fit(x[:999], y[:999], queries=queries[0])  # compiles
started = time.process_time()
hubless.Migration().fit(x, y, old, *queries)
print(time.process_time() - started)
"""


class Move(NamedTuple):
    """The first `pairs` documents of `order` are those of the fit."""

    old: np.ndarray
    new: np.ndarray
    sample: JudgedQueries
    test: JudgedQueries
    order: np.ndarray
    pairs: int

    @classmethod
    def of(cls, vectors: SentenceVectors, spec: str, seed: int) -> "Move":
        name, *models, pairs = spec.split(",")
        old, new = (vectors.load(name, "corpus", model)[1] for model in models)
        parts = []
        for split in ("train", "test"):
            (before, right), (after, _) = (vectors.questions(name, split, m) for m in models)
            parts.append(
                JudgedQueries.of(after, before, np.column_stack([np.arange(len(right)), right]))
            )
        return cls(old, new, *parts, np.random.default_rng(seed).permutation(len(old)), int(pairs))

    @property
    def first(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.order[: self.pairs]
        return self.new[rows], self.old[rows]

    def fitted(self) -> Migration:
        return Migration().fit(*self.first, self.old, self.sample.new, self.sample.old)


def usual_adapter(move: Move) -> float:
    """The MRR@10 of centred Procrustes."""
    x, y = map(unit_length, move.first)
    left, _, right = np.linalg.svd((x - x.mean(0)).T @ (y - y.mean(0)), full_matrices=False)
    adapted = (unit_length(move.test.new) - x.mean(0)) @ left @ right
    found = by_cosine(adapted, unit_length(move.old) - y.mean(0), 10)
    return accuracy_of(found, move.test.answers)["mrr10"]


def accuracy(move: Move) -> None:
    migration = move.fitted()
    expected = {(row["route"], row["share"]): row for row in migration.report_["routes"]}
    print(f"{migration.method_}; centred Procrustes has an MRR@10 of {usual_adapter(move):.1f}")
    print("route | done | MRR@10 | overlap | expected | interval | switch")
    shares = (0.1, 0.25, 0.5, 0.75, 0.9, 1.0)
    for row in simulate(migration.searcher_, move.test, move.old, move.new, move.order, shares):
        print(
            "{route} | {share:.0%} | {mrr10:.1f} | {overlap10:.1f}".format(**row),
            "{overlap10:.1f} | {low:.0f} to {high:.0f} | {switch}".format(
                **expected[row["route"], row["share"]]
            ),
            sep=" | ",
            flush=True,
        )


def first_day(vectors: SentenceVectors, spec: str, seed: int) -> None:
    """nDCG@10 on the test questions, which may have several answers each."""
    name, *models, pairs = spec.split(",")
    (keys, old), (_, new) = (vectors.load(name, "corpus", model) for model in models)
    (questions, before), (_, after) = (vectors.load(name, "queries", model) for model in models)
    train, test = (
        np.column_stack(pair_rows(path, questions.tolist(), keys.tolist())[:2])
        for path in (vectors.data / f"retrieval/{name}/qrels/{s}.tsv" for s in ("train", "test"))
    )
    sample, judged = np.unique(train[:, 0]), JudgedQueries.of(after, before, test)
    order = np.random.default_rng(seed).permutation(len(old))
    first = order[: int(pairs)]
    migration = Migration().fit(new[first], old[first], old, after[sample], before[sample])
    print("route | done | nDCG@10")
    for row in simulate(migration.searcher_, judged, old, new, order, [len(first) / len(old)]):
        print("{route} | {share:.0%} | {ndcg10:.1f}".format(**row))


def order(move: Move) -> None:
    migration, first = move.fitted(), move.order[: move.pairs]
    searcher, truth = migration.searcher_, by_cosine(move.test.new, move.new, 10)
    orders = {
        "random": move.order,
        "most often found": np.argsort(-how_often_found(searcher, move.old, move.sample.new)),
        "mapped worst": np.argsort(-distance_to_pairs(searcher, move.old)),
        "suggested": migration.order(move.old, move.sample.new),
    }
    print("order | overlap and MRR@10 with 25% more done | 50% more")
    for name, rows in orders.items():
        rows, figures = np.concatenate([first, rows[~np.isin(rows, first)]]), []
        for share in (0.25, 0.5):
            done = rows[: move.pairs + round(share * len(rows))]
            found = found_by(
                HALF_WAY, searcher, move.test, move.old, Reembedded(done, move.new[done])
            )
            mrr = accuracy_of(found, move.test.answers)["mrr10"]
            figures.append(f"{overlaps(found, truth).mean():.1f}, {mrr:.1f}")
        print(name, *figures, sep=" | ", flush=True)


def fitting(move: Move, peer: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number, array in enumerate((*move.first, move.old, move.sample.new, move.sample.old)):
            np.save(Path(folder, f"{number}.npy"), array)
        print(f"CPU time of Migration.fit on {cpu()}: {over_peer(peer, TIMED, folder)}")


def _move_over(path: Path) -> None:
    old, rng = np.load(path, mmap_mode="r"), np.random.default_rng(1)
    rows = np.sort(rng.choice(len(old), 2000, replace=False))
    rotation = np.linalg.qr(rng.normal(size=(old.shape[1],) * 2))[0].astype(np.float32)
    new, queries = (
        old[rows] @ rotation + noise * rng.standard_normal((2000, old.shape[1]), np.float32)
        for noise in (0.3, 1.0)
    )
    migration = Migration().fit(new, old[rows], old, queries[:1000])
    found = migration.search(queries[-50:], old, done=(rows[:1000], new[:1000]))[0]
    assert (found[:, 0] == rows[-50:]).mean() > 0.9


def memory(count: int, width: int) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "old.npy")
        old = np.lib.format.open_memmap(path, "w+", np.float32, (count, width))
        for start in range(0, count, 10_000):
            rng.standard_normal(dtype=np.float32, out=old[start : start + 10_000])
        del old
        run, size = in_fresh_process(_move_over, path), path.stat().st_size
    print(
        f"{count:,} generated vectors, {size / 1e9:.2f} GB: a fit and a search peak at "
        f"{run.peak_bytes / size:.2f} times that, mapped pages included"
    )


def main(arguments: argparse.Namespace) -> None:
    if arguments.table == "memory":
        memory(arguments.count, arguments.width)
        return
    vectors = SentenceVectors(arguments.data, arguments.vectors)
    for spec in arguments.moves or (MOVES if arguments.table == "accuracy" else MOVES[1:2]):
        print(f"\n{spec}")
        if arguments.table == "first-day":
            first_day(vectors, spec, arguments.seed)
            continue
        move = Move.of(vectors, spec, arguments.seed)
        if arguments.table == "fitting":
            fitting(move, arguments.peer)
        else:
            {"accuracy": accuracy, "order": order}[arguments.table](move)


if __name__ == "__main__":
    parser = SentenceVectors.parser(__doc__)
    parser.add_argument("table", choices=("accuracy", "first-day", "order", "fitting", "memory"))
    parser.add_argument("moves", nargs="*", help="each CORPUS,OLD,NEW,PAIRS")
    parser.add_argument("--seed", type=int, default=0, help="draws the order of the documents")
    parser.add_argument("--peer", type=Path, default="src", help="the src/ of a version to time")
    parser.add_argument("--count", type=int, default=2_000_000)
    parser.add_argument("--width", type=int, default=384)
    warnings.simplefilter("ignore", HublessWarning)
    main(parser.parse_args())
