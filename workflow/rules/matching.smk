rule fit:
    """Tune and fit a mapping, for all of its corrections to share."""
    input:
        source=source_space,
        target=target_space,
        splits=rules.split.output.splits,
    output:
        model="results/experiments/{experiment}/fit/{mapping}.parquet",
    log:
        "results/logs/fit/{experiment}/{mapping}.log",
    benchmark:
        "results/benchmarks/fit/{experiment}/{mapping}.tsv"
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("fit"),
        runtime=minutes("fit"),
    params:
        mapping=mapping_of,
        plugins=lambda w: settings.plugins_of(mapping_of(w)),
        grids=lambda w: settings_of(w).grids_of(mapping_of(w)),
        spelling=has_spelling,
        inductive=task_key("is_inductive"),
        same_space=task_key("same_space"),
        seed=setting("seed"),
        made_from=made_from("fit", loads=mapping_modules),
    script:
        "../../scripts/fit.py"


rule score:
    """Rank the test queries."""
    input:
        model=fit_to_score,
        source=source_space,
        target=target_space,
        splits=rules.split.output.splits,
    output:
        scores="results/experiments/{experiment}/score/{method}.parquet",
    log:
        "results/logs/score/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/score/{experiment}/{method}.tsv"
    wildcard_constraints:
        method=rf"(?!(?:{'|'.join(TEXT_METHODS)})\.parquet)[^/]+",
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("score"),
        runtime=minutes("score"),
    params:
        method=lambda w: str(method_of(w)),
        plugins=lambda w: settings.plugins_of(str(method_of(w))),
        correction_settings=correction_settings_of,
        candidates=task_key("candidates"),
        inductive=task_key("is_inductive"),
        same_space=task_key("same_space"),
        reference_size=settings.reference_size,
        made_from=made_from("score", loads=correction_modules),
    script:
        "../../scripts/score.py"


rule score_texts:
    """Rank the test queries by their words, or by both their words and their vectors."""
    input:
        source=source_space,
        target=target_space,
        splits=rules.split.output.splits,
        queries=texts_of("source"),
        documents=texts_of("target"),
    output:
        scores="results/experiments/{experiment}/score/{method}.parquet",
    log:
        "results/logs/score_texts/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/score_texts/{experiment}/{method}.tsv"
    wildcard_constraints:
        method="|".join(TEXT_METHODS),
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("score_texts"),
        runtime=minutes("score_texts"),
    params:
        method=lambda w: w.method,
        language=task_key("language"),
        candidates=task_key("candidates"),
        made_from=made_from("score_texts", loads=all_modules),
    script:
        "../../scripts/score_texts.py"


rule generalise:
    """Classify among seen and unseen classes at once."""
    input:
        model=fit_to_score,
        source=source_space,
        target=target_space,
        splits=rules.split.output.splits,
    output:
        accuracies="results/experiments/{experiment}/generalised/{method}.parquet",
    log:
        "results/logs/generalise/{experiment}/{method}.log",
    benchmark:
        "results/benchmarks/generalise/{experiment}/{method}.tsv"
    conda:
        ENVIRONMENT
    threads: settings.threads
    resources:
        mem_mb=memory("generalise"),
        runtime=minutes("generalise"),
    params:
        mapping=lambda w: str(method_of(w).mapping),
        method=lambda w: str(method_of(w)),
        plugins=lambda w: settings.plugins_of(str(method_of(w))),
        correction_settings=correction_settings_of,
        made_from=made_from("generalise", loads=correction_modules),
    script:
        "../../scripts/generalise.py"


rule measure:
    """Measure accuracy and hubness."""
    input:
        scores=lambda w: for_methods(rules.score.output.scores, task_methods(w), w),
        spelt=lambda w: for_methods(rules.score.output.scores, spelt_methods(w), w),
        generalised=generalised_accuracies,
        words=spaces_with_a_dictionary,
    output:
        measures="results/experiments/{experiment}/measures.parquet",
    log:
        "results/logs/measure/{experiment}.log",
    benchmark:
        "results/benchmarks/measure/{experiment}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("measure"),
        runtime=minutes("measure"),
    params:
        runs=lambda w: variants_of(task_methods(w) + spelt_methods(w), w),
        task=task_key("task"),
        made_from=made_from("measure"),
    script:
        "../../scripts/measure.py"
