rule metrics:
    """Gather all measures in one table."""
    input:
        plan.inputs(paths.METRICS),
    output:
        paths.METRICS,
    log:
        "results/logs/metrics.log",
    benchmark:
        "results/benchmarks/metrics.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.METRICS),
        runtime=minutes(plan, paths.METRICS),
    params:
        command=plan.command(paths.METRICS),
    shell:
        "{params.command} {log:q}"


rule tables:
    """Bootstrap the leads, and write the tables as Markdown, LaTeX and CSV."""
    input:
        plan.inputs(paths.TABLE_1),
    output:
        plan.jobs[paths.TABLE_1].outputs,
    log:
        "results/logs/tables.log",
    benchmark:
        "results/benchmarks/tables.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.TABLE_1),
        runtime=minutes(plan, paths.TABLE_1),
    params:
        command=plan.command(paths.TABLE_1),
    shell:
        "{params.command} {log:q}"


rule figures:
    """Draw the figures."""
    input:
        plan.inputs(paths.CAPTIONS),
    output:
        plan.jobs[paths.CAPTIONS].outputs,
    log:
        "results/logs/figures.log",
    benchmark:
        "results/benchmarks/figures.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.CAPTIONS),
        runtime=minutes(plan, paths.CAPTIONS),
    params:
        command=plan.command(paths.CAPTIONS),
    shell:
        "{params.command} {log:q}"


rule html_report:
    """Gather the finding, tables and figures in one page."""
    input:
        plan.inputs(paths.REPORT),
    output:
        paths.REPORT,
    log:
        "results/logs/html_report.log",
    benchmark:
        "results/benchmarks/html_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.REPORT),
        runtime=minutes(plan, paths.REPORT),
    params:
        command=plan.command(paths.REPORT),
    shell:
        "{params.command} {log:q}"
