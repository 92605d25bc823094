"""Saved indexes. Never regenerate `format_1/`: it stands for what users have stored."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from indexes import KEYS, LABELS, assert_same_answers, fitted

from hubless import InputError
from hubless.index import folder
from hubless.index.index import Index


def contents(path):
    return {file: file.is_file() and file.read_bytes() for file in path.rglob("*")}


@pytest.fixture
def saved(tmp_path):
    index = Index(fitted("ridge-yx+csls"), LABELS[:300], KEYS[:300])
    index.save(tmp_path / "index")
    return index, tmp_path / "index"


@pytest.mark.parametrize("keys", [KEYS, np.arange(400) * 2**40], ids=["text", "numbers"])
@pytest.mark.parametrize("method", ["ridge-yx", "cca+nicdm", "ridge-yx+sinkhorn"])
def test_a_loaded_index_answers_changes_and_saves_over_itself(method, keys, tmp_path):
    Index(fitted(method), LABELS[:395], keys[:395]).save(tmp_path)
    loaded = Index.load(str(tmp_path))
    assert isinstance(loaded._backend.columns["vectors"].base, np.memmap)
    assert_same_answers(loaded, Index(fitted(method), LABELS[:395], keys[:395]))
    loaded.save(tmp_path)
    loaded.add(LABELS[395:], keys[395:])
    loaded.save(tmp_path)
    assert_same_answers(Index.load(tmp_path), Index(fitted(method), LABELS, keys))
    assert sorted(path.name[:6] for path in tmp_path.iterdir()) == ["index.", "parts-"]


def test_an_empty_index_saves(tmp_path):
    Index(fitted("ridge-yx"), LABELS[:0]).save(tmp_path)
    loaded = Index.load(tmp_path)
    loaded.add(LABELS, KEYS)
    assert_same_answers(loaded, Index(fitted("ridge-yx"), LABELS, KEYS))


def test_a_save_that_fails_leaves_what_was_there(saved, tmp_path, monkeypatch):
    index, path = saved
    before = contents(tmp_path)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    for destination in (path, tmp_path / "new"):
        with pytest.raises(InputError, match="cannot be written: No space"):
            index.save(destination)
    assert contents(tmp_path) == before


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_save_leaves_the_old_index_and_the_next_one_tidies(saved):
    index, path = saved
    code = """
import os, sys
from hubless.index import folder, index
loaded = index.Index.load(sys.argv[1])
folder._own_checksum = lambda *_: os.kill(os.getpid(), 9)
loaded.remove(["t1"])
loaded.save(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == -signal.SIGKILL
    assert len(list(path.glob("parts-*"))) == 2
    assert_same_answers(Index.load(path), index)
    index.save(path)
    assert len(list(path.iterdir())) == 2


def test_readers_and_rival_writers_only_ever_see_a_whole_index(saved):
    index, path = saved
    other = Index(fitted("ridge-yx"), LABELS)
    parts = (index.model, LABELS[:300], KEYS[:300]), (other.model, LABELS)
    rebuilt = [Index(*given) for given in 4 * parts]
    with ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(one.save, path) for one in rebuilt]
        while not all(save.done() for save in saves):
            loaded = Index.load(path)
            assert_same_answers(loaded, index if len(loaded) == 300 else other)
        assert [save.result() for save in saves] == 8 * [None]


def test_what_is_not_ours_is_never_replaced(saved, tmp_path):
    index, path = saved
    (tmp_path / "index.json").write_text("[]")
    (path / "notes.txt").write_text("mine")
    for destination, message in ((tmp_path, "would be lost"), (path / "notes.txt", "is a file")):
        with pytest.raises(InputError, match=message):
            index.save(destination)
    index.save(path)
    assert (path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("harm", ["cut", "flip", "delete"])
def test_damage_to_any_file_is_named(harm, saved):
    path = saved[1]
    for file in [file for file in path.rglob("*") if file.is_file()]:
        whole = file.read_bytes()
        file.write_bytes(whole[:-9] if harm == "cut" else whole[:-1] + bytes([whole[-1] ^ 64]))
        if harm == "delete":
            file.unlink()
        with pytest.raises(InputError, match=r"is damaged|is not an index"):
            Index.load(path)
        file.write_bytes(whole)


def test_a_newer_format_is_refused(saved, monkeypatch):
    index, path = saved
    with monkeypatch.context() as future:
        future.setattr(folder, "FORMAT_VERSION", 2)
        index.save(path)
    with pytest.raises(InputError, match=r"format version 2, newer.*Upgrade"):
        Index.load(path)
