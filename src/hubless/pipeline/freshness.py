"""Knowing that an output is stale, without Snakemake's own records.

Those miss an edit to the library and a file replaced by an older one, and they go with
`.snakemake/`. So each job leaves a receipt under `results/`: the fingerprint of its recipe, and
digests of the users' files behind it and of what it wrote. While the DAG is built, a job whose
receipt no longer holds gets an input, its stamp, that is newer than its output.
"""

import json
import os
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import xxhash

from hubless.formats.atomic import write_text

RECEIPTS = Path("results/.receipts")
STAMPS = Path(".snakemake/stamps")
HASHED_WHOLE_BYTES = 2**24


def receipt_path(output: str) -> Path:
    return RECEIPTS / f"{Path(output).relative_to('results')}.json"


def write_receipt(outputs: list[str], recipe: str, files: dict[str, str]) -> None:
    written = {path: _digest(Path(path), dated=False) for path in outputs}
    receipt = {"recipe": recipe, "files": files, "outputs": written}
    write_text(receipt_path(outputs[0]), json.dumps(receipt))


def file_digests(files: Iterable[str]) -> dict[str, str]:
    return {file: _file_digest(file) for file in files}


def is_fresh(outputs: list[str], recipe: str, files: Iterable[str]) -> bool:
    try:
        return json.loads(receipt_path(outputs[0]).read_bytes()) == {
            "recipe": recipe,
            "files": file_digests(files),
            "outputs": {path: _digest(Path(path), dated=False) for path in outputs},
        }
    except (OSError, ValueError):
        return False


def stamp(outputs: list[str], recipe: str, files: Iterable[str]) -> str:
    """A file that is newer than the outputs if they are stale, and otherwise ancient."""
    # A folder of its own, as Snakemake lists a folder once and would miss a later stamp in it.
    path = STAMPS / outputs[0] / "stamp"
    path.parent.mkdir(parents=True, exist_ok=True)
    present = [Path(output) for output in outputs if Path(output).exists()]
    if present and not is_fresh(outputs, recipe, files):
        # Snakemake forgives a newer input whose content it has seen before.
        path.write_text(str(time.time_ns()))
        moment = max(time.time(), *(output.stat().st_mtime + 0.01 for output in present))
    else:
        path.touch()
        moment = 1
    os.utime(path, (moment, moment))
    return str(path)


@cache
def _file_digest(file: str) -> str:
    return _digest(Path(file), dated=True)


def _digest(path: Path, *, dated: bool) -> str:
    """Of a small file, all its bytes. Of a large one, its size, its ends and, if `dated`, time."""
    digest = xxhash.xxh3_128()
    if path.is_dir():
        for inner in sorted(path.rglob("[!.]*")):
            status = inner.stat()
            digest.update(f"{inner!a} {status.st_size} {dated and status.st_mtime_ns}".encode())
        return digest.hexdigest()
    status = path.stat()
    with path.open("rb") as file:
        if status.st_size <= HASHED_WHOLE_BYTES:
            digest.update(file.read())
        else:
            digest.update(f"{status.st_size} {dated and status.st_mtime_ns}".encode())
            digest.update(file.read(2**20))
            file.seek(-(2**20), os.SEEK_END)
            digest.update(file.read())
    return digest.hexdigest()
