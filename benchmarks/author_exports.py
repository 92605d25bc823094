"""How `hubless disambiguate` grows with a file, from reading to writing. All files are generated.

python -m benchmarks.author_exports [papers] [teams] [name]
"""

import contextlib
import io
import json
import sys
import tempfile
import warnings
from pathlib import Path

import polars as pl

from benchmarks.harness import Measured, in_fresh_process, measure
from hubless.cli.disambiguate import disambiguate
from hubless.datasets.authors import generate_records
from hubless.errors import HublessWarning
from tests.toy_exports import generate_export

SIZES = {
    "papers": ("{:,} papers of a Scopus export", (25_000, 100_000), generate_export),
    "teams": ("50 papers of {:,} authors", (750, 3000), lambda n: generate_export(50, team=n)),
    "name": (
        "{:,} records of one name",
        (5000, 20_000),
        lambda n: generate_records(0, 1, n, n // 10),
    ),
}


def run(path: Path) -> Measured:
    """The result is the mean F."""
    warnings.simplefilter("ignore", HublessWarning)
    output, printed = path.with_name("out.csv"), io.StringIO()
    with contextlib.redirect_stdout(io.StringIO()):
        disambiguate([path.with_name("small.csv")], output)  # compile
    with contextlib.redirect_stdout(printed):
        measured = measure(lambda: disambiguate([path], output, as_json=True))
    return measured._replace(result=json.loads(printed.getvalue())["f"])


def write(table: pl.DataFrame, path: Path) -> Path:
    table.write_csv(path)
    return path


if __name__ == "__main__":
    print("| file | MB | CPU seconds | peak GB | F |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write(generate_records(0, 2, 40), Path(folder, "small.csv"))
        for part in sys.argv[1:] or SIZES:
            title, sizes, generate = SIZES[part]
            for size in sizes:
                path = write(generate(size), Path(folder, "in.csv"))
                done = in_fresh_process(run, path).result
                print(
                    f"| {title.format(size)} | {path.stat().st_size / 1e6:.0f} | "
                    f"{done.cpu_seconds:.0f} | {done.peak_bytes / 1e9:.1f} | {done.result:.3f} |",
                    flush=True,
                )
