# Zero-shot matching without hubs, and authors who share a name. See docs/architecture.md.

import re
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

from hubless.pipeline import paths
from hubless.pipeline.config import SPACE_KINDS
from hubless.pipeline.failures import check_writable, show_causes
from hubless.pipeline.planning import plan_or_exit
from hubless.pipeline.resources import BAD_INPUT_FIRST, memory, minutes
from hubless.reporting.terminal import show_results

min_version("9.10")


configfile: Path(workflow.basedir, "config", "config.yaml")


plan = plan_or_exit(config, Path(workflow.basedir))
plan.uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
started = time.time()
# Snakemake takes a brace in this path for a wildcard.
ENVIRONMENT = re.sub("[{}]", r"\g<0>\g<0>", f"{workflow.basedir}/workflow/envs/hubless.yaml")


wildcard_constraints:
    download="[^/]+",
    experiment="[^/]+",
    space="[^/]+",


rule all:
    input:
        plan.targets,


include: "workflow/rules/spaces.smk"
include: "workflow/rules/pairs.smk"
include: "workflow/rules/matching.smk"
include: "workflow/rules/names.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/results.smk"


onsuccess:
    show_results(paths.TABLE_1, paths.REPORT, started)


onstart:
    check_writable("results")


onerror:
    show_causes(paths.LOGS, started)
