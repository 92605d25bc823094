"""`hubless fit EXAMPLES CLASSES` and `hubless classify`, on vectors."""

import io
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from toy_classes import halves, toy_classes
from typer.testing import CliRunner

from hubless.cli.app import app
from hubless.formats.encoded import Origin, encoded_rows, write_encoded
from hubless.formats.examples import one_row_per_class, read_examples
from hubless.formats.spaces import Space, write_space

NAMES = ["=1+1", "007", "null", *(f"class {row}" for row in range(17))]
TRAIN, TEST = halves(toy_classes(20, 20), unseen=4)
ORIGIN = Origin("a/model", "1" * 40, "", "photos")


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def classify(*options, examples="test.parquet", classes="classes.parquet", status=0):
    return run("classify", "model.parquet", examples, classes, *options, status=status)


def names_of(examples):
    return [NAMES[row] for row in examples.right]


def write(path, matrix, classes, origin=ORIGIN):
    rows = encoded_rows([f"e{row}" for row in range(len(matrix))], matrix, classes)
    write_encoded(path, [rows], matrix.shape[1], classes is not None, origin._asdict())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("classes")


@pytest.fixture(autouse=True)
def files(folder, monkeypatch):
    monkeypatch.chdir(folder)
    if not Path("model.parquet").exists():
        write("train.parquet", TRAIN.x, names_of(TRAIN))
        write("test.parquet", TEST.x, names_of(TEST))
        write_space("classes.parquet", Space(NAMES, TRAIN.labels))
        fitted = run("fit", "train.parquet", "classes.parquet", "-o", "model.parquet")
        assert f"to {len(TRAIN.x)} pairs" in fitted.stdout


def test_the_figures_are_those_of_the_answers():
    figures = json.loads(classify("--json", "-o", "answers.parquet").stdout)
    answers = pl.read_parquet("answers.parquet")
    assert len(answers) == 5 * len(TEST.x)
    assert set(answers.filter(~pl.col("seen"))["class"]) == set(NAMES[:4])
    best = answers.filter(rank=1).with_columns(hit=100 * (pl.col("class") == pl.col("truth")))
    by_class = dict(best.group_by("truth").agg(pl.mean("hit")).rows())
    unseen, seen = (np.mean([by_class[name] for name in part]) for part in (NAMES[:4], NAMES[4:]))
    assert min(seen, unseen) > 30
    assert [figures[name] for name in ("macro_acc1", "seen", "unseen", "h")] == pytest.approx(
        [np.mean(list(by_class.values())), seen, unseen, 2 * seen * unseen / (seen + unseen)]
    )


def test_among_unseen_classes_only_their_examples_are_scored():
    figures = json.loads(classify("--candidates", "unseen", "--json").stdout)
    assert (figures["scored"], figures["candidates"], "h" in figures) == (40, 4, False)
    printed = pl.read_csv(io.StringIO(classify("--candidates", "unseen").stdout), separator="\t")
    totals = printed.group_by("example").agg(pl.sum("probability"))["probability"]
    np.testing.assert_allclose(totals, 1, atol=1e-3)


def test_examples_without_classes_get_answers_and_no_scores():
    np.save("plain.npy", TEST.x[:3])
    result = classify("-k", "1", examples="plain.npy")
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == ["example", *"012"]
    assert json.loads(classify("--json", examples="plain.npy").stdout)["macro_acc1"] is None


def test_a_class_is_never_a_formula_in_a_spreadsheet():
    classify("-o", "answers.csv")
    assert ",'=1+1," in Path("answers.csv").read_text()


def table(name_column, class_column):
    columns = {name_column: [f"e{row}" for row in range(len(TEST.x))]} if name_column else {}
    frame = pl.DataFrame(TEST.x).with_columns(pl.Series(class_column, names_of(TEST)))
    return pl.DataFrame(columns).hstack(frame) if columns else frame


