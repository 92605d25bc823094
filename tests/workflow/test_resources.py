"""What the rules ask a scheduler for, and the environment that they name."""

import os
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from tiny_workflow import CONFIG, with_space
from workflow_runs import METRICS, ROOT

from hubless.pipeline.planning import make_plan
from hubless.pipeline.resources import request

FIT = "results/experiments/words/fit/{}.parquet"


@pytest.fixture(autouse=True)
def in_a_finished_run(finished, monkeypatch):
    monkeypatch.chdir(finished)


def asked(config, output, attempt=1):
    plan = make_plan(config, ROOT)
    return request(plan, plan.jobs[output], attempt)


def is_more(request, other):
    return all(one > another for one, another in zip(request, other, strict=True))


def test_a_request_grows_with_the_input_the_mapping_and_the_attempt():
    config = CONFIG | {"methods": ["ridge-yx", "auto"]}
    small = asked(config, FIT.format("ridge-yx"))
    os.truncate("results/spaces/listed.parquet", 10**9)
    large = asked(config, FIT.format("ridge-yx"))
    assert is_more(large, small)
    assert is_more(asked(config, FIT.format("auto")), large)
    assert asked(config, FIT.format("ridge-yx"), attempt=3) == (4 * large[0], 4 * large[1])


@pytest.mark.parametrize("output", ["generated/source", "fit/ridge-yx"])
def test_a_request_grows_with_generated_data(output):
    small, large = (
        asked(
            CONFIG
            | {"run": ["made"], "experiments": {"made": {"task": "synthetic", "size": size}}},
            f"results/experiments/made/{output}.parquet",
        )
        for size in (100, 1_000_000)
    )
    assert is_more(large, small)


def test_the_head_of_a_large_file_needs_little_memory():
    os.truncate("data/listed.vec", 6 * 10**9)
    space = "results/spaces/listed.parquet"
    assert asked(CONFIG, space)[0] > 6000
    assert asked(with_space("listed", vectors="listed.vec", limit=10_000), space)[0] < 2000


def test_the_comparison_names_the_one_job_past_its_request(finished):
    (finished / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    command = [sys.executable, "-m", "benchmarks.resources", finished]
    command += ["--configfile", finished / "config.yaml"]
    benchmark = finished / "results" / "benchmarks" / "fit" / "words" / "ridge-yx.tsv"
    benchmark.write_text("s\tmax_rss\n1.5\t99999\n")
    shown = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert shown.returncode == 1, shown.stderr
    assert re.search(r"\n1 of \d+ jobs used more .* fit/words/ridge-yx\n", shown.stdout)


def test_under_conda_a_job_runs_this_library_with_the_environments_python(finished):
    plan = make_plan(CONFIG, ROOT)
    plan.uses_conda = True
    python = finished / "bin" / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nrealpath "$PYTHONPATH"/*\n')
    python.chmod(0o755)
    path = {"PATH": f"{python.parent}:{os.environ['PATH']}"}
    shown = subprocess.check_output(plan.command(METRICS)({}, 1), shell=True, env=path, text=True)
    assert shown == f"{ROOT.resolve() / 'src' / 'hubless'}\n"


def test_the_conda_file_has_the_ranges_of_pyproject():
    def ranges(requirements):
        parts = (
            re.fullmatch(r"(?:python-)?([\w-]+?)(?:-base)?([<>=].*)?", r) for r in requirements
        )
        return {part[1].replace("_", "-"): part[2] for part in parts}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "workflow" / "envs" / "hubless.yaml").read_text())
    *conda, pip = environment["dependencies"]
    wanted, listed = ranges(project["dependencies"]), ranges(conda + pip["pip"])
    not_for_jobs = {"snakemake", "typer", "rich"}
    assert {name: listed.get(name) for name in wanted.keys() - not_for_jobs} == {
        name: wanted[name] for name in wanted.keys() - not_for_jobs
    }
