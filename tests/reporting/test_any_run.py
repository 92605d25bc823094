"""Runs with little in them, and the end of a run in the terminal."""

import shutil
import time

import polars as pl
from reporting_runs import MIXED, run_jobs, write_data
from workflow_runs import snakemake

from hubless.reporting.terminal import show_results

TINY = {"synthetic": {"task": "synthetic", "size": 100, "latent": 20, "dimensions": 8}}


def stems(folder):
    return {path.stem for path in folder.iterdir()}


def test_only_names_leaves_nothing_of_an_earlier_run(mixed, tmp_path):
    shutil.copytree(mixed.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results/tables/mine.pdf").touch()
    results = run_jobs(tmp_path, MIXED | {"run": ["authors"], "theory": False})
    assert stems(results / "tables") == {"claims", "table1", "mine"}
    assert stems(results / "figures") == {"captions", "names-precision-recall"}
    assert "Table H1a. authors" in (results / "tables/table1.md").read_text("utf-8")
    assert "leads with a pairwise F of" in (results / "report.html").read_text("utf-8")


def test_names_with_nothing_to_score(tmp_path):
    write_data(tmp_path)
    records = "name\tauthor_id\ttitle\nJ. Smith\t1\tgraphs\nA. Nother\t2\tqueues\n"
    (tmp_path / "data/records.tsv").write_text(records)
    authors = MIXED["experiments"]["authors"] | {"methods": ["idf"]}
    config = MIXED | {"run": ["a"], "theory": False, "experiments": {"a": authors}}
    assert "Nothing could be scored" in (run_jobs(tmp_path, config) / "report.html").read_text(
        "utf-8"
    )


def test_classes_with_one_fold_and_auto(tmp_path):
    digits = {"task": "classes", "source": "images", "target": "codes", "test_share": 0.3}
    spaces = {
        "images": {"builtin": "digit-images", "limit": 150},
        "codes": {"builtin": "seven-segment-codes"},
    }
    config = {"run": ["digits"], "folds": 1, "theory": False, "methods": ["ridge-yx", "auto"]}
    results = run_jobs(tmp_path, config | {"spaces": spaces, "experiments": {"digits": digits}})
    table = (results / "tables/table1.md").read_text("utf-8")
    assert "Per-class Acc₁" in table
    assert "Intervals resample 3 classes." in table
    assert "±" not in table.split("Table H1a")[1]
    chosen = pl.read_csv(results / "tables/tuning.csv").filter(mapping="auto")
    assert chosen["fitted"][0] != "auto"


def test_a_run_of_one_method_ends_with_table_1_even_in_ascii(tmp_path):
    config = {"run": ["synthetic"], "experiments": TINY, "methods": ["ridge-xy"], "folds": 1}
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = snakemake(tmp_path, config | {"theory": False}, env=ascii_only)
    assert run.ok, run.output
    assert run.output.index("most-accurate") < run.output.index("Table H1a. synthetic")
    assert "| Ridge X>Y " in run.output
    assert "Report, with the figures: results/report.html" in run.output
    assert "Ridge X→Y reaches a MAP of" in (tmp_path / "results/report.html").read_text("utf-8")


def test_an_earlier_runs_table_is_not_shown(mixed, capsys):
    show_results(mixed, since=time.time() + 1)
    assert not capsys.readouterr().out
    show_results(mixed, since=0)
    assert "| Ridge Y→X " in capsys.readouterr().out
