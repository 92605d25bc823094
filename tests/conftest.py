import os
import shutil
import sys
import tempfile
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


def pytest_configure(config):
    """Every process from here on, the workers too, begins with tests/startup/sitecustomize.py."""
    if hasattr(config, "workerinput"):
        return
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    patch.setenv("PYTHONPATH", str(Path(__file__).with_name("startup")), prepend=os.pathsep)
    if sys.platform == "linux" and not config.getoption("--cold", False):
        servers = tempfile.TemporaryDirectory(prefix="warm-", dir="/tmp")  # short, for sockets
        config.add_cleanup(servers.cleanup)
        patch.setenv("WARM_SERVERS", servers.name)
        patch.setenv("WARM_OWNER", str(os.getpid()))


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="fork no process from a warm server")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, as Slurm's tests mostly wait."""
    return os.cpu_count() + 1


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
    """The long files go first, so that the workers end together."""
    long = ("tests/test_manual.py", "tests/workflow/", "tests/release/", "tests/reporting/")
    long += ("tests/encoding/", "tests/matching/", "tests/names/")
    items.sort(key=lambda item: ("slurm" not in item.keywords, not item.nodeid.startswith(long)))
