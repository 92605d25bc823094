"""`hubless run`: the workflow, from any folder."""

import os
import sys
from pathlib import Path

import typer

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile")
SHIPPED = ("config/", "workflow/profiles/")


def run(context: typer.Context) -> None:
    """Run the workflow, and write results/ here. Every option goes to Snakemake.

    A path under config/ or workflow/profiles/ that is not in this folder means the one that comes
    with hubless. Without --cores, all cores are used.

    \b
    Examples:
      hubless run --cores 2
      hubless run --configfile config/benchmark.yaml --config data_dir=data
    """
    options = [_shipped(option) for option in context.args]
    if not any(option.startswith(SETS_CORES) for option in options):
        options = ["--cores", "all", *options]
    snakemake = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *options])


def _shipped(option: str) -> str:
    flag, equals, path = option.rpartition("=") if option.startswith("--") else ("", "", option)
    if path.startswith(SHIPPED) and not Path(path).exists() and (ROOT / path).exists():
        return f"{flag}{equals}{ROOT / path}"
    return option
