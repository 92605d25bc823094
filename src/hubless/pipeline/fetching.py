"""A download that later runs can trust: a seal beside it tells damage from a file put by hand."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

import xxhash

from hubless.errors import InputError
from hubless.formats.atomic import write_text
from hubless.formats.shards import CHECKSUMS, read_checksums
from hubless.pipeline.fingerprints import file_digest


def fetch(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    """Download `url` if nothing is at `destination`, or else check what is there.

    A list of checksums brings with it the shards that it names.
    """
    _fetch_file(url, destination, sha256, **options)
    if destination.name == CHECKSUMS:
        for name, checksum in read_checksums(destination).items():
            _fetch_file(urljoin(url, quote(name)), destination.parent / name, checksum, **options)


def _fetch_file(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    from hubless.downloads.client import download  # The Snakefile imports this module too.

    seal = _seal(destination)
    if not destination.exists():
        with suppress(OSError):
            seal.unlink()
        download(url, destination, sha256=sha256, **options)
        write_text(seal, f"{_digest(destination, xxhash.xxh3_128)} {file_digest(destination)}")
    elif sha256:
        if (found := _digest(destination, "sha256")) != sha256.lower():
            raise InputError(
                f"{destination}: its SHA-256 is {found}, where {sha256} was expected. "
                "Delete it to download it again."
            )
    elif seal.exists() and _digest(destination, xxhash.xxh3_128) not in _sealed(destination):
        raise InputError(
            f"{destination}: was cut short, damaged or replaced after it was downloaded. Delete it "
            f"to download it again or, to use it as it is, delete {seal.name} beside it."
        )


def alteration(destination: Path) -> str | None:
    """None before a file is fetched and for as long as it stays as it came; else its digest."""
    digest = file_digest(destination)
    return None if digest in _sealed(destination) else digest


def _seal(destination: Path) -> Path:
    return destination.with_name(f".{destination.name}.seal")


def _sealed(destination: Path) -> list[str]:
    """The digest of all its bytes, and the quick one."""
    seal = _seal(destination)
    return seal.read_text("ascii", "replace").split() if seal.exists() else []


def _digest(path: Path, algorithm: Any) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
