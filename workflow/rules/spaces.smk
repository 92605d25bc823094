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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.DOWNLOAD, 200, 0),
        runtime=scaled(plan, paths.DOWNLOAD, 120, 0),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.TOKENS, 500, 0),
        runtime=scaled(plan, paths.TOKENS, 5, 0.05),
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
        "../envs/hubless.yaml"
    threads: lambda wildcards: plan.job(paths.SPACE, wildcards).settings["word2vec"]["threads"]
    resources:
        mem_mb=scaled(plan, paths.SPACE, 1000, 4),
        runtime=scaled(plan, paths.SPACE, 5, 0.2),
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
    conda:
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.SPACE, 800, 4),
        runtime=scaled(plan, paths.SPACE, 5, 0.01),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.PROJECTED_SPACE, 400, 2),
        runtime=scaled(plan, paths.PROJECTED_SPACE, 5, 0.01),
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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.GENERATED, 500, 0),
        runtime=scaled(plan, paths.GENERATED, 5, 0),
    params:
        command=plan.command(paths.GENERATED),
    shell:
        "{params.command} {log:q}"
