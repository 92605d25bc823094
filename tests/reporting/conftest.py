"""Small runs of the workflow's own jobs, in this process, for the reporting tests to read."""

import pytest
from reporting_runs import MIXED, run_jobs, write_data


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """The results of a run with every kind of table and figure, and awkward text throughout."""
    folder = tmp_path_factory.mktemp("mixed")
    write_data(folder)
    return run_jobs(folder, MIXED)
