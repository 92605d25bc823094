"""Judge the claims, bootstrap each method's lead, and write every table."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    from itertools import product
    from pathlib import Path

    from hubless.reporting.claims import judge, write_claims
    from hubless.reporting.experiments import by_stem, experiments_of
    from hubless.reporting.leads import measure_leads, write_leads
    from hubless.reporting.measures import Measures, read_published
    from hubless.reporting.sheets import make_sheets, write_sheet

    experiments = experiments_of(job.params["experiments"], job.input)
    measures = Measures(job.input.metrics, {one.name: one.point for one in experiments})
    published = read_published(job.file("published"))
    leads = measure_leads(experiments, job.params["seed"])
    verdicts = judge(experiments, published, theory := by_stem(job.input.theory))
    sheets = make_sheets(experiments, measures, leads, published, theory, verdicts)
    write_claims(job.output.claims, verdicts, job.notes())
    write_leads(job.output.leads, leads, job.notes())
    tables = list(map(Path, job.output.tables))
    for table in tables:
        write_sheet(str(table), sheets[table.stem])
    for table, (sheet, is_wanted) in product(tables, job.params["sheets"].items()):
        if not is_wanted:  # An earlier config may have written it.
            table.with_stem(sheet).unlink(missing_ok=True)
