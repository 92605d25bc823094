"""hubless: zero-shot matching without hubs, and authors who share a name. See docs/architecture.md."""

import time
from pathlib import Path

from snakemake.utils import min_version

from hubless.pipeline import paths
from hubless.pipeline.config import SPACE_KINDS
from hubless.pipeline.planning import plan_or_exit, show_causes
from hubless.pipeline.resources import scaled
from hubless.reporting.terminal import show_results

min_version("9.10")


configfile: Path(workflow.basedir, "config", "config.yaml")


plan = plan_or_exit(config, workflow.basedir)
started = time.time()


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


onerror:
    show_causes(started)
