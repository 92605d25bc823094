"""The ridge grid with its validation, beside scikit-learn's `Ridge` and `RidgeCV`.

python -m benchmarks.ridge_grid

Both get the same generated float32 pairs, folds and penalties. The loop ranks by counting, not by
sorting, so that it is as fast as a careful user would make it. With few pairs, `RidgeCV`
validates by squared error in closed form, which is less work than ranking in folds.
"""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics.pairwise import euclidean_distances

from benchmarks.harness import best_of, blas, in_fresh_process
from hubless import HublessWarning, Matcher
from hubless.datasets.synthetic import synthetic_space
from hubless.mappings.ridge import PENALTIES
from hubless.mappings.training import Training
from hubless.matching.selection.folds import InnerFold, inner_folds
from hubless.matching.selection.tuning import tune


def with_hubless(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    training = Training.of(x, y)
    curve = tune("ridge-yx", training, inner_folds(training))[1]
    return np.array([point["map"] for point in curve])


def with_scikit_learn(x: np.ndarray, y: np.ndarray, folds: list[InnerFold]) -> np.ndarray:
    scores = np.zeros(len(PENALTIES))
    for fold in folds:
        unit = fold.training.y.var(axis=0).mean() * len(fold.training.y)
        for place, penalty in enumerate(PENALTIES):
            ridge = Ridge(penalty * unit).fit(fold.training.y, fold.training.x)
            distances = euclidean_distances(fold.queries, ridge.predict(fold.labels), squared=True)
            ranks = (distances <= distances[fold.answers][:, None]).sum(axis=1)
            scores[place] += 100 * (1 / ranks).mean() / len(folds)
    Ridge(PENALTIES[scores.argmax()] * y.var(axis=0).mean() * len(y)).fit(y, x)
    return scores


def few_pairs(width: int) -> list[np.ndarray]:
    return [synthetic_space(side, 200, 300, width, 0).matrix for side in ("source", "target")]


def fit(method: str, x: np.ndarray, y: np.ndarray) -> Matcher:
    warnings.simplefilter("ignore", HublessWarning)
    return Matcher(method).fit(x, y)


def saved_bytes(method: str, width: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        fit(method, *few_pairs(width)).save(path := Path(folder) / "model.parquet")
        return path.stat().st_size


def fewer_pairs_than_dimensions() -> None:
    x, y = few_pairs(4000)
    alphas = np.array(PENALTIES) * y.var(axis=0).mean() * len(y)
    ours, peer = best_of(2, lambda: fit("ridge-yx", x, y), lambda: RidgeCV(alphas).fit(y, x))
    ridge = Ridge(ours.result.settings_["lambda"]).fit(y.astype(float), x.astype(float))
    expected = ridge.predict(y) - x.mean(axis=0)
    gap = np.abs(ours.result.transform_labels(y) - expected).max() / np.abs(expected).max()
    print("200 x 4,000 a side, in CPU time")
    for name, run in (("Matcher", ours), ("RidgeCV", peer)):
        print(f"  {name:14}{run.cpu_seconds:6.2f} s  +{run.added_bytes / 1e6:,.0f} MB")
    print(f"  {peer.cpu_seconds / ours.cpu_seconds:.1f}x as fast")
    if gap > 0.01:
        raise SystemExit("The mappings differ.")
    run = in_fresh_process(saved_bytes, "ridge-yx", 40_000)
    print(
        f"200 x 40,000 a side (64 MB): {run.cpu_seconds:.1f} s, "
        f"{run.peak_bytes / 1e6:,.0f} MB at most, and {run.result / 1e6:,.0f} MB saved"
    )


def many_pairs() -> None:
    x, y = (synthetic_space(side, 10_000, 8000, 500, 0).matrix for side in ("source", "target"))
    folds = list(inner_folds(Training.of(x, y)))
    ours, peer = best_of(2, lambda: with_hubless(x, y), lambda: with_scikit_learn(x, y, folds))
    gap = np.abs(ours.result - peer.result).max()
    print(f"10,000 x 500 a side, {len(folds)} folds, {len(PENALTIES)} penalties")
    for name, run in (("hubless", ours), ("scikit-learn", peer)):
        print(f"  {name:14}{run.seconds:6.2f} s  +{run.added_bytes / 1e6:,.0f} MB")
    print(
        f"  {peer.seconds / ours.seconds:.1f}x as fast; the MAP curves differ by {gap:.3f} at most"
    )
    if gap > 0.1:
        raise SystemExit("The curves differ.")


if __name__ == "__main__":
    print(blas())
    many_pairs()
    fewer_pairs_than_dimensions()
