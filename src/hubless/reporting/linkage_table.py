"""Table 1 for two tables that were linked."""

from hubless.reporting.experiments import Experiment
from hubless.reporting.measures import METRICS, Measures
from hubless.reporting.provenance import data_notes
from hubless.reporting.table import Cell, Row, Table, cells_in

SHOWN = ("link_precision", "link_recall", "link_f1")


def linkage_table(experiment: Experiment, measures: Measures) -> Table:
    name = experiment.name
    rows = [
        Row(
            experiment.title_of(method),
            [Cell.over_folds(name, method, m, measures.values(name, method, m)) for m in SHOWN],
        )
        for method in experiment.methods
    ]
    header = ["Method", *(METRICS[metric].title for metric in SHOWN)]
    notes = [*data_notes({"": experiment}, measures), "Both methods are given the same columns."]
    title = f"{name}: linking two tables"
    return Table(title, header, rows, notes, experiment.csv_rows(cells_in(rows)))
