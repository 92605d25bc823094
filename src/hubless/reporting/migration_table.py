"""Table 1 for a migration, which compares each route with the old model and the new one."""

from hubless.formats.artefacts import read_notes
from hubless.reporting.experiments import Experiment
from hubless.reporting.measures import Measures
from hubless.reporting.method_table import method_table
from hubless.reporting.table import Table

SHOWN = ("mrr10", "ndcg10", "overlap10")


def migration_table(experiment: Experiment, measures: Measures) -> Table:
    fitted = (
        "The method {method} was fitted on {pairs:,} of {documents:,} documents. At half-way, a "
        "random 50% of the documents have been embedded again. Queries: {queries:,}."
    ).format(**read_notes(experiment.paths["routes"]))
    subject = "from the old model to the new"
    return method_table(experiment, measures, SHOWN, subject=subject, heading="Route", note=fitted)
