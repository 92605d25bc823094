"""The cannot-link solver against libsvm, and how clustering scales. All records are generated.

python -m benchmarks.cannot_link [solver] [sparse] [scaling]
"""

import sys

import numpy as np
import polars as pl
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_limits

from benchmarks.harness import Measured, in_fresh_process, measure
from hubless.datasets.authors import generate_records
from hubless.names.collection import Collection
from hubless.names.metric import CannotLinkMetric
from hubless.names.protocol import cluster_records
from hubless.names.registry import DEFAULT_METHOD


def libsvm_distances(gram: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The hard margin as a one-class SVM on the pairs, whose kernel is ⟨δ, δ′⟩²."""
    i, j = np.nonzero(np.triu(groups[:, None] != groups))
    along = gram[i] - gram[j]
    kernel = (along[:, i] - along[:, j]) ** 2
    # With ν = 1 / m the multipliers sum to 1, so their upper bound of 1 never binds.
    svm = OneClassSVM(kernel="precomputed", nu=1 / len(i), tol=1e-3).fit(kernel)
    alpha = svm.dual_coef_[0] / svm.offset_[0]
    return pdist(along[svm.support_].T * np.sqrt(alpha))


def solver() -> None:
    for names, records in ((4, 40), (8, 100)):
        fields = generate_records(0, names, records)
        words, groups = Collection(fields).words, fields["name"].to_numpy()
        CannotLinkMetric().fit(words[:20], groups[:20])  # compile
        metric, ours, *_ = measure(CannotLinkMetric(np.inf).fit, words, groups)
        pairs = names * (names - 1) // 2 * records**2
        print(
            f"{pairs:,} pairs: {ours:.3f} s, {len(metric.pairs_):,} with α > 0, "
            f"duality gap {metric.duality_gap_:.1e}"
        )
        if pairs < 20_000:  # libsvm's kernel matrix takes 8 bytes for each pair of pairs
            gram = (words @ words.T).toarray()
            theirs, peer, *_ = measure(libsvm_distances, gram, groups)
            error = np.abs(pdist(metric.transform(words)) / theirs - 1).max()
            print(f"  libsvm: {peer:.2f} s ({peer / ours:.0f}x); distances within {error:.2%}")


def sparse_rows() -> None:
    """Rows of 20 words among 20,000, which overlap little."""
    first = None
    for rows in (100, 1000, 3000):  # the first compiles
        rng = np.random.default_rng(0)
        X = sparse.random_array((rows, 20_000), density=0.001, format="csr", rng=rng)
        seconds = measure(CannotLinkMetric().fit, X, rng.integers(8, size=rows)).cpu_seconds
        if rows > 100:
            first = first or seconds
            print(f"{rows:,} rows: {seconds:.1f} CPU s, {seconds / first:.1f}x", flush=True)


def cluster_alone(fields: pl.DataFrame, method: str) -> Measured:
    with threadpool_limits(1):
        cluster_records(generate_records(0, 2, 20), method)  # compile
        return measure(cluster_records, fields, method)._replace(result=None)


def scaling() -> None:
    large, tiny = generate_records(0, 50, 2000, 100), generate_records(0, 25_000, 4, 2)
    quarter = large.filter(pl.col("name").rank("dense") <= 12)
    for fields, methods in (
        (quarter, (DEFAULT_METHOD, "learned")),
        (large, (DEFAULT_METHOD, "learned")),
        (tiny, (DEFAULT_METHOD,)),
    ):
        for method in methods:
            run = in_fresh_process(cluster_alone, fields, method).result
            size = f"{fields.height:,} records in {fields['name'].n_unique():,} names"
            print(
                f"{size}, {method}: {run.seconds:.0f} s, {run.peak_bytes / 1e9:.2f} GB", flush=True
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("solver", "sparse", "scaling"):
        with threadpool_limits(1):
            {"solver": solver, "sparse": sparse_rows, "scaling": scaling}[part]()
