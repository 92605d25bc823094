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
        "../envs/hubless.yaml"
    threads: 1
    resources:
        mem_mb=scaled(plan, paths.FIRST_SIMULATION, 300, 0),
        runtime=scaled(plan, paths.FIRST_SIMULATION, 5, 0),
    params:
        command=plan.command(paths.FIRST_SIMULATION),
    shell:
        "{params.command} {log:q}"
