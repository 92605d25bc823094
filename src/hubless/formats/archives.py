"""The files in a tar, a zip or a folder, read as streams and never extracted."""

import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from hubless.errors import InputError, unknown
from hubless.formats import streams
from hubless.formats.limits import check_unpacked
from hubless.formats.streams import StrPath, check_member, open_bytes, reporting_damage

BLOCK_BYTES = 1 << 20


class Member(NamedTuple):
    """One file. In a tar it must be read before the next is asked for."""

    name: PurePosixPath
    place: str  # its name in error messages
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


class Content(NamedTuple):
    place: str
    data: bytes


def is_archive(path: Path) -> bool:
    """Whether `path` holds files: a folder counts, since it is what an archive unpacks to."""
    return path.is_dir() or is_tar(path) or _is_zip(path)


def is_tar(path: Path) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except (*streams.DAMAGE, tarfile.TarError):
        return False


def members(path: StrPath) -> Iterator[Member]:
    """Yield the files of a folder or an archive, or else the one file that `path` is.

    Hidden files are skipped, such as the `._NAME` that macOS packs beside every file.
    """
    path = Path(path)
    if path.is_dir():
        found = _in_folder(path)
    elif is_tar(path):
        found = _in_tar(path)
    elif _is_zip(path):
        found = _in_zip(path)
    else:
        yield _loose_file(path, PurePosixPath(path.name))
        return
    yield from (member for member in found if not member.name.name.startswith("."))


def read_member(path: StrPath, name: str, folder: str | None = None) -> Content:
    """Read the one member called `name`, or `path` itself if that is a plain file.

    Where several folders hold such a file, as xlsa17's data sets do, `folder` picks one.
    """
    folders: list[str] = []
    contents: list[Content] = []
    for member in members(path):
        if member.place == str(Path(path)):
            return Content(member.place, member.read())
        if member.name.name == name:
            folders.append(member.name.parent.name)
            if folder is None or folder.casefold() == folders[-1].casefold():
                contents.append(Content(member.place, b"" if contents else member.read()))
    if not folders:
        raise InputError(f"{path}: holds no {name}. Give the folder or archive that does.")
    if folder is not None and not contents:
        raise InputError(f"{path}: {unknown('dataset', folder, sorted(folders))}")
    if len(contents) > 1:
        raise InputError(
            f"{path}: holds a {name} in each of {', '.join(sorted(folders))}. "
            "Name one as the dataset, or give the path of its folder."
        )
    return contents[0]


def _is_zip(path: Path) -> bool:
    # zipfile looks only for four bytes near the end, which a binary file may hold by chance.
    if not zipfile.is_zipfile(path):
        return False
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _loose_file(path: Path, name: PurePosixPath) -> Member:
    return Member(name, str(path), partial(open_bytes, path))


def _in_folder(folder: Path) -> Iterator[Member]:
    # Names start with the folder's own, as they do in the archive that it was unpacked from.
    top = PurePosixPath(folder.resolve().name)
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(files)):
            yield _loose_file(path, top / path.relative_to(folder).as_posix())


def _in_zip(path: Path) -> Iterator[Member]:
    with reporting_damage(path, tarfile.TarError), zipfile.ZipFile(path) as archive:
        for entry in streams.zip_members(path, archive):
            yield _packed_file(path, entry.filename, partial(archive.open, entry))


def _in_tar(path: Path) -> Iterator[Member]:
    with reporting_damage(path, tarfile.TarError), tarfile.open(path) as archive:
        for entry in archive:
            check_member(path, entry.name)
            if entry.issym() or entry.islnk():
                start = PurePosixPath(entry.name).parent if entry.issym() else PurePosixPath()
                check_member(path, os.path.normpath(start / entry.linkname))
            check_unpacked(path, entry.offset_data + entry.size, path.stat().st_size)
            if entry.isfile():
                yield _packed_file(path, entry.name, partial(archive.extractfile, entry))
        # tarfile takes a cut between two members for the end, and stops short of the checksum.
        padding = iter(partial(archive.fileobj.read, BLOCK_BYTES), b"")
        if {any(block) for block in padding} != {False}:
            raise EOFError("no end marker")


def _packed_file(path: Path, name: str, unpack: Callable[[], Any]) -> Member:
    @contextmanager
    def open_member() -> Iterator[IO[bytes]]:
        with reporting_damage(path, tarfile.TarError), unpack() as stream:
            yield stream

    return Member(PurePosixPath(name.replace("\\", "/")), f"{path} ({name})", open_member)
