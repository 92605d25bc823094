"""`hubless run`: the workflow, from any folder."""

import os
import sys
from pathlib import Path

import typer

from hubless.locations import WORKFLOW

SNAKEFILE = str(WORKFLOW / "Snakefile")
SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile")
SHIPPED = ("config/", "workflow/profiles/")


def run(context: typer.Context) -> None:
    """Run the papers' experiments, or your own, and write results/ in this folder.

    All options are passed to Snakemake. A path under config/ or workflow/profiles/ that is not in
    this folder means the one that comes with hubless. Without --cores, all cores are used.

    \b
    Examples:
      hubless run --cores 2
      hubless run --configfile config/benchmark.yaml --config data_dir=data
    """
    options = [_shipped(option) for option in context.args]
    if not any(option.startswith(SETS_CORES) for option in options):
        options = ["--cores", "all", *options]
    snakemake = [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE]
    os.execv(sys.executable, [*snakemake, *options])


def _shipped(option: str) -> str:
    flag, equals, path = option.rpartition("=") if option.startswith("--") else ("", "", option)
    if path.startswith(SHIPPED) and not Path(path).exists() and (WORKFLOW / path).exists():
        return f"{flag}{equals}{WORKFLOW / path}"
    return option
