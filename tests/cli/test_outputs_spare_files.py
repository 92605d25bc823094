"""No output replaces an input, another kind of file, or a file that the user did not name."""

import shutil
from pathlib import Path

import pytest
from toy_models import two_models
from typer.testing import CliRunner

from hubless.cli.app import app
from hubless.formats.spaces import Space, write_space

EXAMPLES = Path(__file__).parents[2] / "examples"
FIT = "fit de.vec en.vec test.tsv --method ridge-yx -o"


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES / "words", ".", dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "export.csv", ".")
    corpus, keys = two_models(100, 40), [f"d{row}" for row in range(100)]
    write_space("old.parquet", Space(keys, corpus.old))
    write_space("new/1.parquet", Space(keys[:50], corpus.new[:50]))
    write_space("asked.parquet", Space(keys[:40], corpus.new_queries))
    Path("authors.people.csv").write_text("name,phone\nAda,1\n")
    Path("source.vec").write_text("mine 1 2\n")
    assert run(f"{FIT} model.parquet").exit_code == 0


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} train.tsv",
        f"{FIT} old.parquet",
        "match model.parquet de.vec en.vec Hund -o old.parquet",
        "migrate old.parquet new --queries asked.parquet -o new/1.parquet",
        "migrate old.parquet new --queries asked.parquet -o new/2.parquet",
        "migrate old.parquet new --queries asked.parquet --order model.parquet",
        "encode train.tsv --model any -o model.parquet",
        "disambiguate export.csv -o authors.csv",
        "export model.parquet de.vec en.vec -o .",
    ],
)
def test_it_is_refused_and_nothing_changes(line):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before, result = contents(), run(line)
    assert result.exit_code == 2
    assert "would be lost" in result.stderr or "inside the input" in result.stderr
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} my.model",
        "match model.parquet de.vec en.vec Hund -o answers.parquet",
        "match model.parquet de.vec en.vec Hund -o run.trec",
        "disambiguate export.csv -o people.csv",
        "export model.parquet de.vec en.vec -o mapped",
    ],
)
def test_a_command_replaces_its_own_output(line):
    assert [run(line).exit_code for _ in range(2)] == [0, 0]


def test_a_url_as_an_input_is_not_shown():
    result = run("diagnose https://me:secret@host.invalid/a.vec?token=secret")
    assert result.exit_code == 2
    assert "secret" not in result.output
