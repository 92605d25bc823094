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
        ENVIRONMENT
    threads: plan.config.threads
    resources:
        mem_mb=memory(plan, paths.FIT),
        runtime=minutes(plan, paths.FIT),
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
        ENVIRONMENT
    threads: plan.config.threads
    resources:
        mem_mb=memory(plan, paths.SCORES),
        runtime=minutes(plan, paths.SCORES),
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
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.MEASURES),
        runtime=minutes(plan, paths.MEASURES),
    params:
        command=plan.command(paths.MEASURES),
    shell:
        "{params.command} {log:q}"
