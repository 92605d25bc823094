"""`python -m hubless.pipeline.launch ORDER LOG`: run one job's script.

A job imports this and what its script needs, and nothing of Snakemake.
"""

import json
import logging
import os
import runpy
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from hubless.errors import HublessWarning, InputError
from hubless.pipeline import freshness
from hubless.pipeline.job import Job

ERROR_MARK = "error: "
# Read once, at import, so they are set before any numerical library loads.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)


def run(order: dict[str, Any]) -> None:
    job = Job(**order["job"])
    freshness.receipt_path(job.output).unlink(missing_ok=True)
    # Taken first, so that a file edited while the job runs leaves the output stale.
    before = freshness.file_digests(file for file in order["files"] if Path(file).exists())
    runpy.run_path(order["script"])["main"](job)
    fetched = freshness.file_digests(set(order["files"]) - set(before))
    freshness.write_receipt(job.outputs, order["recipe"], before | fetched)


def main(order: str, log: str) -> int:
    described = json.loads(order)
    output, threads = described["job"]["outputs"][0], described["job"]["threads"]
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    logging.basicConfig(
        filename=log, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.raiseExceptions = False
    logger = logging.getLogger("hubless")
    logger.setLevel(logging.INFO)

    def show(message: Warning | str, *_: Any) -> None:
        logger.warning("warning: %s", message)
        print(f"warning: {output}: {message}", file=sys.stderr)

    warnings.simplefilter("default", HublessWarning)
    warnings.showwarning = show  # type: ignore[assignment]
    logger.info("making %s", output)
    try:
        run(described)
    except InputError as error:
        logger.error("failed\n%s%s", ERROR_MARK, " ".join(str(error).splitlines()))
        return 2
    except Exception as error:
        logger.error("%s%s%s: %r; see %s", traceback.format_exc(), ERROR_MARK, output, error, log)
        return 1
    logger.info("done")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
