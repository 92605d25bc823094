"""Download a file once, and check on later runs that it has not changed.

A `.seal` file beside each download holds its digests. A copy that the user put there has none.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from xxhash import xxh3_128

from hubless.downloads.checksums import CHECKSUMS, read_checksums
from hubless.errors import InputError
from hubless.formats.atomic import write_text
from hubless.formats.digests import full_digest, quick_digest


def fetch(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    """Download `url` if nothing is at `destination`, or else check what is there.

    If it is a list of checksums, the shards that it names are fetched too.
    """
    _fetch_file(url, destination, sha256, **options)
    if destination.name == CHECKSUMS:
        for name, checksum in read_checksums(destination).items():
            _fetch_file(urljoin(url, quote(name)), destination.parent / name, checksum, **options)


def digest_if_changed(destination: Path) -> str | None:
    """Return the file's digest, or None if it is missing or is still as it was downloaded."""
    digest = quick_digest(destination)
    return None if digest in _stored_digests(destination) else digest


def _fetch_file(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    from hubless.downloads.client import download  # The Snakefile imports this module too.

    seal = _seal(destination)
    if not destination.exists():
        with suppress(OSError):
            seal.unlink()
        download(url, destination, sha256=sha256, **options)
        write_text(seal, f"{full_digest(destination, xxh3_128)} {quick_digest(destination)}")
    elif sha256:
        if (found := full_digest(destination, "sha256")) != sha256.lower():
            raise InputError(
                f"{destination}: its SHA-256 is {found}, where {sha256} was expected. "
                "Delete it to download it again."
            )
    elif seal.exists() and full_digest(destination, xxh3_128) not in _stored_digests(destination):
        raise InputError(
            f"{destination}: was cut short, damaged or replaced after it was downloaded. Delete it "
            f"to download it again or, to use it as it is, delete {seal.name} beside it."
        )


def _seal(destination: Path) -> Path:
    return destination.with_name(f".{destination.name}.seal")


def _stored_digests(destination: Path) -> list[str]:
    seal = _seal(destination)
    return seal.read_text("ascii", "replace").split() if seal.exists() else []
