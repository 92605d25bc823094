"""What each rule asks a scheduler for, beside what its `benchmark` file measured in a finished run.

    python -m benchmarks.resources FOLDER [--configfile FILE ...] [--config KEY=VALUE ...] [--jobs]

Give the run's own config. Each rule is shown by the job that came nearest to its request, and the
status is 1 if any job went past one. Nothing is written to FOLDER.
"""

import argparse
import contextlib
import sys
from pathlib import Path

import polars as pl
import yaml
from snakemake.utils import update_config

from hubless.pipeline import paths
from hubless.pipeline.planning import plan_or_exit
from hubless.pipeline.resources import request

ROOT = Path(__file__).resolve().parents[1]
BENCHMARKS = Path("results/benchmarks")


def merged_config(files, settings):
    config = {}
    for file in (ROOT / "config" / "config.yaml", *files):
        update_config(config, yaml.safe_load(file.read_bytes()))
    for key, _, value in (setting.partition("=") for setting in settings):
        update_config(config, {key: yaml.safe_load(value)})
    return config


def measured_jobs(plan):
    """A benchmark file lies as its job's log does, whose first line names the output."""
    for file in sorted(BENCHMARKS.rglob("*.tsv")):
        name = file.relative_to(BENCHMARKS).with_suffix("")
        with Path(paths.LOGS, f"{name}.log").open(encoding="utf-8") as log:
            job = plan.jobs.get(log.readline().strip().rpartition("making ")[2])
        used = pl.read_csv(file.read_bytes(), separator="\t", null_values="NA").row(0, named=True)
        if job and used["max_rss"]:
            megabytes, minutes = request(plan, job)
            yield {
                "rule": name.parts[0],
                "job": name.as_posix(),
                "MB used": round(used["max_rss"]),
                "MB asked": megabytes,
                "minutes used": round(used["s"] / 60, 2),
                "minutes asked": minutes,
            }


def tightest(jobs, unit):
    used, asked = pl.col(f"{unit} used"), pl.col(f"{unit} asked")
    return jobs.group_by("rule").agg(pl.col(f"^{unit} .*$").get((used / asked).arg_max()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--configfile", type=Path, nargs="+", default=[])
    parser.add_argument("--config", nargs="+", default=[])
    parser.add_argument("--jobs", action="store_true", help="show every job")
    arguments = parser.parse_args()
    config = merged_config(arguments.configfile, arguments.config)
    with contextlib.chdir(arguments.folder):
        jobs = pl.DataFrame(measured_jobs(plan_or_exit(config, ROOT)))
    if jobs.is_empty():
        parser.error(f"{arguments.folder / BENCHMARKS} has no job of this config.")
    rules = jobs.group_by("rule").len("jobs")
    for unit in ("MB", "minutes"):
        rules = rules.join(tightest(jobs, unit), on="rule")
    over = jobs.filter(
        (pl.col("MB used") > pl.col("MB asked"))
        | (pl.col("minutes used") > pl.col("minutes asked"))
    )
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_rows=-1,
        tbl_width_chars=200,
        fmt_str_lengths=80,
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        print(jobs if arguments.jobs else rules.sort("rule"))
    print(f"{over.height} of {jobs.height} jobs used more than they ask for.", *over["job"])
    return int(not over.is_empty())


if __name__ == "__main__":
    sys.exit(main())
