import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import typer
from toy_exports import generate_export
from typer.testing import CliRunner

import hubless
from hubless import InputError
from hubless.cli.disambiguate import disambiguate
from hubless.datasets.authors import generate_records
from hubless.encoding import encoders
from hubless.errors import EXTRAS
from hubless.formats.encoded import TEXTS, Origin
from hubless.formats.items import Encoded

EXAMPLE = Path(__file__).parents[2] / "examples" / "records.csv"


def run(*arguments):
    app = typer.Typer()
    app.command()(disambiguate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_example_comes_back_whole_with_its_authors(tmp_path):
    summary = json.loads(run(EXAMPLE, "-o", tmp_path / "out.parquet", "--json").stdout)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert written.drop("record_id", "cluster", "person", "confidence").equals(
        pl.read_csv(EXAMPLE, infer_schema=False)
    )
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


def test_a_second_file_sums_up_each_person(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Writers,Title,Journal,Year\n"
        "Ada Quill; Bo Li,Column stores,Data,2001\n"
        "Quill A.; Li B.; =Do C.,Column indexes,Data,2004\n"
    )
    (tmp_path / "b.ris").write_text(
        "TY  - JOUR\nAU  - Ada Quill\nTI  - Reefs\nPY  - 2007\nER  - \n"
    )
    files = tmp_path / "a.csv", tmp_path / "b.ris"
    run(*files, "-o", tmp_path / "out.csv", "--column", "authors=Writers")
    assert pl.read_csv(tmp_path / "out.csv")["cluster"].to_list() == [1, 2, 1, 2, 3, 1]
    people = pl.read_csv(tmp_path / "out.people.csv", infer_schema=False)
    assert people.drop("person", "doubtful", "doubtful_rows").row(0, named=True) == {
        "cluster": "1",
        "name": "A. Quill",
        "records": "3",
        "first_year": "2001",
        "last_year": "2007",
        "name_forms": "Ada Quill (2); Quill A. (1)",
        "coauthors": "'=Do C. (1); Bo Li (1); Li B. (1)",
        "venues": "Data (2)",
    }


def test_the_doubtful_rows_hold_more_than_their_share_of_mistakes(tmp_path):
    generate_records(0, 6, 60, 12).write_csv(tmp_path / "in.csv")
    run(tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--people", tmp_path / "who.parquet")
    people = pl.read_parquet(tmp_path / "who.parquet").drop_nulls("doubtful_rows")
    listed = pl.DataFrame(
        {"cluster": cluster, "row": row}
        for cluster, rows in people["cluster", "doubtful_rows"].rows()
        for row in rows.split()
    )
    assert listed.height == people["doubtful"].sum()
    main_author = pl.col("author_id").mode().sort().first().over("cluster")
    rows = pl.read_csv(tmp_path / "out.csv").with_columns(wrong=pl.col("author_id") != main_author)
    doubtful = rows[listed["row"].cast(pl.Int64) - 1]
    assert doubtful["cluster"].equals(listed["cluster"])
    assert doubtful["wrong"].mean() > 2 * rows["wrong"].mean()


def test_one_name_is_reported_as_it_is_clustered_among_all(tmp_path):
    generate_records(0, 3, 30, 4).write_csv(source := tmp_path / "in.csv")
    run(source, "-o", tmp_path / "all.csv")
    everyone = pl.read_csv(tmp_path / "all.csv")
    name = everyone["name"][-1]
    summary = json.loads(run(source, "-o", tmp_path / "one.csv", "--name", name, "--json").stdout)
    one, theirs = pl.read_csv(tmp_path / "one.csv"), everyone.filter(name=name)
    assert [row["name"] for row in summary["names"]] == [name]
    assert one.equals(theirs.with_columns(pl.col("cluster").rank("dense").cast(pl.Int64)))
    with pytest.raises(InputError, match=r"no record has the name Z\. Nobody\. Among"):
        run(source, "-o", tmp_path / "none.csv", "--name", "Z. Nobody")


def test_a_model_is_given_each_title_once(tmp_path, monkeypatch):
    asked = []

    class Letters:
        batch_size, origin = 7, Origin("letters", "1", "", TEXTS)

        def __call__(self, texts):
            asked.extend(texts)
            return [Encoded(np.array([text.count(c) for c in "aeiou"], "f4")) for text in texts]

    monkeypatch.setitem(EXTRAS, "encode", ())
    monkeypatch.setattr(encoders, "load_encoder", lambda *_: Letters())
    (export := generate_export(60)).write_csv(tmp_path / "in.csv")
    arguments = tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--model", "letters"
    assert json.loads(run(*arguments, "--json").stdout)["f"] > 0.9
    assert sorted(asked) == sorted(export["Title"])
    assert hubless.encode(["a", "aaa", "aa"], "letters").matrix[:, 0].tolist() == [1, 3, 2]
    with pytest.raises(InputError, match="only the method profiles uses a model"):
        run(*arguments, "--method", "idf")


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
