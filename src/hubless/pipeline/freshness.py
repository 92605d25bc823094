"""Knowing that an output is stale, without Snakemake's own records.

Those miss an edit to the library and a file replaced by an older one, and they go with
`.snakemake/`. So each job leaves a receipt under `results/`: its lineage, and digests of what it
wrote. While the DAG is built, a job whose receipt no longer holds gets an input, its stamp, that
is newer than its output.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import xxhash

from hubless.formats.atomic import write_text

RECEIPTS = Path("results/.receipts")
STAMPS = Path(".snakemake/stamps")
HASHED_WHOLE_BYTES = 2**24
END_BYTES = 2**20
ANCIENT = (1, 1)


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def lineage(recipe: str, files: Iterable[str | None], upstream: Iterable[str | None]) -> str:
    """Of a job's own code and settings, its files' digests, and the lineages of its inputs."""
    return fingerprint(recipe, list(files), list(upstream))


def recorded_lineage(output: str) -> str | None:
    return _read_receipt(output).get("lineage")


def write_receipt(outputs: list[str], lineage: str) -> None:
    receipt = json.dumps(_receipt(outputs, lineage))
    for output in outputs:
        write_text(receipt_path(output), receipt)


def receipt_path(output: str) -> Path:
    return RECEIPTS / f"{Path(output).relative_to('results')}.json"


def stamp(outputs: list[str], lineage: str) -> str:
    """A file that is newer than the outputs if they are stale, and otherwise ancient."""
    present = [Path(output) for output in outputs if Path(output).exists()]
    if not present or _read_receipt(outputs[0]) == _receipt(outputs, lineage):
        return str(age_stamp(outputs[0]))
    path = _stamp_path(outputs[0])
    # Snakemake forgives a newer input whose content it has seen before.
    write_text(path, str(time.time_ns()))
    # By the file system's clock, not this machine's, and by a step that any of them can store.
    moment = max(output.stat().st_mtime for output in present) + 2
    os.utime(path, (moment, moment))
    return str(path)


def age_stamp(output: str) -> Path:
    """A job does this too, as Snakemake refuses an output that is older than an input."""
    path = _stamp_path(output)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    os.utime(path, ANCIENT)
    return path


def file_digest(path: str | Path, *, dated: bool = True) -> str | None:
    """Of a small file, all its bytes. Of a large one, its size, its ends and, if `dated`, time.

    Of a folder, its files' names, sizes and times. None if it cannot be read.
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


def _receipt(outputs: list[str], lineage: str) -> dict[str, Any]:
    written = {output: file_digest(output, dated=False) for output in outputs}
    return {"lineage": lineage, "outputs": written}


def _read_receipt(output: str) -> dict[str, Any]:
    try:
        return json.loads(receipt_path(output).read_bytes())
    except (OSError, ValueError):
        return {}


def _stamp_path(output: str) -> Path:
    # A folder of its own, as Snakemake lists a folder once and would miss a later stamp in it.
    return STAMPS / output / "stamp"
