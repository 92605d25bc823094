"""Outputs that appear whole or not at all."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hubless.errors import InputError


@contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which replaces it only if the block succeeds."""
    final = Path(path)
    scratch = final.parent / f".{_tag(final)}-{os.urandom(8).hex()}.partial"
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(final)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(
            f"{final}: cannot be written: {cause}. Make room, or choose a place you can write to."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_output(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def discard_unfinished(path: str | os.PathLike[str]) -> None:
    """Delete what killed writers of `path` left. Only for a caller that is its one writer now."""
    for scratch in Path(path).parent.glob(f".{_tag(Path(path))}-*.partial"):
        scratch.unlink(missing_ok=True)


def _tag(final: Path) -> str:
    """Stands for the name, which may be too long to add to."""
    return f"{zlib.crc32(os.fsencode(final.name)):08x}"
