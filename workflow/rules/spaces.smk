rule download:
    """Fetch a URL into `data_dir`. The output holds only its path, as Snakemake deletes outputs."""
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
        place=lambda w: str(download_of(w).place),
        url_variable=url_variable,
        sha256=lambda w: download_of(w).sha256,
        head_lines=lambda w: download_of(w).head_lines,
        made_from=made_from("download", version=VERSIONS["download"]),
    script:
        "../../scripts/download.py"


rule read_space:
    """Read vectors, features, attributes, token embeddings or trained word vectors."""
    input:
        file=file_to_read,
        classes=space_file("classes"),
    output:
        space="results/spaces/{space}.parquet",
    log:
        "results/logs/read_space/{space}.log",
    benchmark:
        "results/benchmarks/read_space/{space}.tsv"
    wildcard_constraints:
        space=spaces_that(lambda space: not space.is_encoded),
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("read_space"),
        runtime=minutes("read_space"),
    params:
        kind=lambda w: "trained" if space_of(w).is_corpus else space_of(w).kind,
        builtin=space_key("builtin"),
        model=space_key("model"),
        dataset=space_key("dataset"),
        limit=space_key("limit"),
        reading=lambda w: space_of(w).model_dump(
            include={"key_column", "vector_column", "encoding"}
        ),
        unit_length=unit_length_unless_projected,
        made_from=made_from("read_space"),
    script:
        "../../scripts/read_{params.kind}.py"


rule project:
    """Reduce a space by Gaussian random projection."""
    input:
        space=lambda w: space_at(rules.read_space, "space", name_in(w.space), point_of(w)),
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
        seed=setting("seed"),
        made_from=made_from("project"),
    script:
        "../../scripts/project.py"


rule generate:
    """Generate one side of the synthetic task."""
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
        seed=setting("seed"),
        made_from=made_from("generate"),
    script:
        "../../scripts/generate.py"
