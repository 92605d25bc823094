"""A table of every point of an experiment's sweep."""

from collections.abc import Sequence
from typing import Any

from hubless.reporting.experiments import Experiment
from hubless.reporting.measures import METRICS, Measures
from hubless.reporting.table import Cell, Row, Table, cells_in


def sweep_table(
    experiment: Experiment, measures: Measures, leads: Sequence[dict[str, Any]]
) -> Table:
    """A setting that only the baseline has stays at its main value in the leads."""
    name, keys, metrics = experiment.name, list(experiment.sweep), experiment.swept_metrics
    own = {(one["method"], *map(one.get, keys)): one for one in leads if one["experiment"] == name}
    compared = {key: experiment.point[key] for key in experiment.swept_keys(experiment.baseline)}
    rows, records = [], []
    for method in experiment.methods:
        for point in experiment.points(method):
            cells: list[Cell | str] = [shown(point.get(key, "")) for key in keys]
            for metric in metrics:
                values = measures.values(name, method, metric, point)
                cells.append(Cell.over_folds(name, method, metric, values))
            lead = own.get((method, *map((compared | point).get, keys)))
            cells.append(Cell.of_lead(name, method, lead) if lead else "")
            rows.append(row := Row(experiment.row_title(method), cells))
            records += [record | point for record in experiment.csv_rows(cells_in([row]))]
    titles = [METRICS[metric].title for metric in metrics]
    header = ["Method", *keys, *titles, f"Lead over {experiment.title_of(experiment.baseline)}"]
    return Table(name, header, rows, [], records)


def shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
