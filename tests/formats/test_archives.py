import tarfile

import pytest
from public_layouts import write_tar, write_zip

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.archives import members, read_member

FILES = {"top/a/one.txt": b"1\n" * 2000, "top/b/one.txt": b"2\n", "top/b/two.txt": b"3\n"}
KINDS = ["tar", "tar.gz", "tar.bz2", "tar.xz", "zip"]


def pack(folder, kind, files=FILES):
    path = folder / f"archive.{kind}"
    return write_zip(path, files) if kind == "zip" else write_tar(path, files, f"w:{kind[4:]}")


def contents(path):
    return {str(member.name): member.read() for member in members(path)}


@pytest.mark.parametrize("kind", KINDS)
def test_members_are_read_and_nothing_is_extracted(tmp_path, kind):
    path = pack(tmp_path, kind, FILES | {"top/a/._one.txt": b"\0"})
    assert contents(path) == FILES
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_reads_like_its_archive(tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert contents(tmp_path / "top") == FILES


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
@pytest.mark.parametrize("name", ["../one.txt", "/top/one.txt", "a/../../one.txt", "..\\one.txt"])
def test_a_member_outside_its_folder_is_refused(tmp_path, kind, name):
    with pytest.raises(InputError, match="points outside"):
        contents(pack(tmp_path, kind, FILES | {name: b"1"}))


@pytest.mark.parametrize(("target", "refused"), [("../b", False), ("../../../b", True)])
def test_a_link_outside_its_folder_is_refused(tmp_path, target, refused):
    path = pack(tmp_path, "tar")
    with tarfile.open(path, "a") as archive:
        link = tarfile.TarInfo("top/a/link")
        link.type, link.linkname = tarfile.SYMTYPE, target
        archive.addfile(link)
    if refused:
        with pytest.raises(InputError, match="points outside"):
            contents(path)
    else:
        assert contents(path) == FILES


@pytest.mark.parametrize("kind", KINDS[1:])
def test_an_archive_cut_anywhere_is_refused(tmp_path, kind):
    path = pack(tmp_path, kind)
    whole = path.read_bytes()
    for size in [*range(0, len(whole), 23), len(whole) - 1]:
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"cut off|empty"):
            contents(path)


@pytest.mark.parametrize("size", [2000, 9 * 512], ids=["in a member", "between members"])
def test_a_cut_plain_tar_is_refused(tmp_path, size):
    path = pack(tmp_path, "tar")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="cut off"):
        contents(path)


@pytest.mark.parametrize("kind", ["tar.gz", "zip"])
def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        contents(pack(tmp_path, kind))


def test_one_member_by_name_and_folder(tmp_path):
    path = pack(tmp_path, "tar.bz2")
    assert read_member(path, "two.txt").data == b"3\n"
    assert read_member(path, "one.txt", "B").data == b"2\n"
    with pytest.raises(InputError, match="each of a, b"):
        read_member(path, "one.txt")
    with pytest.raises(InputError, match="unknown dataset 'c'"):
        read_member(path, "one.txt", "c")
    with pytest.raises(InputError, match=r"holds no three\.txt"):
        read_member(path, "three.txt")
