"""The verdicts follow the figures, and their intervals have about the stated level."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from hubless.evaluation.measures import measure
from hubless.evaluation.theory import SIMULATIONS
from hubless.formats.artefacts import write_table
from hubless.formats.folds import FoldScores, PairRows, write_scores
from hubless.reporting import jackknife
from hubless.reporting.claims import CLAIMS, FIVE, THEOREMS, judge
from hubless.reporting.experiments import Experiment

QUERIES = np.arange(600)
PAPERS_ORDER = dict(
    zip(FIVE, [(0.9, 0), (0.1, 0.4), (0.4, 0.2), (0.5, 0.1), (0.7, 0.05)], strict=True)
)


def scores(rng, accuracy, to_hubs):
    """A share of the queries is right, and a share of all places goes to three hubs."""
    ranks = np.where(rng.random(600) < accuracy, 1, rng.integers(2, 40, 600))
    top = np.where(
        rng.random((600, 10)) < to_hubs,
        rng.integers(3, size=(600, 10)),
        rng.integers(600, size=(600, 10)),
    )
    return FoldScores(QUERIES, top, PairRows(QUERIES, QUERIES), ranks, 600)


def verdicts(folder, methods, **about):
    rng, paths = np.random.default_rng(0), {}
    for method, quality in methods.items():
        paths[method] = str(folder / f"{method}.parquet")
        write_scores(paths[method], [scores(rng, *quality) for _ in range(2)], {})
    about |= {"runs": [(method, {}) for method in methods], "paths": {"runs": [*paths.values()]}}
    experiment = Experiment("e", "pairs", list(methods), **about)
    published = {("data", "ridge-yx", "map"): 30.0}
    return {one.claim: one for one in judge([experiment], published, {})}


@pytest.mark.parametrize(
    ("change", "claim", "verdict"),
    [
        ({}, "most-accurate", "held"),
        ({}, "fewest-hubs", "held"),
        ({}, "nicdm-helps", "held"),
        ({"cca": (0.99, 0.1)}, "most-accurate", "failed"),
        ({"cca": (0.99, 0.1)}, "nicdm-helps", "failed"),
        ({"cca+nicdm": (0.9, 0.05)}, "most-accurate", "within noise"),
        ({"ridge-yx": (0.9, 0.1), "cca": (0.5, 0)}, "fewest-hubs", "failed"),
        ({"cca": None}, "most-accurate", "not run"),
        ({"cca": None}, "hubs-hurt", "not run"),
        ({"cca": None, "ridge-xy": (0.99, 0)}, "most-accurate", "failed"),
        ({}, "hubs-hurt", "held"),
        ({}, "theorem2", "not run"),
        ({}, "learned-beats-baselines", "not run"),
    ],
)
def test_the_verdict_follows_the_figures(tmp_path, change, claim, verdict):
    methods = {name: quality for name, quality in (PAPERS_ORDER | change).items() if quality}
    assert verdicts(tmp_path, methods)[claim].verdict == verdict


def test_a_row_has_the_closest_comparison_and_the_published_figure(tmp_path):
    row = verdicts(tmp_path, PAPERS_ORDER, published="data", substituted=True)["most-accurate"]
    assert (row.metric, row.rival, row.published, row.other_data) == ("map", "cca+nicdm", 30, True)
    assert row.low < row.ours - row.ours_rival < row.high


def test_the_figures_are_those_of_the_tables():
    folds = [scores(np.random.default_rng(seed), 0.5, 0.1) for seed in range(3)]
    for metric, figure in jackknife.of_scores([folds], by_class=False).items():
        assert figure[0, 0] == pytest.approx(np.mean([measure(fold)[metric] for fold in folds]))


def test_equal_methods_are_told_apart_one_time_in_twenty_at_most():
    rng, apart = np.random.default_rng(0), []
    for _ in range(100):
        one, other = (jackknife.of_scores([[scores(rng, 0.5, 0.02)]], False) for _ in range(2))
        bounds = [jackknife.interval(one[metric] - other[metric]) for metric in one]
        apart.append([low > 0 or high < 0 for low, high in bounds])
    assert 0.01 < np.mean(apart) < 0.07
    assert np.mean(apart, axis=0).max() < 0.12


@pytest.mark.parametrize("seed", range(3))
def test_the_theorems_hold_and_a_wrong_simulation_fails_them(tmp_path, seed):
    for spoil, expected in [
        (lambda values: values, "held"),
        (lambda values: 2 * values[::-1], "failed"),
    ]:
        for claim in THEOREMS:
            columns = SIMULATIONS[claim](np.random.default_rng(seed))
            write_table(
                tmp_path / claim, pa.table(columns | {"observed": spoil(columns["observed"])})
            )
        found = judge([], {}, {claim: tmp_path / claim for claim in THEOREMS})
        assert [one.verdict for one in found if one.claim in THEOREMS] == [expected] * 4


def test_a_run_judges_every_claim(mixed):
    claims = pl.read_parquet(mixed / "claims.parquet")
    assert claims["claim"].unique(maintain_order=True).to_list() == list(CLAIMS)
    # Only the third has CCA, which wins on so few dimensions.
    assert claims.filter(claim="most-accurate")["verdict"].to_list() == [
        "not run",
        "not run",
        "failed",
    ]
    [names] = claims.filter(claim="learned-beats-baselines").to_dicts()
    assert (names["experiment"], names["verdict"]) == ("authors", "not run")
