rule download:
    """Fetch a URL into `data_dir`."""
    input:
        plan.inputs(paths.DOWNLOAD),
    output:
        paths.DOWNLOAD,
    log:
        "results/logs/download/{download}.log",
    benchmark:
        "results/benchmarks/download/{download}.tsv"
    priority: BAD_INPUT_FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.DOWNLOAD),
        runtime=minutes(plan, paths.DOWNLOAD),
    params:
        command=plan.command(paths.DOWNLOAD),
    shell:
        "{params.command} {log:q}"


rule tokenise:
    """Stream a corpus into plain text, a passage a line."""
    input:
        plan.inputs(paths.TOKENS),
    output:
        temp(paths.TOKENS),
    log:
        "results/logs/tokenise/{space}.log",
    benchmark:
        "results/benchmarks/tokenise/{space}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.TOKENS),
        runtime=minutes(plan, paths.TOKENS),
    params:
        command=plan.command(paths.TOKENS),
    shell:
        "{params.command} {log:q}"


rule word2vec:
    """Train word vectors by CBOW."""
    input:
        plan.inputs(paths.SPACE),
    output:
        paths.SPACE,
    log:
        "results/logs/word2vec/{space}.log",
    benchmark:
        "results/benchmarks/word2vec/{space}.tsv"
    wildcard_constraints:
        space=plan.outputs_of("word2vec"),
    conda:
        ENVIRONMENT
    threads: lambda wildcards: plan.job(paths.SPACE, wildcards).settings["word2vec"]["threads"]
    resources:
        mem_mb=memory(plan, paths.SPACE),
        runtime=minutes(plan, paths.SPACE),
    params:
        command=plan.command(paths.SPACE),
    shell:
        "{params.command} {log:q}"


rule read_space:
    """Read vectors, features, attributes or token embeddings."""
    input:
        plan.inputs(paths.SPACE),
    output:
        paths.SPACE,
    log:
        "results/logs/read_space/{space}.log",
    benchmark:
        "results/benchmarks/read_space/{space}.tsv"
    wildcard_constraints:
        space=plan.outputs_of(*(f"read_{kind}" for kind in SPACE_KINDS)),
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.SPACE),
        runtime=minutes(plan, paths.SPACE),
    params:
        command=plan.command(paths.SPACE),
    shell:
        "{params.command} {log:q}"


rule project:
    """Reduce a space by Gaussian random projection."""
    input:
        plan.inputs(paths.PROJECTED_SPACE),
    output:
        paths.PROJECTED_SPACE,
    log:
        "results/logs/project/{space}.log",
    benchmark:
        "results/benchmarks/project/{space}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.PROJECTED_SPACE),
        runtime=minutes(plan, paths.PROJECTED_SPACE),
    params:
        command=plan.command(paths.PROJECTED_SPACE),
    shell:
        "{params.command} {log:q}"


rule generate:
    """Generate one side of the synthetic task."""
    input:
        plan.inputs(paths.GENERATED),
    output:
        paths.GENERATED,
    log:
        "results/logs/generate/{experiment}/{side}.log",
    benchmark:
        "results/benchmarks/generate/{experiment}/{side}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.GENERATED),
        runtime=minutes(plan, paths.GENERATED),
    params:
        command=plan.command(paths.GENERATED),
    shell:
        "{params.command} {log:q}"
