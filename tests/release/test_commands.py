"""The release's commands, run in order: each prints what the release printed."""

import json
import re
import shutil
from pathlib import Path

import pytest
from pretrained import require_models
from typer.testing import CliRunner

from hubless.cli.app import app

RELEASE = Path(__file__).with_name("8684e1b")
PRINTED = json.loads((RELEASE / "commands.json").read_text("utf-8"))
DECIMAL = re.compile(r"-?\d+\.\d+(?:e-?\d+)?")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(RELEASE / "inputs", tmp_path, dirs_exist_ok=True)
    shutil.copy(Path(__file__).parents[2] / "examples" / "records.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def assert_holds(now, then):
    """JSON may gain keys, and its prose may be reworded."""
    if isinstance(then, dict):
        for key in then.keys() - ({"verdict"} if "routes" in then else set()):
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-3, abs=1e-4)
    else:
        assert now == then


def check(line):
    now, then = run(*line.split()), PRINTED[line]
    if "--json" in line:
        assert_holds(json.loads(now), json.loads(then))
    elif then is not None:
        assert DECIMAL.sub("#", now) == DECIMAL.sub("#", then), line
        assert_holds(*(list(map(float, DECIMAL.findall(text))) for text in (now, then)))


def test_every_command_prints_what_it_did(monkeypatch):
    # The release kept the sample queries themselves, which alone moves the scores of a new fit.
    monkeypatch.setattr("hubless.matching.reference.stand_ins", lambda queries: queries)
    # It also corrected hubs whether or not the sample showed any.
    monkeypatch.setattr("hubless.matching.sample.SampleEvidence.calls_for_correction", True)
    for line in PRINTED:
        check(line)


def test_the_commands_print_the_same_from_the_files_that_the_release_saved():
    shutil.copytree(RELEASE / "stored", ".", dirs_exist_ok=True)
    lines = [
        line
        for line in PRINTED
        if re.match(r"(evaluate|match|classify|halfway) (model|class-model|migration)|search", line)
    ]
    assert len(lines) == 10
    for line in lines:
        check(line)


@pytest.mark.slow
def test_a_saved_model_still_encodes_a_typed_query():
    require_models("sentence-transformers/all-MiniLM-L6-v2")
    stored = [str(RELEASE / "stored" / f"encoded{name}.parquet") for name in ("-model", "")]
    printed = run("match", stored[0], "How often should I oil a chain?", stored[1], "-k", "1")
    assert printed.splitlines()[1].split("\t")[2] == "b"
