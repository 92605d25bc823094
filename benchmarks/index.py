"""The index beside plain NumPy and faiss.

python -m benchmarks.index [one] [batch] [changes]
    [approximate[=LABELS]] [quantised[=QUERIES,LABELS]]

Vectors are generated, unless `quantised` is given two files of one space.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import quantiles
from timeit import timeit

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

import hubless
from benchmarks.harness import blas, ratio_quartiles
from benchmarks.search import bare_product
from hubless.arrays import unit_length
from hubless.search.blocks import spans

DIMENSIONS, REFERENCE, K = 384, 1000, 10
TOPICS, SUBTOPICS = 300, 30_000


def sentence_like(count: int, seed: int, is_query: bool = False) -> np.ndarray:
    """Unit vectors with what sentence models show, and what an approximate search depends on.

    They share a mean, fall into topics of unequal size with subtopics, and have variances that fall
    off. Queries lean a way of their own.
    """
    world, rng = np.random.default_rng(0), np.random.default_rng(seed)
    falling = np.arange(12, DIMENSIONS + 12, dtype=np.float32) ** -0.6
    falling /= np.linalg.norm(falling)
    mean, lean, topics, subtopics = (
        world.standard_normal((rows, DIMENSIONS), np.float32) for rows in (1, 1, TOPICS, SUBTOPICS)
    )
    parents = (TOPICS * world.random(SUBTOPICS) ** 2).astype(int)
    centres = 0.35 * mean + 0.25 * is_query * lean + 0.55 * topics[parents] + 0.5 * subtopics
    axes = np.linalg.qr(world.standard_normal((DIMENSIONS, DIMENSIONS)))[0].astype(np.float32)
    vectors = np.empty((count, DIMENSIONS), np.float32)
    for rows in spans(count, 50_000):
        noise = rng.standard_normal(vectors[rows].shape, np.float32)
        own = centres[rng.integers(SUBTOPICS, size=len(noise))]
        vectors[rows] = unit_length((own + 0.6 * noise) * falling @ axes)
    return vectors


def fitted(method: str, sample: np.ndarray, labels: np.ndarray) -> hubless.Matcher:
    matcher = hubless.Matcher(method, reference_size=REFERENCE)
    if method.startswith("identity"):
        return matcher.fit(source_vocabulary=sample, target_vocabulary=labels)
    return matcher.fit(sample, labels[hubless.nearest(sample, labels[:5000], 1)[0][:, 0]])


def recall(found: np.ndarray, best: np.ndarray) -> float:
    return float((found[:, :, None] == best[:, None, :]).sum() / best.size)


def in_turns(queries: np.ndarray, *searches: Callable[[np.ndarray], object]) -> np.ndarray:
    """Seconds a query, for each search and each run of ten queries, asked one at a time."""
    seconds = []
    for run in spans(len(queries), 10):
        for search in searches:
            started = time.perf_counter()
            for query in queries[run]:
                search(query[None])
            seconds.append((time.perf_counter() - started) / 10)
    return np.reshape(seconds, (-1, len(searches))).T


def show(name: str, ours: np.ndarray, peer: np.ndarray) -> None:
    low, median, high = quantiles(ours / peer, method="inclusive")
    times = f"{1e3 * np.median(ours):8.3f} ms against {1e3 * np.median(peer):7.3f}"
    print(f"  {name:44}{times}: {median:.2f}x ({low:.2f} to {high:.2f})", flush=True)


def in_numpy(labels: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.argpartition(labels @ query[0], -K)[-K:]


def one() -> None:
    print("One query, against NumPy's product and argpartition, which correct nothing")
    sample, queries = sentence_like(REFERENCE, 1, True), sentence_like(150, 2, True)
    for count, methods in ((5000, ("identity", "procrustes")), (200_000, ("procrustes",))):
        labels = sentence_like(count, 3)
        for method in methods:
            matcher = fitted(f"{method}+csls", sample, labels)
            index = hubless.Index(matcher, labels)
            alone = np.vstack([index.search(query[None])[0] for query in queries[:20]])
            if not np.array_equal(alone, index.search(queries[:20])[0]):
                raise SystemExit("One query's answers differ from a batch's.")
            for threads in (1, 2):
                with threadpool_limits(threads):
                    times = in_turns(queries, index.search, partial(in_numpy, labels))
                show(f"{count:,} labels, {method}+csls, {threads} thread(s)", *times)
    matcher.top_k(queries[:1], labels)
    times = in_turns(queries[:50], partial(matcher.top_k, labels=labels), partial(in_numpy, labels))
    show("the last through Matcher.top_k", *times)


def batch() -> None:
    print("1,000 queries x 100,000 labels with CSLS, over the time of peers that correct nothing")
    labels, queries = sentence_like(100_000, 3), sentence_like(1000, 2, True)
    index = hubless.Index(
        fitted("identity+csls", sentence_like(REFERENCE, 1, True), labels), labels
    )
    flat = faiss.IndexFlatIP(DIMENSIONS)
    flat.add(labels)
    peers = {
        "the bare float32 product": partial(bare_product, queries, labels),
        "faiss's flat index": partial(flat.search, queries, K),
    }
    for (name, peer), threads in product(peers.items(), (1, 2)):
        with threadpool_limits(threads):
            low, median, high = ratio_quartiles(7, partial(index.search, queries), peer)
        print(f"  {name}, {threads} thread(s): {median:.2f}x ({low:.2f} to {high:.2f})", flush=True)


def changes() -> None:
    """Enough changes that the occasional copy of all rows is in the mean."""
    print("One change at 110,000 labels, over one at 11,000")
    labels, seconds = sentence_like(140_000, 3), {"add": [], "remove": []}
    matcher = fitted("identity+csls", sentence_like(REFERENCE, 1, True), labels)
    keys = [f"key{row}" for row in range(len(labels))]
    for count in (110_000, 11_000):
        index, moved = hubless.Index(matcher, labels[:count], keys[:count]), range(count // 7)
        for name, calls in (
            ("add", [partial(index.add, labels[count + n, None], keys[count + n]) for n in moved]),
            ("remove", [partial(index.remove, keys[7 * n]) for n in moved]),
        ):
            seconds[name].append([timeit(call, number=1) for call in calls])
    for (name, times), average in product(seconds.items(), (np.median, np.mean)):
        large, small = (1e3 * average(one) for one in times)
        print(f"  {name}, {average.__name__}: {large:.3f} ms to {small:.3f}: {large / small:.2f}x")


def approximate(count: str = "1000000") -> None:
    labels, queries = sentence_like(int(count), 3), sentence_like(300, 2, True)
    matcher = fitted("identity+csls", sentence_like(REFERENCE, 1, True), labels)
    indexes = []
    for backend in ("faiss", "exact"):
        started = time.perf_counter()
        indexes.append(hubless.Index(matcher, labels, backend=backend))
        print(f"{indexes[-1].description}: built in {time.perf_counter() - started:.0f} s")
    fast, exact = indexes
    share = recall(fast.search(queries)[0], exact.search(queries)[0])
    print(f"  recall@10 on new queries: {share:.3f}")
    with threadpool_limits(1):
        show("one query, exact against faiss", *in_turns(queries[:150], exact.search, fast.search))


def quantised(files: str = "") -> None:
    """Half of the queries are the reference set, and the others are asked."""
    if files:
        queries, labels = (hubless.read_vectors(path).matrix for path in files.split(","))
    else:
        queries, labels = sentence_like(1000, 1, True), sentence_like(8000, 3)
    asked, width = np.ascontiguousarray(queries[::2]), labels.shape[1] + 16

    def found(vectors: np.ndarray, searched: np.ndarray) -> np.ndarray:
        index = faiss.IndexPQ(
            vectors.shape[1], vectors.shape[1] // 4, 8, faiss.METRIC_INNER_PRODUCT
        )
        index.pq.cp.niter, index.pq.cp.min_points_per_centroid = 5, 1
        index.train(vectors)
        index.add(vectors)
        return index.search(searched, K)[1]

    print("recall@10 of product quantisation by inner product, at a byte for four dimensions")
    plain = recall(found(labels, asked), np.argsort(-asked @ labels.T)[:, :K])
    print(f"  the vectors themselves, uncorrected: {plain:.3f}")
    for method in ("identity+csls", "identity+nicdm"):
        matcher = fitted(method, queries[1::2], labels)
        vectors, embed_queries = matcher.embed(labels, width)
        share = recall(found(vectors, embed_queries(asked)), matcher.top_k(asked, labels)[0])
        print(f"  {method}, embedded at a width of {width}: {share:.3f}", flush=True)


if __name__ == "__main__":
    print(blas())
    parts = {part.__name__: part for part in (one, batch, changes, approximate, quantised)}
    for name, *given in (argument.split("=") for argument in sys.argv[1:] or parts):
        parts[name](*given)
