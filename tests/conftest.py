import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the benchmark data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """A folder that the first worker to ask fills with `make`, and that no test may change."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def folder(name, make):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.made").exists():
                shutil.rmtree(shared / name, ignore_errors=True)
                (shared / name).mkdir()
                make(shared / name)
                (shared / f"{name}.made").touch()
        return shared / name

    return folder


def pytest_collection_modifyitems(items):
    """The long files go first, so that the workers end together.

    Slurm's leads: it mostly waits, which leaves a core to the installs that CI starts before it.
    """
    long = ("tests/test_manual.py", "tests/workflow/", "tests/release/")
    items.sort(key=lambda item: ("slurm" not in item.keywords, not item.nodeid.startswith(long)))
