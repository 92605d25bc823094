"""`python -m hubless.pipeline.launch ORDER THREADS LOG`: run one job's script.

A job imports this and what its script needs, and nothing of Snakemake.
"""

import gc
import json
import logging
import os
import runpy
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from hubless.errors import HublessWarning, InputError
from hubless.formats.atomic import discard_unfinished
from hubless.pipeline import freshness
from hubless.pipeline.failures import error_line, writing_in
from hubless.pipeline.job import Job
from hubless.progress import logger

# Read once, at import, so they are set before any numerical library loads.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)


def run(job: Job, script: str, recipe: str) -> None:
    with writing_in("results"):
        freshness.age_stamp(job.output)
        for output in job.outputs:
            receipt = freshness.receipt_path(output)
            receipt.unlink(missing_ok=True)
            discard_unfinished(receipt)
            discard_unfinished(output)
    # Taken first, and from what the inputs were really made of, so that a file or a config that
    # is edited in mid-run leaves the output stale.
    upstream = [freshness.recorded_lineage(path) for path in job.upstream()]
    before = [(file, freshness.file_digest(file)) for file in job.files.values()]
    work = runpy.run_path(script)["main"]
    _spare_pandas()
    work(job)
    files = [digest or freshness.file_digest(file) for file, digest in before]  # or just fetched
    freshness.write_receipt(job.outputs, freshness.lineage(recipe, files, upstream))


def main(order: str, threads: str, log: str) -> int:
    described = json.loads(Path(order).read_bytes())
    job = Job(**described["job"] | {"threads": int(threads)})
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, threads))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a scheduler cancels a job
    try:
        _log_to(log, job.output)
        run(job, described["script"], described["recipe"])
    except KeyboardInterrupt:
        logger.info("stopped")
        return 130
    except InputError as error:
        _record(log, f"{error_line(error)}\n")
        return 2
    except MemoryError:
        cause = f"{job.output}: ran out of memory. Give the job more, or set a `limit` on a space."
        _record(log, f"{error_line(cause)}\n")
        return 1
    except Exception as error:
        cause = f"{job.output}: {error!r}; see {log}"
        _record(log, f"{traceback.format_exc()}{error_line(cause)}\n")
        return 1
    logger.info("done")
    return 0


def _log_to(log: str, output: str) -> None:
    with writing_in("results"):
        Path(log).write_bytes(b"")
        logging.basicConfig(filename=log, encoding="utf-8", format="%(asctime)s %(message)s")
    logging.raiseExceptions = False
    logger.setLevel(logging.INFO)

    def show(message: Warning | str, *_: Any) -> None:
        logger.warning("warning: %s", message)
        print(f"warning: {output}: {message}", file=sys.stderr)

    warnings.simplefilter("default", HublessWarning)
    warnings.showwarning = show  # type: ignore[assignment]
    logger.info("making %s", output)


def _record(log: str, failure: str) -> None:
    """End the log with `failure`, which the run shows last. A full disk leaves only stderr."""
    try:
        with Path(log).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(failure)
    except OSError:
        print(failure, end="", file=sys.stderr)


def _spare_pandas() -> None:
    """pyarrow imports pandas, if it can, to make its first array: half of a small job's time."""

    class NoPandas:
        def find_spec(self, name: str, *_: Any) -> None:
            if name == "pandas":
                raise ModuleNotFoundError(name)

    if "pyarrow" in sys.modules and "pandas" not in sys.modules:
        sys.meta_path.insert(0, NoPandas())
        sys.modules["pyarrow"].array([0])
        del sys.meta_path[0]


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    gc.freeze()  # The collection at exit would walk through all that was imported.
    sys.exit(status)
