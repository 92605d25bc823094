"""A table of one experiment, with a row for each method and a column for each measure."""

from collections.abc import Sequence

from hubless.reporting.experiments import Experiment
from hubless.reporting.measures import METRICS, Measures
from hubless.reporting.provenance import data_notes
from hubless.reporting.table import Cell, Row, Table, cells_in


def method_table(
    experiment: Experiment,
    measures: Measures,
    shown: Sequence[str],
    *,
    subject: str,
    heading: str,
    note: str,
) -> Table:
    name = experiment.name
    rows = [
        Row(
            experiment.title_of(method),
            [Cell.over_folds(name, method, m, measures.values(name, method, m)) for m in shown],
        )
        for method in experiment.methods
    ]
    header = [heading, *(METRICS[metric].title for metric in shown)]
    notes = [*data_notes({"": experiment}, measures), note]
    return Table(f"{name}: {subject}", header, rows, notes, experiment.csv_rows(cells_in(rows)))


def linkage_table(experiment: Experiment, measures: Measures) -> Table:
    return method_table(
        experiment,
        measures,
        ("link_precision", "link_recall", "link_f1"),
        subject="linking two tables",
        heading="Method",
        note="Both methods are given the same columns.",
    )
