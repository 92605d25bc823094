"""From a config to the whole plan of a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hubless.pipeline import paths
from hubless.pipeline.checking import check_config
from hubless.pipeline.config import Names
from hubless.pipeline.failures import exit_on_bad_input
from hubless.pipeline.job import Job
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


plan_or_exit = exit_on_bad_input()(make_plan)
