from hubless.pipeline.report_jobs import SIMULATIONS


rule simulate_theory:
    """Check the paper's lemma and theorems by simulation."""
    input:
        plan.inputs(paths.FIRST_SIMULATION),
    output:
        expand(paths.SIMULATION, simulation=SIMULATIONS),
    log:
        "results/logs/simulate_theory.log",
    benchmark:
        "results/benchmarks/simulate_theory.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.FIRST_SIMULATION),
        runtime=minutes(plan, paths.FIRST_SIMULATION),
    params:
        command=plan.command(paths.FIRST_SIMULATION),
    shell:
        "{params.command} {log:q}"


rule study_cca:
    """Rescale CCA's axes, to see why it makes hubs."""
    input:
        plan.inputs(paths.CCA_STUDY),
    output:
        paths.CCA_STUDY,
    log:
        "results/logs/study_cca/{experiment}.log",
    benchmark:
        "results/benchmarks/study_cca/{experiment}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(plan, paths.CCA_STUDY),
        runtime=minutes(plan, paths.CCA_STUDY),
    params:
        command=plan.command(paths.CCA_STUDY),
    shell:
        "{params.command} {log:q}"
