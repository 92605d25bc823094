import contextlib
import json

import numpy as np
import polars as pl
import pytest
from lxml import etree
from reporting_runs import AWKWARD_NAME, MIXED

from hubless.evaluation.cca_study import STEPS, cumulative_share
from hubless.pipeline.describing import describe
from hubless.pipeline.paths import escape
from hubless.pipeline.study import Study
from hubless.reporting.experiments import experiments_of
from hubless.reporting.figures.gallery import draw
from hubless.reporting.figures.names import RECALLS, interpolated
from hubless.reporting.figures.ridge import relative_norms
from hubless.reporting.measures import Measures

AXES = {
    "occurrences": ("N₁₀: top tens that hold a label", "Method"),
    "accuracy-hubness": ("N₁ skewness", "MAP (%)"),
    "penalty": ("λ over the mean eigenvalue", "Validation MAP (%)"),
    "norms": ("Relative norm", "Share of vectors"),
    "nonlinear-direction": ("MAP (%)", "N₁ skewness", "Regression"),
    "cca-hubs": ("Power t", "MAP (%)", "Shortest labels (%)"),
    "names-precision-recall": ("Pairwise recall", "Pairwise precision"),
    "theory-claims": ("Spread s of the labels", "Δ / mean ‖x − y‖²"),
    "theory-spread": ("First coordinate", "Second coordinate"),
    "theory-density": ("Norm of the query", "Chance that y is nearest"),
}


def words(mixed, stem):
    texts = etree.parse(mixed / "figures" / f"{stem}.svg").iter("{*}text")
    return " ".join(text.text or "" for text in texts)


@pytest.fixture
def experiments(mixed):
    config = (study := Study(MIXED)).config
    files = {"fits": [], "scores": [], "splits": [], "source": [], "target": []}
    for name in config.matching:
        task, folder = config.experiments[name], f"results/experiments/{escape(name)}"
        files["fits"] += [f"{folder}/fit/{one}.parquet" for one in config.fits_of(task)]
        files["scores"] += [f"{folder}/score/{one}.parquet" for one in config.methods_of(task)]
        files["splits"].append(f"{folder}/splits.parquet")
        for side in ("source", "target"):
            files[side].append(f"results/spaces/{getattr(task, side)}.parquet")
    with contextlib.chdir(mixed.parent):
        described = {name: describe(study, name) for name in config.run}
        yield experiments_of(described, files)


@pytest.mark.parametrize("stem", AXES)
def test_a_figure_has_labelled_axes_and_a_caption(mixed, stem):
    captions = json.loads((mixed / "figures" / "captions.json").read_bytes())
    assert len(captions) == len(AXES)
    assert captions[f"{stem}.svg"]["caption"].endswith(".")
    assert all(label in words(mixed, stem) for label in AXES[stem])


def test_marks_and_awkward_names_are_drawn_as_they_are(mixed):
    for stem in ("occurrences", "accuracy-hubness"):
        assert "Sinkhorn (needs all queries)" in words(mixed, stem)
        assert AWKWARD_NAME in words(mixed, stem)
    assert "(uses labels)" in words(mixed, "names-precision-recall")


def test_the_same_data_gives_the_same_file(mixed, experiments):
    svg, _ = draw("penalty", experiments[:3], Measures("results/metrics.parquet"), {})
    assert svg == (mixed / "figures" / "penalty.svg").read_text("utf-8")


def test_each_direction_shrinks_the_side_that_it_maps(experiments):
    norms = relative_norms(experiments[0])
    assert np.median(norms["ridge-xy"]["queries"]) < 0.8 < np.median(norms["ridge-xy"]["labels"])
    assert np.median(norms["ridge-yx"]["labels"]) < 0.8 < np.median(norms["ridge-yx"]["queries"])


def test_the_cca_study_starts_from_the_table_and_tells_the_sides_apart(mixed):
    study = pl.read_parquet(next(mixed.glob("experiments/*/cca-study.parquet")).read_bytes())
    measured = pl.read_parquet(mixed / "metrics.parquet").filter(method="cca", fold=0, metric="map")
    np.testing.assert_allclose(study.filter(power=0)["map"], measured["value"][0])
    labels, queries, _ = study.filter(power=2).iter_rows(named=True)
    assert labels["map"] > queries["map"]
    assert labels["n10"] < queries["n10"]


def test_the_share_of_first_places_goes_by_norm():
    held = cumulative_share(np.array([1, 3]), np.array([2.0, 1.0]))
    assert held[[0, STEPS // 2, STEPS]].tolist() == [0, 0.75, 1]


def test_precision_is_interpolated_from_the_right():
    rng = np.random.default_rng(0)
    recall, precision = np.append(rng.random(20), 1), rng.random(21)
    plain = [precision[recall >= least].max() for least in RECALLS]
    np.testing.assert_array_equal(interpolated(recall, precision), plain)
