rule fit:
    """Tune and fit a mapping, for all of its corrections to share."""
    input:
        plan.inputs(paths.FIT),
    output:
        paths.FIT,
    log:
        "results/logs/fit/{experiment}/{mapping}.log",
    benchmark:
        "results/benchmarks/fit/{experiment}/{mapping}.tsv"
    conda:
        "../envs/hubless.yaml"
    threads: plan.config.threads
    resources:
        mem_mb=scaled(plan, paths.FIT, 1500, 8),
        runtime=scaled(plan, paths.FIT, 20, 0.2),
    params:
        command=plan.command(paths.FIT),
    shell:
        "{params.command} {log:q}"


rule score:
    """Rank the test queries."""
    input:
        plan.inputs(paths.SCORES),
    output:
        paths.SCORES,
    log:
        "results/logs/score/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/score/{experiment}/{method}.tsv"
    conda:
        "../envs/hubless.yaml"
    threads: plan.config.threads
    resources:
        mem_mb=scaled(plan, paths.SCORES, 600, 3),
        runtime=scaled(plan, paths.SCORES, 5, 0.05),
    params:
        command=plan.command(paths.SCORES),
    shell:
        "{params.command} {log:q}"


rule measure:
    """Measure accuracy and hubness."""
    input:
        plan.inputs(paths.MEASURES),
    output:
        paths.MEASURES,
    log:
        "results/logs/measure/{experiment}.log",
    benchmark:
        "results/benchmarks/measure/{experiment}.tsv"
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.MEASURES, 300, 10),
        runtime=scaled(plan, paths.MEASURES, 5, 0),
    params:
        command=plan.command(paths.MEASURES),
    shell:
        "{params.command} {log:q}"
