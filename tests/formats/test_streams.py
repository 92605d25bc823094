import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from hubless import InputError
from hubless.formats.streams import open_bytes

DATA = b"".join(b"word%d %d\n" % (number, number**3) for number in range(3000))


def zipped(data, names=("folder/", "folder/words.txt", "__MACOSX/folder/._words.txt")):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, b"" if name.endswith("/") else data)
    return buffer.getvalue()


PACKERS = {".gz": gzip.compress, ".BZ2": bz2.compress, ".xz": lzma.compress, ".zip": zipped}


def read(path, data=None):
    if data is not None:
        path.write_bytes(data)
    with open_bytes(path) as stream:
        return stream.read()


@pytest.mark.parametrize("ending", PACKERS)
def test_unpacks(tmp_path, ending):
    assert read(tmp_path / f"words{ending}", PACKERS[ending](DATA)) == DATA


@pytest.mark.parametrize("ending", PACKERS)
@pytest.mark.parametrize(
    "harm", [lambda b: b[: len(b) // 2], lambda b: b[:900] + bytes(9) + b[909:], lambda b: DATA]
)
def test_refuses_a_damaged_archive(tmp_path, ending, harm):
    with pytest.raises(InputError, match=r"words.*cut off, damaged"):
        read(tmp_path / f"words{ending}", harm(PACKERS[ending](DATA)))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", None, "No such file"),
        ("", None, "Name a file in it"),
        ("a.txt", b"", "is empty"),
        ("a.txt", b"\xef\xbb\xbf\r\n", "is empty"),
        ("a.gz", gzip.compress(b""), "is empty"),
        ("a.vec", b"\n<!DOCTYPE html>\n<title>404</title>", "HTML"),
        ("a.gz", b"<html>\r\n<head><title>502</title>", "HTML"),
        ("a.vec", b'<?xml version="1.0"?>\n<Error><Code>AccessDenied', "error page"),
        ("a.vec", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.zip", zipped(DATA, ["../a"]), "outside its folder"),
        ("a.zip", zipped(DATA, ["/a"]), "outside its folder"),
        ("a.zip", zipped(DATA, ["C:\\a"]), "outside its folder"),
        ("a.zip", zipped(DATA, ["a.bin", "a.vec"]), r"2 files \(a.bin, a.vec\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, data)


def test_a_vocabulary_may_start_with_a_tag(tmp_path):
    assert read(tmp_path / "a.vec", b"<html> 1 2\n") == b"<html> 1 2\n"


def test_a_path_is_never_a_url_or_a_glob(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "memory:").mkdir()
    (tmp_path / "memory:" / "[a]* é.gz").write_bytes(gzip.compress(DATA))
    assert read("memory://[a]* é.gz") == DATA


def test_the_file_is_not_blamed_for_its_readers_faults(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(DATA))
    with pytest.raises(OSError, match="disk full"), open_bytes(tmp_path / "a.gz"):
        raise OSError("disk full")
