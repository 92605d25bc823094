"""The key `spelling`: which methods it runs, and the marked columns that it gives."""

import numpy as np
import polars as pl
import pytest
from toy_spaces import two_views
from workflow_runs import read_metrics, snakemake

from hubless.formats.spaces import Space, write_space
from hubless.pipeline.config import Config
from hubless.reporting.experiments import Experiment
from hubless.reporting.matching_tables import MatchingTables
from hubless.reporting.measures import Measures

WORDS = {"task": "pairs", "source": "a", "target": "b", "pairs": "pairs.tsv"}
CONFIG = {
    "data_dir": "data",
    "run": ["words"],
    "folds": 1,
    "theory": False,
    "methods": ["procrustes+csls"],
    "spaces": {name: {"vectors": f"{name}.parquet"} for name in "ab"},
}


@pytest.mark.parametrize(
    ("everywhere", "own", "spelt"),
    [
        (False, {}, []),
        (True, {}, ["procrustes+csls+spelling"]),
        (True, {"spelling": False}, []),
        (True, {"pairs": None}, []),
        (False, {"spelling": ["auto"]}, ["auto+spelling"]),
    ],
)
def test_which_methods_run_with_spelling(everywhere, own, spelt):
    config = Config(**CONFIG, spelling=everywhere, experiments={"words": WORDS | own})
    words = config.experiments["words"]
    assert config.spelling_methods_of(words) == spelt
    assert {name.removesuffix("+spelling") for name in spelt} <= set(config.methods_of(words))


@pytest.mark.slow
def test_a_run_reports_spelling_beside_the_vectors_alone(tmp_path):
    stems = ["".join(row) for row in np.random.default_rng(0).choice(list("abcdefghij"), (300, 6))]
    keys = stems, [stem + "s" * (row % 2) for row, stem in enumerate(stems)]
    for name, own, view in zip("ab", keys, two_views(300, noise=0.9), strict=True):
        write_space(tmp_path / "data" / f"{name}.parquet", Space(own, view))
    pairs = [f"{a}\t{b}\n" for a, b in zip(*keys, strict=True)]
    (tmp_path / "data" / "pairs.tsv").write_text("".join(pairs))
    config = CONFIG | {"spelling": True, "experiments": {"words": WORDS}}
    run = snakemake(tmp_path, config, "results/tables/table1.md")
    assert run.ok, run.output
    figures = dict(read_metrics(tmp_path).select("metric", "value").rows())
    assert figures["map"] < 70 < 95 < figures["map_distinct_spelling"]
    page = (tmp_path / "results/tables/table1.md").read_text("utf-8")
    assert "MAP, with spelling" in page
    assert "MAP without identical strings, with spelling" in page


def test_languages_get_a_marked_column_and_a_table(tmp_path, monkeypatch):
    for notes in ("data_notes", "count_notes"):
        monkeypatch.setattr(f"hubless.reporting.matching_tables.{notes}", lambda *_: [])
    methods, names = ["ridge-yx", "auto"], ["w-cs-en", "w-de-en"]
    rows = [(name, method, "map", 10.0) for name in names for method in methods]
    rows += [(name, "auto", "map_spelling", 20.0 + at) for at, name in enumerate(names)]
    schema = ["experiment", "method", "metric", "value"]
    pl.DataFrame(rows, schema, orient="row").write_parquet(tmp_path / "metrics.parquet")
    experiments = [Experiment(name, "pairs", methods, spaces=[name, "en"]) for name in names]
    plain, spelt = MatchingTables(Measures(tmp_path / "metrics.parquet"), {}, {}).of(experiments)
    assert plain.header[-1] == "Mean, with spelling"
    assert [plain.rows[1].cells[-1], plain.rows[2].cells[-1].mean] == ["", 20.5]
    marked = [(record["mean"], record["mark"]) for record in spelt.records]
    assert marked == [(mean, "uses spelling") for mean in (20, 21, 20.5)]
