"""Whole runs of Snakemake, by the clock.

python -m benchmarks.workflow shards            eight shards tokenised on one core, and on two
python -m benchmarks.workflow default COMMIT    the default run, beside that of an earlier commit
python -m benchmarks.workflow sweep             a dry run of 2,000 jobs, beside one of 200
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.word2vec import write_snapshot

ROOT = Path(__file__).parents[1]


def seconds(checkout: Path, folder: Path, cores: int, *options: str) -> float:
    """Of a run from no results."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    folder.mkdir(exist_ok=True)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        checkout / "Snakefile",
        f"-c{cores}",
        *options,
    ]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def shards(folder: Path) -> None:
    space = {"builtin": None, "corpus": str(write_snapshot(folder, 8, 170))}  # 500 MB of text each
    config = {"run": ["wiki-sample"], "spaces": {"wiki-even": space, "wiki-odd": space}}
    (folder / "config.json").write_text(json.dumps(config))
    options = "--configfile", "config.json", "--until", "tokenise"
    one, two = (seconds(ROOT, folder, cores, *options) for cores in (1, 2))
    print(f"eight shards: {one:.0f} s on one core, {two:.0f} s on two, ratio {one / two:.2f}")


def default(folder: Path, commit: str) -> None:
    """The first run of each compiles its kernels, and the second finds them compiled."""
    checkouts = folder / "then", folder / "now"
    for checkout, version in zip(checkouts, (commit, "HEAD"), strict=True):
        archive = subprocess.run(
            ["git", "archive", version], cwd=ROOT, check=True, capture_output=True
        )
        checkout.mkdir()
        subprocess.run(["tar", "-x"], cwd=checkout, input=archive.stdout, check=True)
    for run in ("first run", "second run"):
        then, now = (seconds(checkout, checkout, 2) for checkout in checkouts)
        print(f"{run}: {now:.0f} s, {commit} {then:.0f} s, ratio {now / then:.2f}")
    before, after = (pl.read_parquet(one / "results" / "metrics.parquet") for one in checkouts)
    both = before.join(after, on=["experiment", "method", "fold", "metric"])
    means = both.group_by("experiment", "method", "metric").mean()
    change = (pl.col("value_right") - pl.col("value")).abs().max().alias("largest change of a mean")
    print(means.group_by("experiment").agg(change))


def sweep(folder: Path) -> None:
    def dry_run(values: int) -> float:
        """Each value makes ten jobs."""
        methods = ["ridge-xy", "ridge-yx", "cca", "procrustes"]
        sizes = {"train_size": list(range(100, 100 + values))}
        config = {"run": ["synthetic"], "methods": methods, "sweep": sizes}
        (folder / "config.json").write_text(json.dumps(config))
        return seconds(ROOT, folder, 1, "--configfile", "config.json", "--dry-run")

    few, many = dry_run(20), dry_run(200)
    print(f"dry runs: {few:.1f} s for 200 jobs, {many:.1f} s for 2,000, ratio {many / few:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["shards", "default", "sweep"], nargs="?", default="shards")
    parser.add_argument("commit", nargs="?", default="8684e1b")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.work == "shards":
            shards(Path(name))
        elif arguments.work == "sweep":
            sweep(Path(name))
        else:
            default(Path(name), arguments.commit)


if __name__ == "__main__":
    main()
