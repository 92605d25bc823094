rule download:
    """Fetch a URL into `data_dir`. The output holds only its path, as Snakemake deletes outputs."""
    input:
        stamp=stamp("download", instead=download_state),
    output:
        location="results/downloads/{download}.txt",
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
        mem_mb=memory("download"),
        runtime=minutes("download"),
    params:
        destination=lambda w: str(download_of(w).path),
        url_variable=url_variable,
        sha256=lambda w: download_of(w).sha256,
        head_lines=lambda w: download_of(w).head_lines,
    script:
        "../../scripts/download.py"


rule tokenise:
    """Stream a corpus into plain text, a passage a line."""
    input:
        corpus=space_file("corpus"),
        stamp=stamp("tokenise"),
    output:
        tokens=temp("results/tokens/{space}.txt"),
    log:
        "results/logs/tokenise/{space}.log",
    benchmark:
        "results/benchmarks/tokenise/{space}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("tokenise"),
        runtime=minutes("tokenise"),
    params:
        language=space_key("language"),
        passages=space_key("passages"),
    script:
        "../../scripts/tokenise.py"


rule word2vec:
    """Train word vectors by CBOW."""
    input:
        tokens=rules.tokenise.output.tokens,
        stamp=stamp("word2vec"),
    output:
        space="results/spaces/{space}.parquet",
    log:
        "results/logs/word2vec/{space}.log",
    benchmark:
        "results/benchmarks/word2vec/{space}.tsv"
    wildcard_constraints:
        space=spaces_that(lambda space: space.is_corpus),
    conda:
        ENVIRONMENT
    threads: lambda w: settings.word2vec_of(space_of(w))["threads"]
    resources:
        mem_mb=memory("word2vec"),
        runtime=minutes("word2vec"),
    params:
        word2vec=lambda w: settings.word2vec_of(space_of(w)),
        limit=space_key("limit"),
        unit_length=unit_length_unless_projected,
        seed=settings.seed,
    script:
        "../../scripts/word2vec.py"


rule read_space:
    """Read vectors, features, attributes or token embeddings."""
    input:
        file=space_file(),
        classes=space_file("classes"),
        stamp=stamp("read_space"),
    output:
        space="results/spaces/{space}.parquet",
    log:
        "results/logs/read_space/{space}.log",
    benchmark:
        "results/benchmarks/read_space/{space}.tsv"
    wildcard_constraints:
        space=spaces_that(lambda space: not (space.is_corpus or space.is_encoded)),
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("read_space"),
        runtime=minutes("read_space"),
    params:
        kind=space_key("kind"),
        builtin=space_key("builtin"),
        model=space_key("model"),
        dataset=space_key("dataset"),
        limit=space_key("limit"),
        reading=lambda w: space_of(w).model_dump(
            include={"key_column", "vector_column", "encoding"}
        ),
        unit_length=unit_length_unless_projected,
    script:
        "../../scripts/read_{params.kind}.py"


rule project:
    """Reduce a space by Gaussian random projection."""
    input:
        space="results/spaces/{space}.parquet",
        stamp=stamp("project"),
    output:
        space="results/spaces/projected/{space}.parquet",
    log:
        "results/logs/project/{space}.log",
    benchmark:
        "results/benchmarks/project/{space}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("project"),
        runtime=minutes("project"),
    params:
        dimensions=space_key("project"),
        unit_length=space_key("unit_length"),
        seed=settings.seed,
    script:
        "../../scripts/project.py"


rule generate:
    """Generate one side of the synthetic task."""
    input:
        stamp=stamp("generate"),
    output:
        space="results/experiments/{experiment}/generated/{side}.parquet",
    log:
        "results/logs/generate/{experiment}/{side}.log",
    benchmark:
        "results/benchmarks/generate/{experiment}/{side}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("generate"),
        runtime=minutes("generate"),
    params:
        side=lambda w: w.side,
        size=task_key("size"),
        latent=task_key("latent"),
        dimensions=task_key("dimensions"),
        seed=settings.seed,
    script:
        "../../scripts/generate.py"
