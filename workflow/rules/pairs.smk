rule label_classes:
    """Give each class its vector."""
    input:
        plan.inputs(paths.CLASS_LABELS),
    output:
        paths.CLASS_LABELS,
    log:
        "results/logs/label_classes/{experiment}.log",
    benchmark:
        "results/benchmarks/label_classes/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.CLASS_LABELS),
        runtime=minutes(plan, paths.CLASS_LABELS),
    params:
        command=plan.command(paths.CLASS_LABELS),
    shell:
        "{params.command} {log:q}"


rule pair:
    """Find which rows of the two spaces go together."""
    input:
        plan.inputs(paths.PAIRS),
    output:
        paths.PAIRS,
    log:
        "results/logs/pair/{experiment}.log",
    benchmark:
        "results/benchmarks/pair/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.PAIRS),
        runtime=minutes(plan, paths.PAIRS),
    params:
        command=plan.command(paths.PAIRS),
    shell:
        "{params.command} {log:q}"


rule split:
    """Split the pairs into folds whose test labels are unseen."""
    input:
        plan.inputs(paths.SPLITS),
    output:
        paths.SPLITS,
    log:
        "results/logs/split/{experiment}.log",
    benchmark:
        "results/benchmarks/split/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.SPLITS),
        runtime=minutes(plan, paths.SPLITS),
    params:
        command=plan.command(paths.SPLITS),
    shell:
        "{params.command} {log:q}"
