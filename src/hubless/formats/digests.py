"""Digests that show whether a file has changed."""

import hashlib
import os
from pathlib import Path
from typing import Any

import xxhash

HASHED_WHOLE_BYTES = 2**24
END_BYTES = 2**20


def full_digest(path: Path, algorithm: Any) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def quick_digest(path: str | Path, *, dated: bool = True) -> str | None:
    """Return a digest that is cheap for a file of any size, or None if it cannot be read.

    A small file is hashed whole. For a large file, only its size, its first and last bytes and,
    if `dated`, its time are hashed. For a folder, its files' names, sizes and times are.
    """
    path, digest = Path(path), xxhash.xxh3_128()

    def describe(file: Path) -> None:
        status = file.stat()
        name = file.relative_to(path).as_posix()
        digest.update(f"{name!a} {status.st_size} {dated and status.st_mtime_ns}".encode())

    try:
        if path.is_dir():
            for file in sorted(filter(Path.is_file, path.rglob("[!.]*"))):
                describe(file)
            return digest.hexdigest()
        with path.open("rb") as stream:
            if path.stat().st_size > HASHED_WHOLE_BYTES:
                describe(path)
                digest.update(stream.read(END_BYTES))
                stream.seek(-END_BYTES, os.SEEK_END)
            digest.update(stream.read())
    except OSError:
        return None
    return digest.hexdigest()
