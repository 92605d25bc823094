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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.RECORDS, 600, 2),
        runtime=scaled(plan, paths.RECORDS, 5, 0.1),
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
        "../envs/hubless.yaml"
    threads: plan.config.threads
    resources:
        mem_mb=scaled(plan, paths.CLUSTERS, 1500, 100),
        runtime=scaled(plan, paths.CLUSTERS, 10, 2),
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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.NAME_MEASURES, 500, 20),
        runtime=scaled(plan, paths.NAME_MEASURES, 5, 0.1),
    params:
        command=plan.command(paths.NAME_MEASURES),
    shell:
        "{params.command} {log:q}"
