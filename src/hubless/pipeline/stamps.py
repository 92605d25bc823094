"""A stamp is an empty input of a job, named by the fingerprint of all that the job depends on.

The job stores a digest of its outputs beside the stamp, so that damage to them is noticed.
"""

from collections.abc import Sequence
from pathlib import Path

from hubless.formats.digests import quick_digest
from hubless.pipeline.failures import writing_in
from hubless.pipeline.fingerprints import fingerprint


def is_current(stamp: str, outputs: Sequence[str]) -> bool:
    """Whether `stamp` exists and no output has changed. Snakemake notices missing outputs."""
    record = _record(stamp)
    if record.exists() and all(Path(output).exists() for output in outputs):
        return Path(stamp).exists() and record.read_bytes() == _digest(outputs)
    return Path(stamp).exists()


def record_outputs(stamp: str, outputs: Sequence[str]) -> None:
    with writing_in("results"):
        _record(stamp).write_bytes(_digest(outputs))


def renew(stamp: str) -> None:
    """Do the work of the rule `stamp` under `--touch`, which runs no rule."""
    folder = Path(stamp).parent
    with writing_in("results"):
        folder.mkdir(parents=True, exist_ok=True)
        for older in folder.iterdir():
            older.unlink()
        Path(stamp).touch()


def _record(stamp: str) -> Path:
    return Path(stamp).with_suffix(".written")


def _digest(outputs: Sequence[str]) -> bytes:
    return fingerprint([quick_digest(output, dated=False) for output in outputs]).encode()
