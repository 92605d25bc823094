import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from hubless import HublessWarning, InputError, read_vectors
from hubless.formats.atomic import atomic_output, write_text
from hubless.formats.paths import check_output
from hubless.formats.spaces import Space
from hubless.formats.spreadsheets import write_rows
from hubless.formats.vectors.writing import write_word2vec_text

KILLED_WRITER = """
import os, sys
from hubless.formats.atomic import atomic_output
with atomic_output(sys.argv[1]) as outer, atomic_output(outer) as inner:
    inner.write_text("half")
    os._exit(9)
"""


def test_a_failed_write_changes_nothing(tmp_path):
    write_text(tmp_path / "out", "old")
    with pytest.raises(InputError, match="cannot be written"), atomic_output(tmp_path / "out") as s:
        s.write_text("half")
        raise OSError("disk full")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_writes_through_a_link_and_keeps_the_mode(tmp_path):
    (tmp_path / "link").symlink_to("store/real")
    write_text(tmp_path / "link", "old")
    (tmp_path / "store/real").chmod(0o600)
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "store/real").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "store/real").stat().st_mode) == 0o600


def test_a_new_file_gets_the_usual_mode(tmp_path):
    write_text(tmp_path / "ours", "")
    (tmp_path / "usual").touch()
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_streams_to_a_fifo(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_output(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        write_rows(pipe, pl.DataFrame({"a": [1], "b": ["x"]}))
    assert received.result() == "a\tb\n1\tx\n"
    assert pipe.is_fifo()


def test_the_next_write_clears_up_after_a_killed_writer_but_spares_a_living_one(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "out"], check=False)
    [left] = tmp_path.iterdir()
    with atomic_output(tmp_path / "out") as scratch:
        assert not left.exists()
        scratch.write_text("slow")
        write_text(tmp_path / "out", "quick")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "slow"}


def test_keys_stay_distinct_in_word2vec_text(tmp_path):
    keys = ["New York", "New_York", "New\tYork", "New_York_2", "a b"]
    with pytest.warns(HublessWarning, match="3 keys .* 2 would repeat.*'New_York_3'"):
        write_word2vec_text(tmp_path / "out.vec", Space(keys, np.eye(5, dtype=np.float32)))
    written = read_vectors(tmp_path / "out.vec").keys
    assert written == ["New_York_3", "New_York", "New_York_4", "New_York_2", "a_b"]
