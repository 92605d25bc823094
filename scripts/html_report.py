"""Gather the finding, the tables, the figures and some examples in one page."""

from hubless.formats.atomic import write_text
from hubless.pipeline.job import Job
from hubless.reporting.experiments import experiments_of
from hubless.reporting.leads import read_leads
from hubless.reporting.measures import Measures, read_published
from hubless.reporting.report import render_report, versions_behind
from hubless.reporting.sheets import make_sheets


def main(job: Job) -> None:
    experiments = experiments_of(job.settings["experiments"], job.inputs["experiments"])
    run = experiments, Measures(job.inputs["metrics"]), read_leads(job.inputs["leads"])
    page = render_report(
        job.files["template"],
        *run,
        sheets=make_sheets(*run, read_published(job.files["published"]), job.inputs["theory"]),
        captions=job.inputs["figures"]["captions"],
        config=job.settings["config"],
        versions=versions_behind(job.upstream()),
    )
    write_text(job.output, page)
