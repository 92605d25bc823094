# Zero-shot matching without hubs, and authors who share a name. See docs/architecture.md.

import time

from snakemake.utils import min_version

from hubless.pipeline.failures import check_writable, show_causes
from hubless.pipeline.outdated import set_aside_after_failure
from hubless.reporting.terminal import show_results

min_version("9.20")
started = time.time()


include: "workflow/rules/setup.smk"
include: "workflow/rules/introspection.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/estimates.smk"
include: "workflow/rules/spaces.smk"
include: "workflow/rules/corpora.smk"
include: "workflow/rules/encoding.smk"
include: "workflow/rules/pairs.smk"
include: "workflow/rules/matching.smk"
include: "workflow/rules/migration.smk"
include: "workflow/rules/linkage.smk"
include: "workflow/rules/names.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/results.smk"


check_records()
show_estimate_after_dry_run()


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        rules.metrics.output,
        rules.tables.output,
        rules.html_report.output,


onstart:
    check_writable("results")


onsuccess:
    show_results("results", started)


onerror:
    set_aside_after_failure("results", started)
    show_causes("results/logs", started)
