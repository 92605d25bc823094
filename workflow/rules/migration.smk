rule migrate:
    """Fit a migration, and measure each route as more documents are embedded again."""
    input:
        old=task_space("old"),
        new=task_space("new"),
        queries=task_space("queries"),
        old_queries=task_space("old_queries"),
        pairs=task_file("pairs"),
        train_pairs=task_file("train_pairs"),
    output:
        measures="results/experiments/{experiment}/migration.parquet",
        routes="results/experiments/{experiment}/routes.parquet",
    log:
        "results/logs/migrate/{experiment}.log",
    benchmark:
        "results/benchmarks/migrate/{experiment}.tsv"
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("migrate"),
        runtime=minutes("migrate"),
    params:
        method=task_key("method"),
        first=task_key("first"),
        seed=setting("seed"),
        made_from=made_from("migrate", loads=all_modules),
    script:
        "../../scripts/migrate.py"
