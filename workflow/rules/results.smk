SHEETS, FIGURES = sheets_of(study), figures_of(settings)


rule metrics:
    """Gather all measures in one table."""
    input:
        measures=[measures_of(*variant) for variant in all_experiments()],
    output:
        metrics="results/metrics.parquet",
    log:
        "results/logs/metrics.log",
    benchmark:
        "results/benchmarks/metrics.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("metrics"),
        runtime=minutes("metrics"),
    params:
        experiments=lambda w: all_experiments(),
        made_from=made_from("metrics"),
    script:
        "../../scripts/metrics.py"


rule tables:
    """Judge the claims, bootstrap the leads, and write the tables as Markdown, LaTeX and CSV."""
    input:
        metrics=rules.metrics.output.metrics,
        pairs=all_pairs(),
        splits=for_each(rules.split.output.splits, settings.matching),
        fits=all_fits(),
        scores=all_scores(),
        names=all_names(),
        routes=for_each(rules.migrate.output.routes, settings.running("migration")),
        theory=all_simulations(),
        published=lambda w: file_input(PUBLISHED),
    output:
        tables=[
            report(f"results/tables/{sheet}.{ending}", category="Tables")
            for sheet in filter(SHEETS.get, SHEETS)
            for ending in ("md", "tex", "csv")
        ],
        claims="results/claims.parquet",
        leads="results/leads.parquet",
    log:
        "results/logs/tables.log",
    benchmark:
        "results/benchmarks/tables.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("tables"),
        runtime=minutes("tables"),
    params:
        experiments=described_experiments(),
        sheets=SHEETS,
        seed=settings.seed,
        made_from=made_from("tables"),
    script:
        "../../scripts/tables.py"


rule figures:
    """Draw the figures."""
    input:
        metrics=rules.metrics.output.metrics,
        leads=rules.tables.output.leads if sweep_figures() else [],
        source=all_spaces("source"),
        target=all_spaces("target"),
        splits=for_each(rules.split.output.splits, settings.matching),
        fits=all_fits(),
        scores=all_scores(),
        cca=for_each(rules.study_cca.output.study, FIGURES["cca-hubs"]),
        curves=for_each(rules.measure_names.output.curves, settings.running("names")),
        routes=for_each(rules.migrate.output.routes, settings.running("migration")),
        theory=all_simulations(),
    output:
        captions="results/figures/captions.json",
        figures=[
            report(f"results/figures/{figure}.svg", category="Figures")
            for figure in [*filter(FIGURES.get, FIGURES), *sweep_figures()]
        ],
        pdfs=[f"results/figures/{figure}.pdf" for figure in sweep_figures()],
    log:
        "results/logs/figures.log",
    benchmark:
        "results/benchmarks/figures.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("figures"),
        runtime=minutes("figures"),
    params:
        experiments=described_experiments(),
        figures=FIGURES,
        sweeps=sweep_figures(),
        made_from=made_from("figures"),
    script:
        "../../scripts/figures.py"


rule html_report:
    """Gather the finding, tables and figures in one page."""
    input:
        metrics=rules.metrics.output.metrics,
        claims=rules.tables.output.claims,
        leads=rules.tables.output.leads,
        captions=rules.figures.output.captions,
        figures=rules.figures.output.figures,
        source=all_spaces("source"),
        target=all_spaces("target"),
        pairs=all_pairs(),
        splits=for_each(rules.split.output.splits, settings.matching),
        fits=all_fits(),
        scores=all_scores(),
        names=all_names(),
        routes=for_each(rules.migrate.output.routes, settings.running("migration")),
        theory=all_simulations(),
        published=lambda w: file_input(PUBLISHED),
        checksummed=lambda w: users_files(),
    output:
        page=report("results/report.html", category="Results"),
    log:
        "results/logs/html_report.log",
    benchmark:
        "results/benchmarks/html_report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("html_report"),
        runtime=minutes("html_report"),
    params:
        experiments=described_experiments(),
        config=config_in_use(settings),
        sources=[str(source.place) for source in SOURCES.values() if source is not PUBLISHED],
        made_from=made_from("html_report"),
    script:
        "../../scripts/html_report.py"
