"""`hubless run`: the workflow, from any folder."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import typer

from hubless.formats.limits import check_config_size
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
    _check_configs(options)
    snakemake = [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE]
    os.execv(sys.executable, [*snakemake, *options])


def _check_configs(options: list[str]) -> None:
    """Snakemake expands the aliases of a YAML mapping before the workflow can refuse them."""
    import yaml

    for option in options:
        path = Path(option.removeprefix("--configfile="))
        with suppress(OSError, UnicodeError, yaml.YAMLError):  # Snakemake reports these
            config = path.suffix in (".yaml", ".yml") and yaml.safe_load(path.read_bytes())
            check_config_size(config if isinstance(config, dict) else {})


def _shipped(option: str) -> str:
    flag, equals, path = option.rpartition("=") if option.startswith("--") else ("", "", option)
    if path.startswith(SHIPPED) and not Path(path).exists() and (WORKFLOW / path).exists():
        return f"{flag}{equals}{WORKFLOW / path}"
    return option
