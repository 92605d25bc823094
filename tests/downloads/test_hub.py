"""A folder of a data set, from a loopback server that answers as the Hugging Face Hub."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest
from loopback import Fault, serve

from hubless.downloads import fetching
from hubless.downloads.addresses import cache_path
from hubless.downloads.checksums import listed_shards
from hubless.errors import InputError

ADDRESS = f"hf://datasets/some/corpus@{'a' * 40}/text.xx"
SHARDS = {f"train-{number}.parquet": b"PAR1" + bytes([number]) * 100 for number in range(3)}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    (tmp_path / "hub" / "text.xx").mkdir(parents=True)
    for name, content in SHARDS.items():
        (tmp_path / "hub" / "text.xx" / name).write_bytes(content)
    with serve(tmp_path / "hub") as server:
        for variable, value in (server.as_hub | {"HF_HUB_DISABLE_TELEMETRY": "1"}).items():
            monkeypatch.setenv(variable, value)
        yield server


def fetch(*arguments):
    """In a new process, as huggingface_hub reads its endpoint when it is imported."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(fetching.fetch, *arguments).result()


def test_the_shards_are_listed_and_fetched_once(hub, tmp_path):
    folder = tmp_path / cache_path(ADDRESS)
    fetch(ADDRESS, folder, None)
    assert {shard.name: shard.read_bytes() for shard in listed_shards(folder)} == SHARDS
    assert all("hubless/0." in headers["User-Agent"] for _, headers in hub.requests)
    hub.requests.clear()
    fetch(ADDRESS, folder, None)
    assert not hub.requests
    listed_shards(folder)[1].write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"train-1\.parquet: was deleted, damaged or replaced"):
        fetch(ADDRESS, folder, None)


def test_a_wrong_shard_leaves_no_folder_and_the_next_call_resumes(hub, tmp_path):
    hub.faults += [Fault(), Fault(), Fault(body=bytes(104))]
    with pytest.raises(InputError, match="another size or SHA-256"):
        fetch(ADDRESS, tmp_path / "corpus", None)
    assert not (tmp_path / "corpus").exists()
    hub.requests.clear()
    fetch(ADDRESS, tmp_path / "corpus", None)
    assert len(listed_shards(tmp_path / "corpus")) == 3
    assert len(hub.requests) == 1 + 2


@pytest.mark.parametrize(("status", "cause"), [(403, "403.*HUBLESS_CONTACT"), (404, "404. Get")])
def test_a_refusal_names_the_remedy(hub, tmp_path, status, cause):
    hub.faults.append(Fault(status=status))
    with pytest.raises(InputError, match=f"{cause}.*by hand in .*corpus"):
        fetch(ADDRESS, tmp_path / "corpus", None)
