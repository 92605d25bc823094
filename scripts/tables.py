"""Bootstrap each method's lead, and write every table as Markdown, LaTeX and CSV."""

from pathlib import Path

from hubless.pipeline.job import Job
from hubless.reporting.experiments import experiments_of
from hubless.reporting.leads import measure_leads, write_leads
from hubless.reporting.measures import Measures, read_published
from hubless.reporting.sheets import check_published, make_sheets
from hubless.reporting.table_files import write_sheet


def main(job: Job) -> None:
    experiments = experiments_of(job.settings["experiments"], job.inputs["experiments"])
    measures, published = Measures(job.inputs["metrics"]), read_published(job.files["published"])
    check_published(experiments, published)
    leads = measure_leads(experiments, job.settings["seed"])
    sheets = make_sheets(experiments, measures, leads, published, job.inputs["theory"])
    *tables, leads_file = job.outputs
    write_leads(leads_file, leads, job.notes())
    for path in tables:
        write_sheet(path, sheets[Path(path).stem])
    for path in job.settings["obsolete"]:
        Path(path).unlink(missing_ok=True)
