"""CSLS over 2.5 million x 300 generated labels, from a memory-mapped .npy and from Parquet.

python -m benchmarks.millions [LABELS]

The reference set is 2,000 source vectors. It needs about 6 GB of scratch space.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hubless
from benchmarks.harness import in_fresh_process
from hubless.formats.spaces import Space, write_space
from hubless.search.blocks import spans

DIMENSIONS, REFERENCE, QUERIES, CHECKED, K = 300, 2000, 200, 5, 10


def generate(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    labels = np.lib.format.open_memmap(folder / "labels.npy", "w+", np.float32, (count, DIMENSIONS))
    for rows in spans(count, 100_000):
        labels[rows] = rng.standard_normal(labels[rows].shape, np.float32)
    write_space(folder / "labels.parquet", Space([str(row) for row in range(count)], labels))
    sources = labels[:5200] + 2 * rng.standard_normal((5200, DIMENSIONS), np.float32)
    matcher = hubless.Matcher("ridge-yx+csls", reference_size=REFERENCE)
    matcher.fit(sources[QUERIES:], labels[QUERIES:5200]).save(folder / "model.parquet")
    np.save(folder / "queries.npy", sources[:QUERIES])


def match(folder: Path, name: str) -> tuple[np.ndarray, list[float]]:
    matcher, queries = (
        hubless.Matcher.load(folder / "model.parquet"),
        np.load(folder / "queries.npy"),
    )
    _, labels = hubless.read_vectors(folder / name)
    times = []
    for _ in range(2):
        started = time.perf_counter()
        indices, _ = matcher.top_k(queries, labels, K)
        times.append(time.perf_counter() - started)
    return indices, times


def match_plainly(folder: Path) -> np.ndarray:
    """CSLS for a few of the queries, by its formula and a full sort."""
    matcher = hubless.Matcher.load(folder / "model.parquet")
    labels = np.load(folder / "labels.npy", mmap_mode="r")
    queries = matcher.transform(np.load(folder / "queries.npy")[:CHECKED]).astype(float)
    reference = matcher.transform(matcher.model_.reference)
    scores = np.empty((CHECKED, len(labels)))
    for rows in spans(len(labels), 20_000):
        mapped = matcher.transform_labels(labels[rows])
        terms = np.partition(mapped @ reference.T, -K, axis=1)[:, -K:].mean(axis=1, dtype=float)
        scores[:, rows] = 2 * queries @ mapped.T - terms
    return np.argsort(-scores, axis=1)[:, :K]


def main(count: int = 2_500_000) -> None:
    size = 4 * count * DIMENSIONS
    print(f"{count:,} x {DIMENSIONS} labels ({size / 1e9:.1f} GB), {QUERIES} queries")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        in_fresh_process(generate, folder, count)
        expected = in_fresh_process(match_plainly, folder).result
        for name in ("labels.npy", "labels.parquet"):
            run = in_fresh_process(match, folder, name)
            indices, (first, second) = run.result
            if not np.array_equal(indices[:CHECKED], expected):
                raise SystemExit(f"{name}: the answers differ from plain NumPy's.")
            print(
                f"  {name:15} first call {first:.1f} s, second {second:.1f} s, peak "
                f"{run.peak_bytes / size:.2f}x the vectors; {CHECKED} queries checked, all equal"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
