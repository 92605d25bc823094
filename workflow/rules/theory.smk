rule simulate_theory:
    """Check the paper's lemma and theorems by simulation."""
    output:
        simulations=expand(
            "results/theory/{claim}.parquet",
            claim=["lemma1", "theorem1", "theorem2", "theorem3", "sample"],
        ),
    log:
        "results/logs/simulate_theory.log",
    benchmark:
        "results/benchmarks/simulate_theory.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("simulate_theory"),
        runtime=minutes("simulate_theory"),
    params:
        seed=settings.seed,
        made_from=made_from("simulate_theory"),
    script:
        "../../scripts/simulate_theory.py"


rule study_cca:
    """Rescale CCA's axes, to see why it makes hubs."""
    input:
        model=lambda w: fit_of(name_of(w), "cca", study.main_point(name_of(w)) | point_of(w)),
        source=source_space,
        target=target_space,
        splits=rules.split.output.splits,
    output:
        study="results/experiments/{experiment}/cca-study.parquet",
    log:
        "results/logs/study_cca/{experiment}.log",
    benchmark:
        "results/benchmarks/study_cca/{experiment}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("study_cca"),
        runtime=minutes("study_cca"),
    params:
        candidates=task_key("candidates"),
        made_from=made_from("study_cca"),
    script:
        "../../scripts/study_cca.py"