FORMS = {
    "features.npz": lambda path: np.savez(path, X=TEST.x, labels=names_of(TEST)),
    "keyed.npz": lambda path: np.savez(path, keys=names_of(TEST), vectors=TEST.x),
    "keyed.parquet": lambda path: write_space(path, Space(names_of(TEST), TEST.x)),
    "last.csv": lambda path: table(None, "Label").write_csv(path),
    "named.tsv": lambda path: table("id", "class").write_csv(path, separator="\t"),
    "german.csv": lambda path: Path(path).write_text(
        "Photos;;\n\n" + table("id", "class").write_csv(separator=";").replace(".", ",")
    ),
    "wide.parquet": lambda path: table("file", "category").write_parquet(path),
    "rows.jsonl": lambda path: pl.read_parquet("test.parquet").write_ndjson(path),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_examples_gives_the_same(name):
    FORMS[name](name)
    keys, matrix = examples = read_examples(name)
    assert (len(set(keys)), list(examples.classes)) == (len(TEST.x), names_of(TEST))
    np.testing.assert_allclose(matrix, TEST.x, rtol=1e-6)


def test_classes_are_named_by_their_class_column_and_several_rows_are_averaged():
    labels = TRAIN.labels
    write("described.parquet", np.vstack([labels + 1, labels - 1]), NAMES * 2)
    names, matrix = one_row_per_class(read_examples("described.parquet"), NAMES[4:])
    assert names == NAMES
    np.testing.assert_allclose(matrix, labels, atol=1e-6)
    write("kinds.parquet", labels, ["fruit"] * 20)
    assert one_row_per_class(read_examples("kinds.parquet"), ["e1", "e2"]).keys[:2] == ["e0", "e1"]


def test_examples_of_no_known_class_are_counted_and_left_out():
    write("odd.parquet", TRAIN.x, [None, "clas 3", *names_of(TRAIN)[2:]])
    result = run("fit", "odd.parquet", "classes.parquet", "-o", "odd-model.parquet")
    assert "1 of 160 examples have no class" in result.stderr
    assert "'clas 3'. Did you mean 'class 3'?" in result.stderr
    assert "to 158 pairs" in result.stdout


def test_vectors_of_another_model_or_revision_are_refused():
    assert "warning" not in classify("--json").stderr
    for change in ({"model": "b/model", "revision": "2" * 40}, {"revision": "2"}, {"prompt": "x"}):
        write("other.parquet", TEST.x, None, ORIGIN._replace(**change))
        assert "other.parquet: was encoded" in classify(examples="other.parquet", status=2).stderr


def test_a_model_of_pairs_ranks_without_probabilities():
    Path("pairs.tsv").write_text("".join(f"e{i}\t{n}\n" for i, n in enumerate(names_of(TRAIN))))
    run("fit", "train.parquet", "classes.parquet", "pairs.tsv", "-o", "pairs.parquet")
    result = run("classify", "pairs.parquet", "test.parquet", "classes.parquet", "--json")
    assert "no probabilities" in result.stderr
    assert json.loads(result.stdout)["macro_acc1"] > 30


def test_mistakes_are_named():
    swapped = classify(examples="classes.parquet", classes="test.parquet", status=2)
    assert "Swap EXAMPLES and CLASSES" in swapped.stderr
    assert "does not exist" in classify(examples="a text " * 100, status=2).stderr
    assert "also an input" in classify("-o", "test.parquet", status=2).stderr
    write_space("seen.parquet", Space(NAMES[4:], TRAIN.labels[4:]))
    result = classify("--candidates", "unseen", classes="seen.parquet", status=2)
    assert "all its classes had examples" in result.stderr
    np.save("numbered.npy", TRAIN.labels)
    result = run("fit", "train.parquet", "numbered.npy", "-o", "none.parquet", status=2)
    assert "has none of the classes" in result.stderr


def test_a_word_vector_called_label_is_no_heading():
    Path("words.csv").write_text("label,0.5,1.5\nid,0.25,1.5\ndog,1.5,2.5\n")
    assert read_examples("words.csv").classes == [None] * 3
