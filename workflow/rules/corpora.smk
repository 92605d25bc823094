rule tokenise:
    """Tokenise one part of a corpus's files."""
    input:
        corpus=lambda w: file_input(corpus_of(w).source),
    output:
        tokens="results/tokens/{corpus}/{scatteritem}.parquet",
    log:
        "results/logs/tokenise/{corpus}/{scatteritem}.log",
    benchmark:
        "results/benchmarks/tokenise/{corpus}/{scatteritem}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("tokenise"),
        runtime=minutes("tokenise"),
    params:
        reading=lambda w: corpus_of(w).reading,
        part=part_of,
        made_from=made_from("tokenise", version=VERSIONS["tokenise"]),
    script:
        "../../scripts/tokenise.py"


rule word2vec:
    """Train word vectors by CBOW, going on from the last epoch of a killed job."""
    input:
        tokens=tokens_of,
    output:
        space="results/word2vec/{space}.parquet",
    log:
        "results/logs/word2vec/{space}.log",
    benchmark:
        "results/benchmarks/word2vec/{space}.tsv"
    conda:
        ENVIRONMENT
    threads: lambda w: word2vec_of(w)["threads"]
    resources:
        mem_mb=memory("word2vec"),
        runtime=minutes("word2vec"),
    params:
        word2vec=word2vec_of,
        passages=space_key("passages"),
        seed=setting("seed"),
        made_from=made_from("word2vec", version=VERSIONS["word2vec"]),
    script:
        "../../scripts/word2vec.py"
