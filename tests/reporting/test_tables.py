import html
import shutil
import subprocess
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reporting_runs import AWKWARD_NAME, AWKWARD_NOTE

from hubless.formats.folds import FoldScores, PairRows
from hubless.pipeline.describing import describe
from hubless.pipeline.study import Study
from hubless.reporting import latex, markdown
from hubless.reporting.experiments import Experiment
from hubless.reporting.leads import lead_over
from hubless.reporting.matching_tables import families, short_names
from hubless.reporting.table import Cell, Row, Sheet, Table, mark_best, one_line

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD_TEXT = st.text("<>&\\`*_[]()|~$#!{}%^\"' \nab1;é", max_size=12)


def width(text):
    """The columns that `text` takes in a terminal."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


@pytest.fixture(scope="module")
def cells(mixed):
    return pl.read_csv(mixed / "tables" / "table1.csv")


@pytest.fixture(scope="module")
def page(mixed):
    return (mixed / "tables" / "table1.md").read_text("utf-8")


def test_means_and_spreads_are_those_of_the_metrics(mixed, cells):
    keys = ["experiment", "method", "metric"]
    metrics = pl.read_parquet(mixed / "metrics.parquet").group_by(keys)
    expected = metrics.agg(centre=pl.col("value").mean(), deviation=pl.col("value").std())
    both = cells.filter(pl.col("name").is_null()).join(expected, on=keys)
    assert both.height == 2 * 2 * 5 + 3 * 2  # two languages, and the names' two means
    np.testing.assert_allclose(both["mean"], both["centre"])
    np.testing.assert_allclose(both["spread"], both["deviation"])


def test_languages_are_columns_with_a_mean(page, cells):
    for part in ("1a. w-\\*-en: MAP", "1b. w-\\*-en: accuracy", "1c. w-\\*-en: hubness"):
        header = page.split(f"## Table H{part}\n\n")[1].split("\n")[0]
        assert header.replace("|", " ").split() == ["Method", "cs", "de", "Mean"]
    cs, de, mean = cells.filter(table="1a", method="ridge-yx", metric="map")["mean"]
    assert mean == pytest.approx((cs + de) / 2)


def test_a_lead_is_the_difference_of_the_maps_and_lies_in_its_interval(cells):
    own = cells.filter(experiment="w-cs-en")
    usual, proposed = own.filter(metric="map")["mean"]
    lead = own.filter(metric="map_lead").row(0, named=True)
    assert lead["mean"] == pytest.approx(usual - proposed)
    assert lead["low"] < lead["mean"] < lead["high"] < 0


def test_classes_are_resampled_whole():
    def scores(ranks):
        queries = np.arange(400)
        return [
            FoldScores(queries, None, PairRows(queries, queries // 100), np.repeat(ranks, 100), 4)
        ]

    rivals = [scores([1, 1, 2, 2])], [scores([2, 2, 1, 1])]
    words, classes = (lead_over(*rivals, by_class, seed=0) for by_class in (False, True))
    assert (words.groups, classes.groups) == (400, 4)
    assert words.high == pytest.approx(1.96 * 50 / np.sqrt(400), rel=0.1)
    assert (classes.low, classes.high) == (-50, 50)


def test_published_figures_of_other_data_are_marked(page, cells):
    published = cells.drop_nulls("published")
    assert set(published.filter(other_data=False)["experiment"]) == {"w-cs-en"}
    assert published.filter(method="ridge-yx", metric="map")["published"].to_list() == [
        40.8,
        30.3,
        35.55,
    ]
    assert published.filter(experiment="authors").select("name", "method", "published").rows() == [
        ("J. Smith", "learned", 0.417),
        ("J. Smith", "idf", 0.27),
    ]
    assert "(40.8)" in page
    assert "published by Shigeto et al. (2015) or Oyama and Tanaka" in page
    assert "(30.3†)" in page
    assert "(0.417†)" in page
    assert "† Published for other data" in page
    assert "The data of w-de-en stands in" in page


@pytest.mark.parametrize(
    ("own", "top", "published"),
    [
        ({}, {}, "synthetic"),
        ({}, {"disjoint_folds": True, "folds": 5}, "synthetic"),
        ({}, {"disjoint_folds": True}, None),
        ({}, {"test_share": 0.5}, None),
        ({"size": 400, "published": "synthetic"}, {}, None),
        ({"candidates": "all"}, {}, None),
    ],
)
def test_only_the_papers_synthetic_task_is_the_papers(own, top, published):
    experiments = {"s": {"task": "synthetic", **own}}
    study = Study({"run": ["s"], "methods": ["cca"], "experiments": experiments, **top})
    assert describe(study, "s")["published"] == published


def test_a_table_says_where_its_data_came_from(page):
    assert "Sources: cs.parquet, en.parquet, pairs.tsv, de.parquet." in page
    assert "Pairs out of vocabulary: 3." in page
    assert page.count("Training pairs: 240. Queries: 60. Candidates (the test targets): 60.") == 4
    assert "Names: 2. Records: 30." in page


def test_a_choice_at_an_end_of_its_grid_is_reported(mixed, page):
    assert "the lowest penalty of ridge-xy" in page
    chosen = pl.read_csv(mixed / "tables" / "tuning.csv").filter(
        mapping="ridge-xy", setting="penalty"
    )
    assert set(chosen.select("value", "at_end").rows()) == {(1, "lowest")}
    assert "penalty 1 (the lowest tried)" in (mixed / "tables/tuning.md").read_text("utf-8")


def test_methods_that_see_more_are_marked(page, cells):
    assert "Sinkhorn (needs all queries)" in page
    assert "xing (uses labels)" in page
    assert set(cells.drop_nulls("mark").select("method", "mark").rows()) == {
        ("ridge-yx+sinkhorn", "needs all queries"),
        ("xing", "uses labels"),
    }


def test_tuning_lists_each_fold(mixed):
    chosen = pl.read_csv(mixed / "tables" / "tuning.csv")
    penalties = chosen.filter(experiment="w-cs-en", mapping="ridge-yx", setting="penalty")
    assert penalties["fold"].to_list() == [0, 1]
    assert f"penalty {penalties['value'][0]:.3g}" in (mixed / "tables/tuning.md").read_text("utf-8")


@pytest.mark.parametrize(("metric", "best"), [("map", [0, 1, 1]), ("n1", [1, 0, 0])])
def test_the_best_is_the_highest_map_or_the_lowest_skewness(metric, best):
    rivals = [Cell("e", "m", metric, value) for value in (1, 2.001, 2.002)]
    mark_best(rivals)
    assert [cell.best for cell in rivals] == best


def test_families_share_a_target_or_else_a_source():
    def pairs(name, methods=("cca",)):
        return Experiment(name, "pairs", list(methods), spaces=name.split("-"))

    experiments = [*map(pairs, ["cs-en", "en-cs", "de-en", "en-de"]), pairs("fr-en", ["sae"])]
    found = [[one.name for one in family] for family in families(experiments)]
    assert found == [["cs-en", "de-en"], ["en-cs", "en-de"], ["fr-en"]]
    assert short_names(["awa", "awa-glove"]) == ("awa, awa-glove", ["awa", "awa-glove"])


def test_letters_go_on_after_z():
    sheet = Sheet.lettered(1, "", "", [Table("", [], []) for _ in range(28)])
    assert [table.number for table in sheet.tables[-3:]] == ["1z", "1aa", "1ab"]


def test_markdown_is_aligned_and_keeps_text_as_text(page):
    grids = [block.split("\n") for block in page.split("\n\n") if block.startswith("|")]
    assert [len(set(map(width, grid))) for grid in grids] == [1] * 5
    rendered = RENDERER.render(page)
    assert rendered.count("<table>") == 5
    assert html.escape(AWKWARD_NAME) in rendered
    assert html.escape(one_line(AWKWARD_NOTE)) in rendered
    assert "\x1b" not in page


@given(AWKWARD_TEXT)
def test_any_text_survives_a_markdown_cell(text):
    rendered = RENDERER.render(f"| a {markdown.escape(text)} b |\n| --- |")
    shown = rendered.split("<th>")[1].split("</th>")[0]
    assert "<" not in shown
    assert html.unescape(shown) == f"a {one_line(text)} b"


@given(st.text())
def test_latex_is_ascii(text):
    assert latex.escape(text).isascii()


def test_csv_holds_no_formula(cells):
    assert f"'{AWKWARD_NAME}" in cells["experiment"]
    assert AWKWARD_NAME not in cells["experiment"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_compiles_alone_and_inside_a_paper(mixed, tmp_path):
    for table in (mixed / "tables").glob("*.tex"):
        shutil.copy(table, tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\input{claims}\input{table1}\input{tuning}\input{theory}\typeout{went on}\end{document}"
    )
    for name in ("table1", "paper"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
        assert run.returncode == 0, run.stdout
    assert "went on" in run.stdout
    assert r"\newlabel{tab:table1-w-en-MAP}" in (tmp_path / "paper.aux").read_text()
    assert "multiply defined" not in run.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_compiles_with_any_letter_and_any_number_of_rows(tmp_path):
    letters = "".join(map(chr, range(0x3000)))
    lead = Cell("e", "m", "map_lead", -1.0, p_holm=0.005)
    tables = [Table("«ą þ»", ["a", "b"], 80 * [Row("é", [lead])])]
    tables += [Table("t", ["a"], [], [letters[at : at + 100]]) for at in range(0, 0x3000, 100)]
    code = latex.as_latex(Sheet.lettered(1, "All", "", tables), "all")
    assert code.count("$-$1.0$^{**}$") == 80
    (tmp_path / "all.tex").write_text(code)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert run.returncode == 0 and "Float too large" not in run.stdout, run.stdout[-2000:]
