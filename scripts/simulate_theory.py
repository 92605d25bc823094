"""Check the paper's lemma and theorems by simulation."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from hubless.evaluation.theory import SIMULATIONS
from hubless.formats.artefacts import write_table
from hubless.pipeline.job import Job


def main(job: Job) -> None:
    for output in job.outputs:
        columns = SIMULATIONS[Path(output).stem](np.random.default_rng(job.settings["seed"]))
        write_table(output, pa.table(columns), job.notes())
