rule draw_records:
    """Read or generate records, and draw each fold's."""
    input:
        plan.inputs(paths.RECORDS),
    output:
        paths.RECORDS,
    log:
        "results/logs/draw_records/{experiment}.log",
    benchmark:
        "results/benchmarks/draw_records/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.RECORDS),
        runtime=minutes(plan, paths.RECORDS),
    params:
        command=plan.command(paths.RECORDS),
    shell:
        "{params.command} {log:q}"


rule cluster:
    """Make features, learn a distance if the method does, and cluster."""
    input:
        plan.inputs(paths.CLUSTERS),
    output:
        paths.CLUSTERS,
    log:
        "results/logs/cluster/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/cluster/{experiment}/{method}.tsv"
    conda:
        ENVIRONMENT
    threads: plan.config.threads
    resources:
        mem_mb=memory(plan, paths.CLUSTERS),
        runtime=minutes(plan, paths.CLUSTERS),
    params:
        command=plan.command(paths.CLUSTERS),
    shell:
        "{params.command} {log:q}"


rule measure_names:
    """Score the clusters against the true authors."""
    input:
        plan.inputs(paths.NAME_MEASURES),
    output:
        paths.NAME_MEASURES,
        paths.NAME_CURVES,
    log:
        "results/logs/measure_names/{experiment}.log",
    benchmark:
        "results/benchmarks/measure_names/{experiment}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.NAME_MEASURES),
        runtime=minutes(plan, paths.NAME_MEASURES),
    params:
        command=plan.command(paths.NAME_MEASURES),
    shell:
        "{params.command} {log:q}"
