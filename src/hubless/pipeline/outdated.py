"""Moving an earlier run's tables and report aside, so that they are not taken for this run's."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

from hubless.pipeline.records import lineage, read_record

# What a reader opens, by the job that makes it. The first pattern of each is a plain name.
PRODUCTS = (
    ("metrics.parquet",),
    ("leads.parquet", "claims.parquet", "tables/*"),
    ("figures/captions.json", "figures/*.svg", "figures/*.pdf"),
    ("report.html",),
)
FOLDER = "outdated"


def set_aside_what_follows(output: str) -> None:
    """Move the products that were made from `output`, which a job is about to replace."""
    results = output.partition("results/")[0] + "results"
    for patterns in PRODUCTS:
        record = Path(made := f"{results}/{patterns[0]}").exists() and read_record(made)
        if record and output in lineage(record.inputs):
            _set_aside(Path(results), patterns)


def set_aside_after_failure(results: str, since: float) -> None:
    """Move the products that the failed run, which began at that time, did not make."""
    for patterns in PRODUCTS:
        made = Path(results, patterns[0])
        if not made.exists() or made.stat().st_mtime < since:
            _set_aside(Path(results), patterns)
    if (folder := Path(results, FOLDER)).exists():
        print(f"What an earlier run made is now in {folder}/.", file=sys.stderr)


def _set_aside(results: Path, patterns: tuple[str, ...]) -> None:
    for file in [file for pattern in patterns for file in results.glob(pattern)]:
        if not read_record(file.as_posix()):  # a file of the user's own
            continue
        aside = results / FOLDER / file.relative_to(results)
        with suppress(OSError):  # another job was first, or the folder is read-only
            aside.parent.mkdir(parents=True, exist_ok=True)
            file.replace(aside)


def discard(results: Path) -> None:
    shutil.rmtree(results / FOLDER, ignore_errors=True)
