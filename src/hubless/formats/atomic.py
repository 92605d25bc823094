"""Outputs that appear whole or not at all, and taking turns at a folder of them."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hubless.errors import writing


@contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, whose content goes to `path` only if the block succeeds.

    A symbolic link is written through, a file keeps its mode, and a FIFO or a device stays one.
    """
    with writing(path):
        streamed, final = is_stream(path), Path(os.path.realpath(path))
        if not streamed:
            final.parent.mkdir(parents=True, exist_ok=True)
            discard_unfinished(final)
        with _locked_folder(final, None if streamed else final.parent) as folder:
            (scratch := Path(folder, "output")).touch()
            yield scratch
            if streamed:
                with scratch.open("rb") as written, Path(path).open("wb") as sink:
                    shutil.copyfileobj(written, sink)
                return
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(OSError):  # there is no file yet, or its file system has no modes
                shutil.copymode(final, scratch)
            scratch.replace(final)


@contextmanager
def _locked_folder(final: Path, beside: Path | None) -> Iterator[str]:
    from filelock import FileLock  # 40 ms, which those who only read need not wait for

    while True:  # Until it is locked, another writer may take the folder for a leftover.
        with ExitStack() as held:
            made = tempfile.TemporaryDirectory(".partial", _prefix(final), beside, True)
            lock = Path(folder := held.enter_context(made), "lock")
            with suppress(FileNotFoundError):
                held.enter_context(FileLock(lock))
            if lock.exists():
                yield folder
                return


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_output(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a FIFO or a device, such as /dev/null."""
    return Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()


def discard_unfinished(path: str | os.PathLike[str]) -> None:
    """Delete what killed writers of `path` left. A living writer holds its lock, and is spared."""
    from filelock import FileLock

    final = Path(os.path.realpath(path))
    for folder in final.parent.glob(f"{_prefix(final)}*.partial"):
        with suppress(OSError), FileLock(folder / "lock", timeout=0):
            shutil.rmtree(folder)


def _prefix(final: Path) -> str:
    """Stands for the name, which may be too long to add to."""
    return f".{zlib.crc32(os.fsencode(final.name)):08x}-"


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other process writes it. Leaves no file behind."""
    from filelock import FileLock  # slow to import, and a search has no use for it

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        try:
            yield
        finally:
            # Deleted while it is held: whoever waits opens it by name at each try.
            with suppress(OSError):
                (folder / ".lock").unlink()
