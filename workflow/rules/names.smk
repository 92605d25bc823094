rule draw_records:
    """Read or generate records, and draw each fold's."""
    input:
        records=task_file("records"),
        dtd=task_file("dtd"),
    output:
        records="results/experiments/{experiment}/records.parquet",
    log:
        "results/logs/draw_records/{experiment}.log",
    benchmark:
        "results/benchmarks/draw_records/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("draw_records"),
        runtime=minutes("draw_records"),
    params:
        abbreviate=task_key("abbreviate"),
        names=task_key("names"),
        records_per_name=task_key("records_per_name"),
        folds=draws_of_records,
        seed=setting("seed"),
        made_from=made_from("draw_records"),
    script:
        "../../scripts/draw_records.py"


rule cluster:
    """Make features, learn a distance if the method does, and cluster."""
    input:
        records=rules.draw_records.output.records,
    output:
        clusters="results/experiments/{experiment}/clusters/{method}.parquet",
    log:
        "results/logs/cluster/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/cluster/{experiment}/{method}.tsv"
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("cluster"),
        runtime=minutes("cluster"),
    params:
        method=lambda w: w.method,
        seed=setting("seed"),
        made_from=made_from("cluster", loads=clustering_modules),
    script:
        "../../scripts/cluster.py"


rule measure_names:
    """Score the clusters against the true authors."""
    input:
        records=rules.draw_records.output.records,
        clusters=lambda w: for_methods(rules.cluster.output.clusters, task_methods(w), w),
    output:
        measures="results/experiments/{experiment}/names.parquet",
        curves="results/experiments/{experiment}/curves.parquet",
    log:
        "results/logs/measure_names/{experiment}.log",
    benchmark:
        "results/benchmarks/measure_names/{experiment}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("measure_names"),
        runtime=minutes("measure_names"),
    params:
        methods=task_methods,
        made_from=made_from("measure_names"),
    script:
        "../../scripts/measure_names.py"
