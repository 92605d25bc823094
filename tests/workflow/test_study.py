"""Plugins, seeds, sweeps and baselines, through Snakemake."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tiny_workflow import CONFIG, write_lines
from workflow_runs import METRICS, read_metrics, snakemake

from hubless import InputError
from hubless.formats.folds import read_folds
from hubless.formats.spaces import Space, write_space
from hubless.pipeline.study import Study

PLUGIN = """
from sklearn.linear_model import Ridge
from helper import ALPHA

def broken(training):
    return training.nothing

own = Ridge(ALPHA)
"""
STUDY = CONFIG | {
    "plugins": {"own": "mine.py:own"},
    "methods": ["ridge-yx+nicdm", "own-xy"],
    "seeds": [0, 1],
    "sweep": {"nicdm.k": [1, 3]},
}


def write_plugin(folder):
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "helper.py").write_text("ALPHA = 1\n")


def jobs(folder, config, *options):
    run = snakemake(folder, config, METRICS, *options)
    assert run.ok, run.output
    found = {job.removesuffix(".parquet") for job in run.jobs if "measures" not in job}
    return {job.removeprefix("experiments/") for job in found} - {"metrics"}


@pytest.fixture(scope="module")
def made(clean_run, tmp_path_factory):
    folder = shutil.copytree(clean_run, tmp_path_factory.mktemp("study") / "run")
    write_plugin(folder)
    run = snakemake(folder, STUDY, cores=2)
    assert run.ok, run.output
    return folder


@pytest.fixture
def studied(made, tmp_path):
    return shutil.copytree(made, tmp_path / "run")


def test_a_point_of_a_sweep_has_the_figures_of_a_plain_run(made, finished):
    jobs(finished, CONFIG | {"seed": 1, "nicdm": {"k": 1}, "methods": ["ridge-yx+nicdm"]})
    metrics = read_metrics(made)
    point = metrics.filter(seed=1, **{"nicdm.k": 1}).drop("nicdm.k")
    assert_frame_equal(point, read_metrics(finished), check_exact=True)
    assert set(metrics.filter(method="own-xy")["nicdm.k"]) == {None}


def test_the_main_table_is_at_the_configs_own_value_and_over_all_seeds(made):
    table = pl.read_csv(made / "results/tables/table1.csv").filter(method="ridge-yx+nicdm")
    maps = read_metrics(made).filter(metric="map", **{"nicdm.k": 3})["value"]
    assert len(maps) == 4
    assert table.filter(metric="map")["mean"].item() == pytest.approx(maps.mean())
    assert "Seeds: 0, 1. Of the sweep: nicdm.k = 3." in table["notes"][0]


def test_without_ridge_yx_the_first_method_is_the_baseline_at_each_point(made):
    maps = read_metrics(made).filter(metric="map")
    leads = pl.read_parquet(made / "results/leads.parquet")
    assert leads["nicdm.k"].to_list() == [1, 3]
    for row in leads.iter_rows(named=True):
        baseline = maps.filter(method=row["baseline"], **{"nicdm.k": row["nicdm.k"]})["value"]
        own = maps.filter(method="own-xy")["value"]
        assert row["lead"] == pytest.approx(own.mean() - baseline.mean())
    assert leads["p_holm"].min() == pytest.approx(min(1, 2 * leads["p"].min()))


def test_a_sweep_has_a_table_and_a_figure(made):
    table = pl.read_csv(made / "results/tables/sweeps.csv").filter(metric="map")
    assert table["nicdm.k"].to_list() == [1, 3, None]
    assert (made / "results/figures/sweep-nicdm.k.pdf").read_bytes().startswith(b"%PDF")
    assert "The sweep of nicdm.k" in (made / "results/report.html").read_text("utf-8")


def test_a_new_value_or_seed_runs_only_its_own_jobs(studied):
    assert jobs(studied, STUDY | {"sweep": {"nicdm": {"k": [1, 2, 3]}}}, "-n") == {
        f"{words}/score/ridge-yx+nicdm@nicdm.k=2" for words in ("words", "words@seed=1")
    }
    more = jobs(studied, STUDY | {"seeds": [0, 1, 2]}, "-n")
    assert len(more) == 9 and all("@seed=2" in job for job in more)
    assert jobs(studied, STUDY | {"seeds": [1], "sweep": {"nicdm.k": [1]}}, "-n") == set()


def test_each_setting_reruns_only_the_stages_that_read_it(studied):
    def stages(**sweep):
        planned = jobs(studied, STUDY | {"seeds": [0], "sweep": sweep}, "-n")
        return {re.sub(r"^words[^/]*/|/(ridge|own|trained|listed).*", "", job) for job in planned}

    later = {"splits", "fit", "score"}
    assert stages(**{"own-xy.alpha": [2]}) == stages(penalty=["1e-1"]) == {"fit", "score"}
    assert stages(train_size=[20]) == later
    assert stages(project=[4]) == {"spaces/projected", "pairs", *later}
    assert stages(**{"word2vec.dimensions": [4, 8]}) == {"word2vec", "spaces", "pairs", *later}


def test_an_edit_to_a_plugin_or_its_helper_reruns_only_its_jobs(studied):
    (studied / "mine.py").write_text(PLUGIN + "# a comment\n")
    assert jobs(studied, STUDY, "-n") == set()
    (studied / "helper.py").write_text("ALPHA = 2\n")
    assert jobs(studied, STUDY, "-n") == {
        f"{words}/{rule}/own-xy" for words in ("words", "words@seed=1") for rule in ("fit", "score")
    }


def test_a_killed_sweep_resumes_to_the_same_figures(made, finished, trap):
    write_plugin(finished)
    kill = trap("os.rename", "words@seed=1/score", "kill -s KILL 0")
    assert not snakemake(finished, STUDY, METRICS, env=kill).ok
    assert snakemake(finished, STUDY, "--unlock").ok
    jobs(finished, STUDY, "--rerun-incomplete")
    assert_frame_equal(read_metrics(finished), read_metrics(made), check_exact=True)


@pytest.mark.parametrize(
    ("address", "code", "message"),
    [
        ("mine.py:broken", PLUGIN, "mine.py, line 6: the plugin 'own' failed: AttributeError"),
        ("mine.py:own", "def (", r"mine.py: the plugin 'own' failed: SyntaxError.*line 1"),
        ("mine:absent", PLUGIN, r"mine.py: the plugin 'own' failed: .* no attribute 'absent'"),
        ("other.py:own", PLUGIN, "other.py is neither in this folder nor in data_dir"),
    ],
)
def test_a_plugins_error_is_one_line_that_names_its_file(finished, address, code, message):
    write_plugin(finished)
    (finished / "mine.py").write_text(code)
    config = CONFIG | {"plugins": {"own": address}, "methods": ["own"]}
    assert re.search(message, snakemake(finished, config, METRICS).the_error())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sweep": {"nicdm.kk": [1]}}, "unknown setting 'nicdm.kk'. Did you mean 'nicdm.k'"),
        ({"sweep": {"csls.k": [1]}}, "unknown setting 'csls.k'"),
        ({"sweep": {"nicdm.k": [1, 0]}}, "sweep.nicdm.k: Input should be greater than 0"),
        ({"sweep": {"nicdm.k": []}}, "at least 1 item"),
        ({"sweep": {"penalty": [1], "ridge-yx.penalty": [2]}}, "two keys set"),
        ({"seeds": list(range(100)), "sweep": {"limit": list(range(1, 99))}}, "19,600 runs"),
        ({"baseline": "cca"}, "the baseline cca is not among its methods"),
    ],
)
def test_a_study_that_makes_no_sense_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Study(CONFIG | change)


def test_smaller_training_sets_are_parts_of_larger_ones(finished):
    config = CONFIG | {"methods": ["ridge-yx"], "sweep": {"train_size": [10, 30]}}
    splits = [f"results/experiments/words@train_size={size}/splits.parquet" for size in (10, 30)]
    assert snakemake(finished, config, *splits).ok
    for few, more in zip(*(read_folds(finished / one) for one in splits), strict=True):
        assert (len(few.train.source), len(more.train.source)) == (10, 30)
        assert set(few.train.source) < set(more.train.source)
        np.testing.assert_array_equal(few.test, more.test)
    run = snakemake(finished, CONFIG | {"train_size": 99}, METRICS)
    assert "leaves only 51 pairs" in run.the_error()


@pytest.mark.parametrize("keys", [{"test_share": 1}, {"test_classes": "all.txt"}], ids=str)
def test_every_class_may_be_unseen(keys, tmp_path):
    rng, names = np.random.default_rng(0), list("abcdef")
    classes, right = rng.normal(size=(6, 16)), np.arange(90) % 6
    examples = classes[right] + 1.5 * rng.normal(size=(90, 16))
    write_space(tmp_path / "classes.parquet", Space(names, classes))
    write_space(tmp_path / "examples.parquet", Space([names[row] for row in right], examples))
    write_lines(tmp_path / "all.txt", names)
    config = {
        "data_dir": ".",
        "run": ["clip"],
        "theory": False,
        "methods": ["identity", "auto"],
        "spaces": {"x": {"features": "examples.parquet"}, "y": {"vectors": "classes.parquet"}},
        "experiments": {"clip": {"task": "classes", "source": "x", "target": "y", **keys}},
    }
    run = snakemake(tmp_path, config, *[METRICS] * ("test_classes" in keys), cores=2)
    assert run.ok, run.output
    cosines = examples @ classes.T / np.linalg.norm(classes, axis=1)
    accuracy = read_metrics(tmp_path).filter(method="identity", metric="acc1")["value"].item()
    assert accuracy == pytest.approx(100 * (cosines.argmax(axis=1) == right).mean())
    refused = snakemake(tmp_path, config | {"methods": ["ridge-yx"]}, METRICS)
    assert "ridge-yx needs pairs" in refused.the_error()
