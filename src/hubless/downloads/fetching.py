"""Download a file once, and check on later runs that it has not changed.

A `.seal` file beside each download holds its digest. A copy that the user put there has none.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from xxhash import xxh3_128

from hubless.downloads.addresses import HUB
from hubless.downloads.checksums import CHECKSUMS, read_checksums
from hubless.downloads.client import download
from hubless.downloads.hub import download_folder
from hubless.errors import InputError
from hubless.formats.atomic import write_text
from hubless.formats.digests import full_digest


def fetch(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    """Download `url` if nothing is at `destination`, or else check what is there.

    If it is a list of checksums, the shards that it names are fetched too.
    """
    if url.startswith(HUB):
        is_new = not destination.exists()
        download_folder(url, destination)
        if not is_new and (listing := destination / CHECKSUMS).exists():
            for name, checksum in read_checksums(listing).items():
                _check_shard(destination / name, checksum, destination)
        return
    _fetch_file(url, destination, sha256, **options)
    if destination.name == CHECKSUMS:
        for name, checksum in read_checksums(destination).items():
            _fetch_file(urljoin(url, quote(name)), destination.parent / name, checksum, **options)


def _check_shard(shard: Path, sha256: str, folder: Path) -> None:
    if not shard.is_file() or full_digest(shard, "sha256") != sha256:
        raise InputError(
            f"{shard}: was deleted, damaged or replaced after it was downloaded. Delete {folder} "
            f"to download it again or, to use it as it is, delete the {CHECKSUMS} in it."
        )


def _fetch_file(url: str, destination: Path, sha256: str | None, **options: Any) -> None:
    seal = destination.with_name(f".{destination.name}.seal")
    if not destination.exists():
        with suppress(OSError):
            seal.unlink()
        download(url, destination, sha256=sha256, **options)
        write_text(seal, full_digest(destination, xxh3_128))
    elif sha256:
        if (found := full_digest(destination, "sha256")) != sha256.lower():
            raise InputError(
                f"{destination}: its SHA-256 is {found}, where {sha256} was expected. "
                "Delete it to download it again."
            )
    elif seal.exists() and full_digest(destination, xxh3_128).encode() not in seal.read_bytes():
        raise InputError(
            f"{destination}: was cut short, damaged or replaced after it was downloaded. Delete it "
            f"to download it again or, to use it as it is, delete {seal.name} beside it."
        )
