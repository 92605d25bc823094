import shutil

import pytest
from tiny_workflow import CONFIG, write_data
from workflow_runs import METRICS, read_metrics, snakemake


@pytest.fixture(scope="session")
def clean_run(made_once):
    """The folder of one undisturbed run of the tiny study."""

    def make(folder):
        write_data(folder / "data")
        run = snakemake(folder, CONFIG, METRICS, cold=True)
        assert run.ok, run.output

    return made_once("clean", make)


@pytest.fixture(scope="session")
def clean_figures(clean_run):
    return read_metrics(clean_run)


@pytest.fixture
def finished(clean_run, tmp_path):
    return shutil.copytree(clean_run, tmp_path / "run")


@pytest.fixture
def unstarted(clean_run, tmp_path):
    shutil.copytree(clean_run / "data", tmp_path / "run" / "data")
    return tmp_path / "run"


@pytest.fixture
def trap(tmp_path):
    """The environment in which a run's Python processes spring tests/startup/trap.py."""

    def environment(event, path, action):
        sprung = tmp_path / "sprung"
        sprung.unlink(missing_ok=True)
        return {"TRAP": "\n".join([event, path, action, str(sprung)])}

    return environment
