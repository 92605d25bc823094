"""Oyama and Tanaka's table: the maximum F of each name and method, and the F without labels."""

import statistics
from collections import defaultdict
from dataclasses import asdict

from hubless.formats.artefacts import read_table
from hubless.names.registry import METHODS
from hubless.reporting.experiments import USES_LABELS, Experiment
from hubless.reporting.measures import METRICS, Measures, Published
from hubless.reporting.provenance import data_notes
from hubless.reporting.table import Cell, Row, Table, mark_best

OF_THE_SLIDES = ("learned", "idf", "euclidean")
MOST_NAMES_SHOWN = 20


def names_table(experiment: Experiment, measures: Measures, published: Published) -> Table:
    methods = [one for one in OF_THE_SLIDES if one in experiment.methods]
    methods += [one for one in experiment.methods if one not in methods]
    header = ["Name", *(one + USES_LABELS * METHODS[one].uses_labels for one in methods)]
    folds = len(measures.values(experiment.name, methods[0], "max_f"))
    notes = data_notes({"": experiment}, {"": folds})
    notes.append(f"Methods: {'; '.join(f'{one} = {METHODS[one].title}' for one in methods)}.")
    title = f"{experiment.name}: pairwise F within each name"
    if not folds:
        return Table(title, header, [], ["No name has two records with an author_id to score."])

    known = published if experiment.published else {}
    names = _by_name(experiment, methods, known)
    means: dict[str, list[Cell]] = {}
    for metric in ("max_f", "f"):
        means[metric] = []
        for method in methods:
            stated = [known.get((name, method, metric)) for name in names]
            values = measures.values(experiment.name, method, metric)
            mean = None if None in stated else statistics.fmean(filter(None, stated))
            cell = Cell.over_folds(experiment.name, method, metric, values, published=mean)
            means[metric].append(cell)
    every_row = [*names.values(), *means.values()]
    for cells in every_row:
        mark_best(cells)
    if len(names) > MOST_NAMES_SHOWN:
        notes.append(f"The first {MOST_NAMES_SHOWN} of {len(names):,} names; the CSV has all.")
    rows = [
        Row(METRICS["max_f"].title),
        *[Row(name, cells) for name, cells in names.items()][:MOST_NAMES_SHOWN],
        Row("Mean", means["max_f"]),
        Row("Label-free cut"),
        Row("Mean F", means["f"]),
    ]
    return Table(title, header, rows, notes, [asdict(cell) for row in every_row for cell in row])


def _by_name(experiment: Experiment, methods: list[str], known: Published) -> dict[str, list[Cell]]:
    """A name's figures are over the folds in which it was drawn."""
    values = defaultdict(list)
    for row in read_table(experiment.paths["names"]).to_pylist():
        if row["metric"] == "max_f":
            values[row["name"], row["method"]].append(row["value"])
    return {
        name: [
            Cell.over_folds(
                experiment.name,
                method,
                "max_f",
                values[name, method],
                published=known.get((name, method, "max_f")),
                name=name,
            )
            for method in methods
        ]
        for name in sorted({name for name, _ in values})
    }
