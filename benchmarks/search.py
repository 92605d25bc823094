"""Exact search beside the bare matrix product, faiss, scikit-learn and plain NumPy.

python -m benchmarks.search [overhead] [nearest] [shapes] [corrections]

All vectors are generated. kiez needs NumPy 1, so the corrections' peer is plain NumPy.
"""

import sys
from collections.abc import Callable
from functools import partial

import faiss
import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

import hubless
from benchmarks.harness import Measured, best_of, blas, ratio_quartiles
from hubless.arrays import unit_length
from hubless.search.blocks import spans
from hubless.search.corrections.registry import make_correction
from hubless.search.ranks import NO_ANSWERS

QUERIES, LABELS, DIMENSIONS, K = 2000, 200_000, 300, 10


def vectors(count: int, dimensions: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((count, dimensions), np.float32)


def bare_product(queries: np.ndarray, labels: np.ndarray) -> None:
    """Every product, into a reused buffer: faster than one call, which must fault in its pages."""
    width = max(4000, 2**20 // len(queries))
    out = np.empty((len(queries), width), np.float32)
    for block in spans(len(labels), width):
        np.matmul(queries, labels[block].T, out=out[:, : block.stop - block.start])


def agreement(ours: np.ndarray, theirs: np.ndarray) -> str:
    share = (np.sort(ours) == np.sort(theirs)).all(axis=1).mean()
    if share < 0.9:  # the peers' float32 distances reorder only near ties
        raise SystemExit(f"Only {share:.1%} of the queries get the peer's labels.")
    return f"{share:.1%} agree"


def line(name: str, run: Measured, ours: Measured, note: str = "") -> None:
    ratio = f"hubless takes {ours.seconds / run.seconds:.2f}x" if run is not ours else ""
    memory = f"+{run.added_bytes / 1e6:,.0f} MB"
    print(f"  {name:14}{run.seconds:8.3f} s {memory:>10}  {ratio:22}{note}", flush=True)


def compare(queries: np.ndarray, labels: np.ndarray, k: int, threads: int, repeats: int) -> None:
    print(f"{len(queries):,} x {len(labels):,} x {labels.shape[1]}, k = {k}, {threads} thread(s)")
    index = faiss.IndexFlatL2(labels.shape[1])
    index.add(labels)
    brute = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(labels)
    with threadpool_limits(threads):
        ours, bare, flat = best_of(
            repeats,
            lambda: hubless.nearest(queries, labels, k)[0],
            lambda: bare_product(queries, labels),
            lambda: index.search(queries, k)[1],
        )
        [scikit] = best_of(1, lambda: brute.kneighbors(queries)[1])
    line("hubless", ours, ours)
    line("bare product", bare, ours)
    line("faiss", flat, ours, agreement(ours.result, flat.result))
    line("scikit-learn", scikit, ours, agreement(ours.result, scikit.result))


def nearest() -> None:
    for threads in (1, 2):
        compare(vectors(QUERIES, DIMENSIONS, 0), vectors(LABELS, DIMENSIONS, 1), K, threads, 5)


def shapes() -> None:
    for count, width, k in ((1, 300, K), (QUERIES, 300, 1), (QUERIES, 300, 1000)):
        compare(vectors(count, width, 0), vectors(LABELS, width, 1), k, 2, 2 if count > 1 else 9)
    for width in (50, 1000):
        compare(vectors(QUERIES, width, 0), vectors(LABELS, width, 1), K, 2, 2)


def corrected(name: str, queries: np.ndarray, labels: np.ndarray) -> np.ndarray:
    correction = make_correction(name, {})
    terms = correction.label_terms(queries, labels)
    return correction.rank(queries, labels, terms, K, NO_ANSWERS).labels


def corrected_in_numpy(name: str, queries: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """On unit vectors, with the same two products. It leaves out the query's own term."""
    terms = np.empty(len(labels), np.float32)
    for block in spans(len(labels), 10_000):
        nearest = np.partition(labels[block] @ queries.T, -K, axis=1)[:, -K:]
        terms[block] = (nearest if name == "csls" else np.sqrt(2 - 2 * nearest)).mean(axis=1)
    best = []
    for block in spans(len(queries), 250):
        cosines = queries[block] @ labels.T
        costs = terms - 2 * cosines if name == "csls" else (2 - 2 * cosines) / terms
        best.append(np.argpartition(costs, K, axis=1)[:, :K].copy())
    return np.vstack(best)


def corrections() -> None:
    queries = unit_length(vectors(QUERIES, DIMENSIONS, 0))
    labels = unit_length(vectors(LABELS, DIMENSIONS, 1))
    for name in ("nicdm", "csls"):
        print(f"{name}, with the queries as the reference set, 2 threads")
        with threadpool_limits(2):
            ours, bare = best_of(
                5,
                partial(corrected, name, queries, labels),
                lambda: [bare_product(queries, labels) for _ in range(2)],
            )
            [plain] = best_of(1, partial(corrected_in_numpy, name, queries, labels))
        line("hubless", ours, ours)
        line("two products", bare, ours)
        line("NumPy", plain, ours, agreement(ours.result, plain.result))


def overhead() -> None:
    queries = unit_length(vectors(QUERIES, DIMENSIONS, 0))
    labels = unit_length(vectors(LABELS, DIMENSIONS, 1))

    def show(name: str, threads: int, work: Callable[[], object], products: int) -> None:
        with threadpool_limits(threads):
            low, median, high = ratio_quartiles(
                11, work, lambda: [bare_product(queries, labels) for _ in range(products)]
            )
        print(f"  {name}, {threads} thread(s): {median:.2f}x ({low:.2f} to {high:.2f})", flush=True)

    print("Times the bare products: the median of 11 pairs of runs, and the quartiles")
    for threads in (1, 2):
        show("nearest", threads, partial(hubless.nearest, queries, labels, K), 1)
    for name in ("nicdm", "csls"):
        show(name, 2, partial(corrected, name, queries, labels), 2)


if __name__ == "__main__":
    print(blas())
    hubless.nearest(vectors(2, 2, 0), vectors(2, 2, 0))  # load the kernels
    parts = {part.__name__: part for part in (overhead, nearest, shapes, corrections)}
    for name in sys.argv[1:] or parts:
        parts[name]()
