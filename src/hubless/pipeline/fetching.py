"""A download that later runs can trust: a seal beside it tells damage from a file put by hand."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from hubless.errors import InputError
from hubless.formats.atomic import write_text
from hubless.formats.download import download


def fetch(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    """Download `url` if nothing is at `destination`, or else check what is there."""
    seal = destination.with_name(f".{destination.name}.seal")
    if not destination.exists():
        with suppress(OSError):
            seal.unlink()
        download(url, destination, sha256=sha256, **options)
        write_text(seal, _digest(destination, xxhash.xxh3_128))
    elif sha256:
        if (found := _digest(destination, "sha256")) != sha256.lower():
            raise InputError(
                f"{destination}: its SHA-256 is {found}, where {sha256} was expected. "
                "Delete it to download it again."
            )
    elif seal.exists() and seal.read_bytes() != _digest(destination, xxhash.xxh3_128).encode():
        raise InputError(
            f"{destination}: was cut short, damaged or replaced after it was downloaded. Delete it "
            f"to download it again or, to use it as it is, delete {seal.name} beside it."
        )


def _digest(path: Path, algorithm: Any) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
