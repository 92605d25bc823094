"""Each matching stage at its usual size and at ten times that, on generated pairs.

python -m benchmarks.stages

`needs` is the growth in time that the mathematics calls for: 10 where work is linear in the pairs,
100 where every query meets every label.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Measured, in_fresh_process, measure
from hubless.datasets.projection import project
from hubless.datasets.splits import make_folds
from hubless.datasets.synthetic import synthetic_space
from hubless.evaluation import measures
from hubless.evaluation.protocol import score_pairs, under_correction
from hubless.formats.folds import PairRows
from hubless.formats.spaces import read_space, write_space
from hubless.mappings.training import Training
from hubless.matching.fitting import fit_model
from hubless.matching.method import Method

SIZE = 10_000
SPLIT = {"folds": 4, "disjoint": False, "test_share": 0.2, "by_class": False, "seed": 0}


def stages(size: int, scratch: Path) -> Iterator[tuple[str, int, Measured]]:
    yield "generate", 10, (made := measure(synthetic_space, "source", size, 3000, 300, 0))
    x, y = made.result.matrix, synthetic_space("target", size, 3000, 300, 0).matrix
    yield "write a space", 10, measure(write_space, scratch, made.result)
    yield "read a space", 10, measure(read_space, scratch)
    yield "project", 10, measure(project, x, 100, 0)
    pairs = PairRows(np.arange(size), np.arange(size))
    yield "split", 10, (folds := measure(lambda: make_folds(pairs, None, **SPLIT)))
    train, test = folds.result[0]

    def fit(method: str) -> Measured:
        training = Training.of(x[train.source], y[train.target], x, y)
        return measure(fit_model, Method.parse(method), training)

    yield "fit cca", 10, fit("cca")
    yield "fit procrustes", 10, fit("procrustes")
    yield "fit ridge-yx", 10, (fitted := fit("ridge-yx"))
    for correction in (None, "nicdm"):
        model = under_correction(fitted.result, correction, {}, x, test)
        yield (
            f"score {model.method}",
            100,
            (scored := measure(score_pairs, model, x, y, test, "test")),
        )
    yield "measure", 10, measure(measures.measure, scored.result)


def run_stages(size: int) -> list[tuple[str, int, float, int]]:
    with tempfile.TemporaryDirectory() as folder:
        list(stages(1000, Path(folder, "space")))  # load the kernels
        measured = stages(size, Path(folder, "space"))
        return [(name, needs, run.seconds, run.added_bytes) for name, needs, run in measured]


def fit_many_pairs() -> None:
    x, y = (synthetic_space(side, 50_000, 1000, 300, 0).matrix for side in ("source", "target"))
    fit_model(Method("ensemble", "csls"), Training.of(x, y, x, y))


def main() -> None:
    small, large = (in_fresh_process(run_stages, size).result for size in (SIZE, 10 * SIZE))
    print(f"{'pairs:':24}{SIZE:>18,}{10 * SIZE:>18,}   growth  needs")
    for (name, needs, *usual), (_, _, *tenfold) in zip(small, large, strict=True):
        cells = "".join(
            f"{seconds:8.2f} s {added / 1e6:4.0f} MB" for seconds, added in (usual, tenfold)
        )
        print(f"{name:24}{cells}{tenfold[0] / usual[0]:9.1f}{needs:7}")
    run = in_fresh_process(fit_many_pairs)
    print(f"ensemble on 50,000 x 300: {run.seconds:.0f} s, peak {run.peak_bytes / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
