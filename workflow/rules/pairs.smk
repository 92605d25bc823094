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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.CLASS_LABELS, 400, 2),
        runtime=scaled(plan, paths.CLASS_LABELS, 5, 0.01),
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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.PAIRS, 500, 0.2),
        runtime=scaled(plan, paths.PAIRS, 5, 0),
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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.SPLITS, 300, 20),
        runtime=scaled(plan, paths.SPLITS, 5, 0),
    params:
        command=plan.command(paths.SPLITS),
    shell:
        "{params.command} {log:q}"
