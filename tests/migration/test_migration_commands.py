"""`migrate`, `adapt` and `halfway`, on files whose rows are in different orders."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from toy_models import two_models
from typer.testing import CliRunner

from hubless import Migration, read_vectors
from hubless.cli.app import app
from hubless.formats.spaces import Space, write_space

OLD, NEW, BEFORE, AFTER, RIGHT = two_models(400, 120)
KEYS = np.array([*(f"d{row}" for row in range(399)), "=1+1"])
DONE = np.random.default_rng(0).permutation(399)[:100]
MIGRATE = "migrate", "old", "new", "--queries", "after"


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    queries = [f"q{row}" for row in range(120)]
    write_space("old", Space(KEYS.tolist(), OLD))
    write_space("new", Space(KEYS[DONE].tolist(), NEW[DONE]))
    write_space("after", Space(queries, AFTER))
    write_space("before", Space(queries[::-1], BEFORE[::-1]))
    lines = [f"{query}\t{KEYS[row]}\t1\n" for query, row in zip(queries, RIGHT, strict=True)]
    Path("qrels.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(lines))


def test_the_commands_give_what_the_library_does():
    printed = run(*MIGRATE, "--old-queries", "before", "-o", "move", "--order", "o.csv", "--json")
    migration = Migration().fit(NEW[DONE], OLD[DONE], OLD, AFTER, BEFORE)
    assert json.loads(printed.stdout) == migration.report_
    order = KEYS[migration.order(OLD, AFTER, DONE)]
    assert pl.read_csv("o.csv")["key"].to_list() == [key.replace("=", "'=") for key in order]

    run("adapt", "move", "after", "-o", "adapted.parquet")
    np.testing.assert_array_equal(read_vectors("adapted.parquet").matrix, migration.adapt(AFTER))
    for flags, arguments in (
        ((), ()),
        (("--new", "new", "--old-queries", "before"), ((DONE, NEW[DONE]), BEFORE)),
    ):
        lines = run("halfway", "move", "old", "after", "-k", "3", *flags).stdout.splitlines()[1:]
        expected = KEYS[migration.search(AFTER, OLD, 3, *arguments)[0]]
        assert [line.split("\t")[2] for line in lines] == expected.ravel().tolist()
    run("match", "move", "after", "old", "q0")


def test_qrels_put_the_old_models_figures_beside_each_routes():
    text = run(*MIGRATE, "--old-queries", "before", "--qrels", "qrels.tsv").stdout
    scores = BEFORE @ OLD.T
    ranks = (scores >= scores[np.arange(120), RIGHT, None]).sum(axis=1)
    assert f"the old model's {100 * np.mean((ranks <= 10) / ranks):.1f}." in text
    assert text.count("<- now") == 1


def test_min_recall_is_a_gate():
    assert json.loads(run(*MIGRATE, "--min-recall", "0.2", "--json").stdout)["passed"]
    assert "99% is not met" in run(*MIGRATE, "--min-recall", "99", status=1).stdout
    write_space("new", Space(KEYS.tolist(), NEW))
    assert "All documents are embedded again" in run(*MIGRATE, "--min-recall", "1").stdout


def test_keys_that_do_not_join_are_named():
    write_space("new", Space(["fresh", *KEYS[DONE[1:]].tolist()], NEW[DONE]))
    assert "1 documents are not in OLD, such as 'fresh'" in run(*MIGRATE).stderr
    write_space("before", Space(["q0", "q1"], BEFORE[:2]))
    assert "lacks 118" in run(*MIGRATE, "--old-queries", "before", status=2).stderr
    write_space("new", Space([f"x{row}" for row in DONE], NEW[DONE]))
    assert "shares no key" in run(*MIGRATE, "-o", "move", status=2).stderr
    assert not Path("move").exists()


def test_no_input_is_written_over():
    assert "also an input" in run(*MIGRATE, "-o", "new", status=2).stderr
    assert (
        "both -o and --order" in run(*MIGRATE, "-o", "a.csv", "--order", "a.csv", status=2).stderr
    )


def test_evaluate_warns_that_documents_are_too_easy_a_test():
    write_space("twin", Space(KEYS.tolist(), OLD[:, ::-1]))
    Path("pairs.tsv").write_text("".join(f"{key}\t{key}\n" for key in KEYS[:200]))
    run("fit", "twin", "old", "pairs.tsv", "-o", "model", "--method", "procrustes")
    Path("held.tsv").write_text("".join(f"{key}\t{key}\n" for key in KEYS[200:]))
    assert "is saturated" in run("evaluate", "model", "twin", "old", "held.tsv").stderr
