"""What the Snakefile calls: the whole plan before a run, and the causes after a failed one."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hubless.errors import InputError
from hubless.pipeline import paths
from hubless.pipeline.checking import check_config
from hubless.pipeline.config import Names
from hubless.pipeline.job import Job
from hubless.pipeline.launch import ERROR_MARK
from hubless.pipeline.matching_jobs import add_matching
from hubless.pipeline.names_jobs import add_names
from hubless.pipeline.plan import Plan
from hubless.pipeline.report_jobs import add_reporting


def make_plan(config: Mapping[str, Any], root: Path) -> Plan:
    plan = Plan(check_config(config), root)
    measures = {}
    for name in plan.config.run:
        experiment = plan.config.experiments[name]
        if isinstance(experiment, Names):
            measures[name] = add_names(plan, name, experiment)
        else:
            measures[name] = add_matching(plan, name, experiment)
    plan.targets.append(plan.add(Job("collect_metrics", [paths.METRICS], {"measures": measures})))
    plan.targets += add_reporting(plan)
    return plan


def plan_or_exit(config: Mapping[str, Any], root: str) -> Plan:
    """Snakemake would wrap the message in a traceback."""
    try:
        return make_plan(config, Path(root))
    except InputError as error:
        print(f"{ERROR_MARK}{error}", file=sys.stderr)
        sys.exit(2)


def show_causes(since: float) -> None:
    """Print each distinct error that a job has logged since that time."""
    logs = [log for log in Path(paths.LOGS).rglob("*.log") if log.stat().st_mtime >= since]
    lines = (line for log in logs for line in log.read_text("utf-8", "replace").split("\n")[-2:])
    for cause in sorted({line for line in lines if line.startswith(ERROR_MARK)}):
        print(cause, file=sys.stderr)
