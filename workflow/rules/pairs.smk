rule label_classes:
    """Give each class its vector."""
    input:
        examples=source_space,
        names=task_space("target"),
    output:
        space="results/experiments/{experiment}/labels.parquet",
    log:
        "results/logs/label_classes/{experiment}.log",
    benchmark:
        "results/benchmarks/label_classes/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("label_classes"),
        runtime=minutes("label_classes"),
    params:
        unit_length=lambda w: settings_of(w).spaces[task_of(w).target].unit_length,
        made_from=made_from("label_classes"),
    script:
        "../../scripts/label_classes.py"


rule pair:
    """Find which rows of the two spaces go together."""
    input:
        source=source_space,
        target=target_space,
        pairs=training_pairs,
        test_pairs=test_pairs,
        test_classes=task_file("test_classes"),
        splits=task_file("splits"),
    output:
        pairs="results/experiments/{experiment}/pairs.parquet",
    log:
        "results/logs/pair/{experiment}.log",
    benchmark:
        "results/benchmarks/pair/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("pair"),
        runtime=minutes("pair"),
    params:
        by=lambda w: "classes" if task_of(w).task == "classes" else "keys",
        reading=lambda w: task_of(w).model_dump(include={"swap", "languages", "encoding"}),
        generalised=task_key("generalised"),
        dataset=examples_dataset,
        made_from=made_from("pair"),
    script:
        "../../scripts/pair_{params.by}.py"


rule split:
    """Split the pairs into folds whose test labels are unseen."""
    input:
        pairs=lambda w: pairs_of(name_of(w), point_of(w)),
    output:
        splits="results/experiments/{experiment}/splits.parquet",
    log:
        "results/logs/split/{experiment}.log",
    benchmark:
        "results/benchmarks/split/{experiment}.tsv"
    priority: BAD_INPUT_FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("split"),
        runtime=minutes("split"),
    params:
        folds=settings.folds,
        disjoint=settings.disjoint_folds,
        test_share=task_or_top_level("test_share"),
        train_size=task_or_top_level("train_size"),
        by_class=lambda w: task_of(w).task == "classes",
        seed=setting("seed"),
        made_from=made_from("split"),
    script:
        "../../scripts/split.py"
