import json
from pathlib import Path

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

from hubless import InputError
from hubless.cli.disambiguate import disambiguate

EXAMPLE = Path(__file__).parents[2] / "examples" / "records.csv"


def run(*arguments):
    app = typer.Typer()
    app.command()(disambiguate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_example_comes_back_whole_with_its_authors(tmp_path):
    summary = json.loads(run(EXAMPLE, "-o", tmp_path / "out.parquet", "--json").stdout)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert written.drop("cluster").equals(pl.read_csv(EXAMPLE, infer_schema=False))
    assert written["cluster"].to_list() == [1] * 4 + [2] * 4 + [3] * 3 + [4] * 3 + [5, 5, 6, 6]
    assert (summary["records"], summary["clusters"], summary["f"]) == (18, 6, 1)
    assert [name["name"] for name in summary["names"]] == ["J. Smith", "M. Garcia", "W. Wang"]


def test_without_author_id_there_are_no_scores(tmp_path):
    pl.read_csv(EXAMPLE).drop("author_id").write_csv(tmp_path / "in.csv")
    lines = run(tmp_path / "in.csv", "-o", tmp_path / "out.tsv").stdout.splitlines()
    assert lines[0].split() == ["name", "records", "clusters"]
    assert lines[-1].split() == ["all", "18", "6"]


def test_its_own_output_keeps_the_earlier_clusters(tmp_path):
    first, second, third = (tmp_path / f"{run_number}.csv" for run_number in range(3))
    run(EXAMPLE, "-o", first, "--method", "euclidean")
    assert "kept as previous_cluster" in run(first, "-o", second).stderr
    run(second, "-o", third)
    kept = pl.read_csv(third).select("previous_cluster", "previous_previous_cluster")
    earlier = [pl.read_csv(path)["cluster"].to_list() for path in (first, second)]
    assert [column.to_list() for column in kept] == earlier


def test_bibtex_gives_a_cluster_for_each_author(tmp_path):
    (tmp_path / "in.bib").write_text(
        "@article{a, author={Smith, John and Ada Quill}, title={Column stores}, journal={Data}}\n"
        "@article{b, author={A. Quill and J. Smith}, title={Column indexes}, journal={Data}}\n"
        "@article{c, author={Jane Smith}, title={Coral reefs}, journal={Ecology}}\n"
    )
    run(tmp_path / "in.bib", "-o", tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["cluster"].to_list() == [1, 2, 2, 1, 3]


@pytest.mark.parametrize(
    ("output", "method", "message"),
    [
        ("out.csv", "xing", "learns from author_id"),
        ("out.csv", "lerned", "Did you mean 'learned'"),
        ("out.xlsx", "idf", "parquet"),
    ],
)
def test_bad_options_write_nothing(tmp_path, output, method, message):
    with pytest.raises(InputError, match=message):
        run(EXAMPLE, "-o", tmp_path / output, "--method", method)
    assert not list(tmp_path.iterdir())
