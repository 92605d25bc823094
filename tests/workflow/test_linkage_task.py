"""The `linkage` task, on the example."""

from pathlib import Path

import polars as pl
import pytest
from workflow_runs import read_metrics, snakemake


@pytest.mark.slow
def test_two_tables_are_linked_beside_the_baseline(tmp_path):
    task = {"task": "linkage", "left": "north.csv", "right": "south.csv", "pairs": "truth.tsv"}
    shops = str(Path(__file__).parents[2] / "examples/shops")
    config = {"data_dir": shops, "run": ["shops"], "theory": False, "experiments": {"shops": task}}
    run = snakemake(tmp_path, config)
    assert run.ok, run.output

    rows = read_metrics(tmp_path).select("method", "metric", "value").rows()
    found = {(method, metric): value for method, metric, value in rows}
    assert found["tfidf", "link_f1"] < found["link", "link_f1"] == 100
    # The baseline links all 21 right rows, of which 19 have a partner.
    assert found["tfidf", "link_precision"] * 21 == pytest.approx(
        found["tfidf", "link_recall"] * 19
    )
    assert len(pl.read_parquet(tmp_path / "results/experiments/shops/links.parquet")) == 19
    assert "TF-IDF and Hungarian" in (tmp_path / "results/tables/table1.md").read_text("utf-8")
    assert "with an F1 of 100.0" in (tmp_path / "results/report.html").read_text("utf-8")
