import polars as pl
import pytest
from typer.testing import CliRunner

import hubless
from hubless.cli.app import app
from hubless.datasets.authors import generate_records


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = generate_records(0, 2, 30, 5)
    table.with_columns(title="[red]\x1b]0;x\x07 " + pl.col("title")).write_csv("in.csv")


def review(typed="", *options):
    arguments = ["review", "in.csv", "--decisions", "d.csv", *options]
    result = CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_answers_are_saved_and_undone_and_titles_stay_text():
    shown = review("u\ny\nwhat\nn\nu\nk\nn\n")
    assert "nothing to undo" in shown
    assert "[red]" in shown
    assert not {"\x1b", "\x07"} & set(shown)
    saved = pl.read_csv("d.csv")
    assert saved["same"].to_list() == [True, False]
    assert saved[0].drop("same").equals(hubless.disambiguate("in.csv").questions())
    skipped = hubless.disambiguate("in.csv", saved[0]).questions()
    assert not saved[1].drop("same").equals(skipped)
    review("y\nq\n")
    assert pl.read_csv("d.csv")[:2].equals(saved)


def test_questions_are_answered_in_a_spreadsheet():
    review("", "--write", "2")
    review("", "--write", "2")
    asked = pl.read_csv("d.csv", infer_schema=False)
    assert asked[:, :4].equals(hubless.disambiguate("in.csv").questions(4))
    answered = asked.with_columns(same=pl.Series(["Yes", None, "FALSE", None]), note=pl.lit("mine"))
    answered.write_csv("d.csv", separator=";", include_bom=True, line_terminator="\r\n")
    assert hubless.disambiguate("in.csv", "d.csv").summary["decisions"] == 2
    review("n\n")
    assert pl.read_csv("d.csv")["note"].to_list() == ["mine"] * 4 + [None]


def test_a_few_answers_halve_the_error():
    table = pl.read_csv("in.csv")
    author = dict(table.select("record_id", "author_id").rows())
    asking = hubless.Review("in.csv", "d.parquet")
    for _ in range(15):
        question = asking.question()
        first, second = (author[question.decision[key]] for key in ("record_a", "record_b"))
        asking.answer(question, first == second)
    before, after = (
        hubless.disambiguate("in.csv", one).summary["pooled"]["f"] for one in (None, "d.parquet")
    )
    assert 1 - after < (1 - before) / 2
