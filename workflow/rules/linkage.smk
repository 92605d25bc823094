rule link:
    """Link two tables, and score the links beside those of the TF-IDF baseline."""
    input:
        left=task_file("left"),
        right=task_file("right"),
        pairs=task_file("pairs"),
    output:
        measures="results/experiments/{experiment}/linkage.parquet",
        links="results/experiments/{experiment}/links.parquet",
    log:
        "results/logs/link/{experiment}.log",
    benchmark:
        "results/benchmarks/link/{experiment}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("link"),
        runtime=minutes("link"),
    params:
        columns=task_key("columns"),
        made_from=made_from("link"),
    script:
        "../../scripts/link.py"
