import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hubless.names.weights import FILE


@pytest.mark.slow
def test_the_script_that_fits_the_weights_still_gives_them(shared_data):
    command = [sys.executable, "-m", "benchmarks.authors_weights", shared_data / "authors"]
    fitted = pl.read_csv(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    # Another BLAS may turn a close merge of the first pass, and so the examples of the second.
    for step, most in (("first", 0.05), ("second", 0.3)):
        tables = (table.filter(step=step) for table in (fitted, pl.read_csv(FILE)))
        assert_frame_equal(*tables, abs_tol=most)
