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
