"""A release's rules and result paths stay, and the `results/` that it left still opens."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from release_surface import columns
from tiny_workflow import write_data
from workflow_runs import METRICS, read_metrics, snakemake

import hubless

FIRST, SECOND = (Path(__file__).with_name(commit) for commit in ("81828eb", "8684e1b"))
DOCUMENTED = json.loads((SECOND / "results.json").read_text("utf-8"))
OPTIONS = {"configfiles": [SECOND / "config.yaml"]}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The first release's folder of results, after a run of today's workflow in it."""
    folder = tmp_path_factory.mktemp("upgraded")
    write_data(folder / "data")
    shutil.copytree(SECOND / "inputs", folder / "data", dirs_exist_ok=True)
    shutil.copytree(FIRST / "results", folder / "results")
    run = snakemake(folder, {}, cores=2, **OPTIONS)
    assert run.ok, run.output
    return folder


def test_every_rule_keeps_its_name(upgraded):
    listed = snakemake(upgraded, {}, "--list-rules", **OPTIONS).output
    assert set(DOCUMENTED["rules"]) <= {line.partition(" ")[0] for line in listed.splitlines()}


def test_every_documented_result_keeps_its_path_and_columns(upgraded):
    now = columns(upgraded / "results")
    for path, then in DOCUMENTED["files"].items():
        assert (upgraded / "results" / path).exists(), path
        assert then is None or then.items() <= now[path].items(), path


@pytest.mark.parametrize("metrics", [FIRST / METRICS, SECOND / "metrics.parquet"])
def test_the_figures_that_need_no_word2vec_are_the_same(upgraded, metrics):
    then = pl.read_parquet(metrics).filter(pl.col("experiment") != "words")
    both = then.join(read_metrics(upgraded), on=["experiment", "method", "fold", "metric"])
    assert both.height == then.height
    # These routes now see means of the sample queries, where the release saw each.
    moved = pl.col("method").is_in(["adapt", "rerank", "half-way", "fused"])
    loss = pl.col("value") - pl.col("value_right")
    assert both.filter(pl.when(moved).then(loss > 3).otherwise(loss.abs() > 1e-6)).is_empty()


def test_its_spaces_and_fits_open_as_they_are():
    source, target = (
        hubless.read_vectors(FIRST / "results" / "spaces" / name).matrix
        for name in ("trained.parquet", "projected/listed.parquet")
    )
    experiment = FIRST / "results" / "experiments" / "words"
    scores = pl.read_parquet(experiment / "score" / "ridge-yx.parquet").filter(fold=0)
    candidates = np.unique(np.concatenate(scores["answers"].to_list()))
    matcher = hubless.Matcher.load(experiment / "fit" / "ridge-yx.parquet")
    rows, _ = matcher.top_k(source[scores["query"].to_numpy()], target[candidates], k=10)
    assert candidates[rows].tolist() == scores["top"].to_list()
