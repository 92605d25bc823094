"""A local file as a stream of bytes, unpacked where its ending says that it is compressed."""

import io
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from hubless.errors import InputError, reading, refusing_os_errors
from hubless.formats import limits

StrPath = str | os.PathLike[str]

PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".lzma", ".zip")
# zipfile raises RuntimeError for a password or an unknown method, ValueError for a bad offset.
_UNPACKING = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, *_UNPACKING)
HEAD_BYTES = 2**16
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?"
    # A vocabulary may begin with the token <html>, which a number then follows.
    rb"(<!doctype\s+html|<(html|head|body)(\s[^>]*)?>\s*<|<error>\s*<code>)",
    re.IGNORECASE | re.DOTALL,
)
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Open a plain, gz, bz2 or xz file, or a zip of one file, to be read from start to end.

    Damage found while reading raises an `InputError`. `peek` shows the first 64 KiB.
    """
    with ExitStack() as stack:
        file = stack.enter_context(_open_file(path))
        _check_content(path, file.peek())
        if _is_packed(path):
            with reporting_damage(path):
                inner = stack.enter_context(_unpack(path, file))
            stream = _guard(path, inner, packed=os.fstat(file.fileno()).st_size)
            _check_content(path, stream.peek())
            yield stream
        else:
            yield _guard(path, file, packed=None)


@contextmanager
def open_seekable(path: StrPath, stream: io.BufferedReader) -> Iterator[BinaryIO]:
    """Yield a seekable, named file with the content of `stream`, copying it if necessary."""
    with ExitStack() as stack:
        file: BinaryIO
        if Path(path).is_file() and not _is_packed(path) and isinstance(stream.raw, _Guarded):
            file = stack.enter_context(_open_file(path))
        else:
            remedy = f"Make room in {tempfile.gettempdir()}, or unpack it yourself"
            with refusing_os_errors(path, "unpacked", remedy):
                file = stack.enter_context(tempfile.NamedTemporaryFile())  # type: ignore[assignment]
                shutil.copyfileobj(stream, file)
                file.seek(0)
        yield file


def read_whole(path: StrPath, stream: io.BufferedReader, most: int) -> bytes:
    """Read all of `stream` into memory, and refuse it if it has more than `most` bytes."""
    whole = io.BytesIO()
    size = Path(path).stat().st_size
    while size <= most and (block := stream.read(2**20)):
        whole.write(block)
        size = max(size, whole.tell())
    limits.check_count(path, size, most, "bytes for its kind")
    return whole.getvalue()


def content_ending(path: StrPath) -> str:
    """Return the lower-case ending, ignoring compression: `.bib` for `Papers.BIB.gz`."""
    return Path(Path(path).stem if _is_packed(path) else path).suffix.lower()


def check_member(path: StrPath, name: str) -> None:
    """Refuse the archive at `path` if a member's `name` points outside its folder."""
    member = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    if member.anchor or ".." in member.parts:
        raise InputError(
            f"{path}: holds {name!r}, which points outside its folder. "
            "Get the archive from a source you trust."
        )


def zip_members(path: StrPath, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files of a zip, checked against the limits, without those that macOS adds."""
    for member in archive.infolist():
        check_member(path, member.filename)
        limits.check_unpacked(path, member.file_size, member.compress_size)
    files = [one for one in archive.infolist() if not one.filename.endswith(("/", ".DS_Store"))]
    return [one for one in files if not one.filename.startswith("__MACOSX/")]


@contextmanager
def reporting_damage(path: StrPath, *more: type[Exception]) -> Iterator[None]:
    """Turn an exception in `DAMAGE` or `more` into an `InputError` about a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except DAMAGE + more as error:
        raise InputError(
            f"{path}: is cut off, damaged or not what its ending says "
            f"({str(error).strip()[:200]}). Download it or write it again."
        ) from error


def _is_packed(path: StrPath) -> bool:
    return Path(path).suffix.lower() in PACKED_ENDINGS


def _open_file(path: StrPath) -> io.BufferedReader:
    with reading(path, remedy="Name a file in it" if Path(path).is_dir() else "Check the path"):
        return io.BufferedReader(io.FileIO(path), HEAD_BYTES)


def _check_content(path: StrPath, head: bytes) -> None:
    if len(head) < HEAD_BYTES and not head.removeprefix(b"\xef\xbb\xbf").strip():
        raise InputError(f"{path}: is empty. Download it or write it again.")
    if _WEB_PAGE.match(head[:2048]):
        raise InputError(
            f"{path}: is an HTML or error page, not data. "
            "Open its address in a browser, and download the file itself."
        )
    if head.startswith(_LFS_POINTER):
        raise InputError(f"{path}: is a Git LFS pointer, not data. Run `git lfs pull`.")


def _unpack(path: StrPath, file: BinaryIO) -> Any:
    ending = Path(path).suffix.lower()
    if ending != ".zip":
        # Given an open file, never a name, so that no path is taken for a URL.
        from smart_open.compression import compression_wrapper

        return compression_wrapper(file, "rb", ".xz" if ending == ".lzma" else ending)
    archive = zipfile.ZipFile(file)
    members = zip_members(path, archive)
    if len(members) != 1:
        names = ", ".join(member.filename for member in members[:5])
        raise InputError(
            f"{path}: holds {len(members)} files ({names}), not one. "
            "Unpack it, and name the file you mean."
        )
    return archive.open(members[0])


def _guard(path: StrPath, inner: Any, packed: int | None) -> io.BufferedReader:
    return io.BufferedReader(_Guarded(path, inner, packed), HEAD_BYTES)


class _Guarded(io.RawIOBase):
    """Reports errors in reading the stream as damage, and limits how far it is unpacked."""

    def __init__(self, path: StrPath, inner: Any, packed: int | None) -> None:
        self._path, self._inner, self._packed = path, inner, packed
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        with reporting_damage(self._path):
            count = self._inner.readinto(buffer)
        self._position += count
        if self._packed is not None:
            limits.check_unpacked(self._path, self._position, self._packed)
        return count
