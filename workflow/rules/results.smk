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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.METRICS, 300, 10),
        runtime=scaled(plan, paths.METRICS, 5, 0),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.TABLE_1, 600, 0),
        runtime=scaled(plan, paths.TABLE_1, 5, 0),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.CAPTIONS, 1000, 0.5),
        runtime=scaled(plan, paths.CAPTIONS, 10, 0),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.REPORT, 600, 0),
        runtime=scaled(plan, paths.REPORT, 5, 0),
    params:
        command=plan.command(paths.REPORT),
    shell:
        "{params.command} {log:q}"
