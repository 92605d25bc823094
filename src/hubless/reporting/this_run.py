"""What the report says of the run itself: when, by which code, and from which files."""

import hashlib
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hubless import __version__
from hubless.downloads.checksums import CHECKSUMS
from hubless.downloads.receipts import read_receipt
from hubless.errors import reading
from hubless.formats.artefacts import read_notes
from hubless.formats.digests import full_digest
from hubless.formats.paths import files_in
from hubless.locations import WORKFLOW


def made_by() -> str:
    """Say when the report was made, and by which version and, in a checkout, commit."""
    commit = ""
    if (WORKFLOW / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty= with local changes"]
            described = subprocess.run(command, cwd=WORKFLOW, capture_output=True, check=True)
            commit = f", commit {described.stdout.decode().strip()}"
    return f"Made on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC by hubless {__version__}{commit}."


def checksum_of(path: Path) -> str:
    """The SHA-256 of a file or, for a folder, of what `sha256sum` prints for its files."""
    with reading(path):
        if not path.is_dir():
            return (
                receipt.sha256 if (receipt := read_receipt(path)) else full_digest(path, "sha256")
            )
        if (path / CHECKSUMS).is_file():
            return checksum_of(path / CHECKSUMS)
        lines = (
            f"{checksum_of(one)}  {one.relative_to(path).as_posix()}\n" for one in files_in(path)
        )
        return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()


def versions_behind(paths: Iterable[str]) -> dict[str, str]:
    """Return the library versions that made these files, which may not be the installed ones."""
    found: dict[str, set[str]] = {}
    for path in paths:
        if path.endswith(".parquet"):
            for name, version in read_notes(path).get("versions", {}).items():
                found.setdefault(name, set()).add(version)
    return {name: " and ".join(sorted(versions)) for name, versions in found.items()}
