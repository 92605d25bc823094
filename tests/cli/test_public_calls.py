"""Each command gives what its public call gives. That of `encode` is in tests/encoding."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import hubless
from hubless.cli.app import JOBS, app

TESTS = Path(__file__).parents[1]
SPACES = "source.parquet", "target.parquet"
MOVE = "old.parquet", "done.parquet", "asked.parquet", "asked-before.parquet"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for part in ("inputs", "stored"):
        shutil.copytree(TESTS / "release/8684e1b" / part, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def written(line):
    run(f"{line} -o out.parquet")
    return pl.read_parquet("out.parquet")


def frames(*names):
    """The call is given polars and pandas frames in turn, where the command has files."""
    read = list(map(pl.read_parquet, names))
    return [frame.to_pandas() if place % 2 else frame for place, frame in enumerate(read)]


def same_file(one, other):
    return Path(one).read_bytes() == Path(other).read_bytes()


@pytest.mark.parametrize(
    ("line", "files", "options"),
    [
        ("train.tsv --seed 3", SPACES, {"pairs": "train.tsv", "random_state": 3}),
        ("--same-space", ("asked-before.parquet", "old.parquet"), {"same_space": True}),
        ("--method eszsl", ("examples.parquet", "classes.parquet"), {"method": "eszsl"}),
    ],
)
def test_fit(line, files, options):
    run(f"fit {' '.join(files)} {line} -o command")
    hubless.fit(*frames(*files), **options).save("call")
    assert same_file("command", "call")


def test_evaluate():
    printed = run(f"evaluate model.parquet {' '.join(SPACES)} test.tsv --candidates test --json")
    matcher, pairs = hubless.Matcher.load("model.parquet"), hubless.read_pairs("test.tsv")
    with pytest.warns(hubless.HublessWarning, match="1 of 41 pairs are left out"):
        found = hubless.evaluate(matcher, *frames(*SPACES), pairs, candidates="test")
    assert json.loads(printed) == found


def test_diagnose():
    printed = run("diagnose old.parquet asked-before.parquet --cosine --sample 50 --json")
    spaces = frames("old.parquet", "asked-before.parquet")
    assert json.loads(printed) == hubless.diagnose(*spaces, cosine=True, sample=50)


def test_match():
    line, keys = f"match model.parquet {' '.join(SPACES)} --candidates some.txt", ["s9", "s2"]
    some = Path("some.txt").read_text().split()
    found = hubless.match("model.parquet", *frames(*SPACES), keys, 3, candidates=some)
    assert_frame_equal(written(f"{line} s9 s2 -k 3"), found)
    found = hubless.match("model.parquet", *SPACES, one_to_one=True, candidates="some.txt")
    assert len(found) == 150
    assert_frame_equal(written(f"{line} --one-to-one"), found.drop_nulls())


def test_index_and_search():
    run("index model.parquet target.parquet -o command")
    source, target = frames(*SPACES)
    index = hubless.Index("model.parquet", target)
    assert_frame_equal(written("search command source.parquet -k 4"), index.match(source, 4))


def test_export():
    run(f"export model.parquet {' '.join(SPACES)} -o command --uncorrected")
    hubless.export("model.parquet", *frames(*SPACES), "call", uncorrected=True)
    names = [path.name for path in Path("command").iterdir()]
    assert [same_file(f"command/{name}", f"call/{name}") for name in names] == [True] * 4


@pytest.mark.parametrize("candidates", ["all", "unseen"])
def test_classify(candidates):
    line = "classify class-model.parquet test-examples.parquet classes.parquet"
    line += f" --candidates {candidates}"
    examples, classes = frames("test-examples.parquet", "classes.parquet")
    classifier = hubless.ZeroShotClassifier.load("class-model.parquet", classes)
    answers, summary = classifier.classify(examples, candidates=candidates)
    assert_frame_equal(written(line), answers)
    assert json.loads(run(f"{line} --json")) == summary
    if candidates == "all":
        assert answers.filter(rank=1)["class"].to_list() == classifier.predict(examples).tolist()


def test_migrate_adapt_and_halfway():
    line = "migrate {} {} --queries {} --old-queries {} --qrels qrels.tsv".format(*MOVE)
    printed = run(f"{line} -o command --order order.parquet --json")
    old, new, queries, old_queries = frames(*MOVE)
    qrels = hubless.read_pairs("qrels.tsv")
    migration = hubless.migrate(old, new, queries, old_queries, qrels, order=True)
    migration.save("call")
    assert json.loads(printed) == migration.report_
    assert same_file("command", "call")
    assert_frame_equal(pl.read_parquet("order.parquet"), migration.order_)

    run("adapt command asked.parquet -o adapted.parquet")
    np.testing.assert_equal(hubless.read_vectors("adapted.parquet"), migration.adapt(queries))
    line = "halfway command {0} {2} --new {1} --old-queries {3}".format(*MOVE)
    assert_frame_equal(written(line), migration.match(queries, old, new, old_queries))


def test_disambiguate():
    records = pl.read_csv(TESTS.parent / "examples/records.csv", infer_schema=False)
    records.write_csv("records.csv")
    summary = json.loads(run("disambiguate records.csv -o out.parquet --json"))
    for given in ("records.csv", records, [records.to_pandas()]):
        result = hubless.disambiguate(given)
        assert_frame_equal(pl.read_parquet("out.parquet"), result.records)
        assert_frame_equal(pl.read_parquet("out.people.parquet"), result.people)
        assert summary == result.summary
    assert hubless.disambiguate(records, random_state=-(2**32)).summary == summary
    assert hubless.disambiguate(records, random_state=None).records.height == records.height


def test_help_lists_every_command_under_its_job_with_its_whole_summary():
    words = " ".join(run("--help").split())
    for job, commands in JOBS.items():
        lines = [f"{one.__name__} {one.__doc__.splitlines()[0]}" for one in commands]
        assert f"{job}: {' '.join(lines)}" in words
    assert sum(map(len, JOBS.values())) == len(app.registered_commands)
