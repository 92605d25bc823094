"""Gather the verdicts, the tables, the figures and some examples in one page."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from pathlib import Path

    from hubless.formats.atomic import write_text
    from hubless.pipeline import outdated
    from hubless.pipeline.records import lineage
    from hubless.reporting.claims import read_claims
    from hubless.reporting.experiments import by_stem, experiments_of
    from hubless.reporting.leads import at_main_points, read_leads
    from hubless.reporting.measures import Measures, read_published
    from hubless.reporting.report import render_report
    from hubless.reporting.sheets import make_sheets
    from hubless.reporting.this_run import checksum_of, versions_behind

    experiments = experiments_of(job.params["experiments"], job.input)
    measures = Measures(job.input.metrics, {one.name: one.point for one in experiments})
    leads = read_leads(job.input.leads)
    published, theory = read_published(job.file("published")), by_stem(job.input.theory)
    jobs = {record.content: (output, record) for output, record in lineage(job.input).items()}
    page = render_report(
        experiments,
        measures,
        at_main_points(leads, experiments),
        sheets=make_sheets(
            experiments, measures, leads, published, theory, read_claims(job.input.claims)
        ),
        captions=job.input.captions,
        config=job.params["config"],
        versions=versions_behind(job.input),
        checksums={place: checksum_of(job.data_dir / place) for place in job.params["sources"]},
        warnings={output: one.warnings for output, one in sorted(jobs.values()) if one.warnings},
    )
    write_text(job.output.page, page)
    outdated.discard(Path(job.output.page).parent)
