"""Table 1 for a migration, which compares each route with the old model and the new one."""

from hubless.formats.artefacts import read_notes
from hubless.reporting.experiments import Experiment
from hubless.reporting.measures import METRICS, Measures
from hubless.reporting.provenance import data_notes
from hubless.reporting.table import Cell, Row, Table, cells_in

SHOWN = ("mrr10", "ndcg10", "overlap10")


def migration_table(experiment: Experiment, measures: Measures) -> Table:
    name = experiment.name
    rows = []
    for route in experiment.methods:
        cells = [
            Cell.over_folds(name, route, one, measures.values(name, route, one)) for one in SHOWN
        ]
        rows.append(Row(experiment.title_of(route), cells))
    fitted = (
        "The method {method} was fitted on {pairs:,} of {documents:,} documents. At half-way, a "
        "random 50% of the documents have been embedded again. Queries: {queries:,}."
    ).format(**read_notes(experiment.paths["routes"]))
    header = ["Route", *(METRICS[metric].title for metric in SHOWN)]
    notes = [*data_notes({"": experiment}, measures), fitted]
    title = f"{name}: from the old model to the new"
    return Table(title, header, rows, notes, experiment.csv_rows(cells_in(rows)))
