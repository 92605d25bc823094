"""One job of the workflow, as its script sees it.

A script imports the library inside `with running(snakemake) as job`. `running` sets the thread
limits first, because the numerical libraries read them only once, when they are imported.
"""

import gc
import logging
import os
import re
import signal
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hubless.downloads.addresses import without_credentials
from hubless.errors import HublessWarning, InputError
from hubless.pipeline import records
from hubless.pipeline.failures import error_line, writing_in
from hubless.pipeline.outdated import set_aside_what_follows
from hubless.pipeline.paths import expand_user
from hubless.progress import logger

LIBRARIES = ["hubless", "numpy", "scipy", "sklearn", "gensim", "numba", "pyarrow", "polars"]
LIBRARIES += ["torch", "transformers", "sentence_transformers"]
# Snakemake sets those of OpenMP and the BLAS.
THREAD_VARIABLES = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
# An output of the rule `download`, which holds the path of its file.
DOWNLOAD_OUTPUT = re.compile(r"/downloads/[^/]+-[0-9a-f]{8}\.txt$")


class Job:
    """Snakemake's `input`, `output`, `wildcards` and `threads`, with `params` as a dictionary."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = snakemake.input, snakemake.output
        self.wildcards, self.threads = snakemake.wildcards, snakemake.threads
        self.params: dict[str, Any] = dict(snakemake.params.items())
        self.data_dir = expand_user(str(snakemake.config.get("data_dir") or "resources"))
        self.fetched: Path | None = None  # set by the job that downloads it
        self.warnings: list[str] = []
        self._rule, self._made_from = snakemake.rule, self.params.pop("made_from", {})
        self._files: dict[str, str] = {}
        self._inputs = records.versions_of(self.input)
        self._watched: list[tuple[list[str], str, list[int]]] = []
        for name, digest in self._made_from.get("files", {}).items():
            given = self.input.get(name)
            self._watch([given] if isinstance(given, str) else list(given), digest)

    def file(self, name: str) -> Any:
        """Return the path of the user's file or download for that input, or None if it is unset."""
        given = self.input.get(name)
        if not given:
            return None
        if DOWNLOAD_OUTPUT.search(given):
            record, place = records.read_record(given), Path(given).read_bytes()[:-1]
            given = str(self.data_dir / os.fsdecode(place))
            if record and record.fetched:
                self._watch([given], record.fetched)
        self._files[name] = given
        return given

    def notes(self, **facts: Any) -> dict[str, Any]:
        """Return the metadata for an output: how it was made, and any other `facts`."""
        used = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
        versions = {"python": sys.version.split()[0], **used}
        made = {"parameters": self.params, "files": self._files, "versions": versions}
        return {"node": self._rule, **made, **facts}

    def record(self) -> None:
        """Record how the outputs were made, unless a file changed under the job."""
        for files, digest, times in self._watched:
            if _times(files) != times or records.digest_of_files(files) != digest:
                raise _changed(files)
        fetched = records.digest_of_files([self.fetched]) if self.fetched else None
        made = self._made_from, records.content_of(self.output), fetched, self._inputs
        records.write_record(self.output, records.Record(*made, self.warnings))

    def _watch(self, files: list[str], digest: str) -> None:
        self._watched.append((files, digest, _times(files)))
        if records.digest_of_files(files) != digest:
            raise _changed(files)


def _times(files: list[str]) -> list[int]:
    """When each file was last written, which shows an edit that has since been undone."""
    return [path.stat().st_ctime_ns for path in map(Path, files) if path.is_file()]


def _changed(files: list[str]) -> InputError:
    return InputError(f"{' or '.join(files)}: changed during the run. Run again.")


@contextmanager
def running(snakemake: Any) -> Iterator[Job]:
    """Log the block's progress and warnings, and end a failure with one line that says why."""
    gc.set_threshold(200_000)  # A small job would spend a third of its time collecting imports.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(snakemake.threads)))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a scheduler cancels a job
    log, output = snakemake.log[0], snakemake.output[0]
    try:
        _log_to(log, output)
        set_aside_what_follows(output)
        job = Job(snakemake)
        _keep_warnings(job)
        yield job
        job.record()
    except KeyboardInterrupt:
        logger.info("stopped")
        sys.exit(130)
    except InputError as error:
        _fail(log, error_line(error), 2)
    except MemoryError:
        cause = f"{output}: ran out of memory. Give the job more, or set a `limit` on a space."
        _fail(log, error_line(cause), 1)
    except Exception as error:
        trace = without_credentials(traceback.format_exc())
        _fail(log, trace + error_line(f"{output}: {error!r}; see {log}"), 1)
    logger.info("done")
    gc.freeze()  # The collection at exit would walk through all that was imported.


def _log_to(log: str, output: str) -> None:
    with writing_in("results"):
        Path(log).write_bytes(b"")
        logging.basicConfig(filename=log, encoding="utf-8", format="%(asctime)s %(message)s")
    logging.raiseExceptions = False
    logger.setLevel(logging.INFO)
    logger.info("making %s", output)


def _keep_warnings(job: Job) -> None:
    def show(message: Warning | str, *_: Any) -> None:
        logger.warning("warning: %s", message)
        print(f"warning: {job.output[0]}: {message}", file=sys.stderr)
        job.warnings.append(without_credentials(str(message)))

    warnings.simplefilter("default", HublessWarning)
    warnings.showwarning = show  # type: ignore[assignment]


def _fail(log: str, failure: str, status: int) -> None:
    """Append `failure` to the log for the run to show at its end, or else print it, and exit."""
    try:
        with Path(log).open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(failure, file=file)
        is_shown_later = log.startswith("results/logs/")  # not under a prefix or in a store
    except OSError:
        is_shown_later = False
    if not is_shown_later:
        print(failure, file=sys.stderr)
    sys.exit(status)
