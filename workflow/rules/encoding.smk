rule encode:
    """Encode one shard of the texts or photos with a pretrained model."""
    input:
        file=space_file(),
        model=space_file("model"),
    output:
        shard=temp("results/spaces/shards/{space}/{scatteritem}.parquet"),
    log:
        "results/logs/encode/{space}/{scatteritem}.log",
    benchmark:
        "results/benchmarks/encode/{space}/{scatteritem}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("encode"),
        runtime=minutes("encode"),
    params:
        kind=space_key("kind"),
        model=space_key("model"),
        prompt=space_key("prompt"),
        precision=space_key("precision"),
        columns=text_columns,
        encoding=space_key("encoding"),
        limit=space_key("limit"),
        part=part_of,
        made_from=made_from("encode", version=VERSIONS["encode"]),
    script:
        "../../scripts/encode.py"


rule join_shards:
    """Gather the shards in one space."""
    input:
        shards=shards_of,
        file=space_file(),
    output:
        space="results/spaces/{space}.parquet",
    log:
        "results/logs/join_shards/{space}.log",
    benchmark:
        "results/benchmarks/join_shards/{space}.tsv"
    wildcard_constraints:
        space=spaces_that(lambda space: space.is_encoded),
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("join_shards"),
        runtime=minutes("join_shards"),
    params:
        columns=text_columns,
        encoding=space_key("encoding"),
        unit_length=unit_length_unless_projected,
        made_from=made_from("join_shards"),
    script:
        "../../scripts/join_shards.py"
