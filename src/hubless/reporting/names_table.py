"""Table 1 for author names: the maximum F of each name and method, and the F without labels."""

from collections import defaultdict

from hubless.formats.artefacts import read_notes, read_table
from hubless.names.registry import METHODS
from hubless.reporting.experiments import USES_LABELS, Experiment
from hubless.reporting.measures import METRICS, Measures, Published
from hubless.reporting.provenance import data_notes
from hubless.reporting.table import Cell, Row, Table, cells_in, mark_best, mean_if_all

PUBLISHED_METHODS = ("learned", "idf", "euclidean")
MAX_NAMES_SHOWN = 20


def names_table(experiment: Experiment, measures: Measures, published: Published) -> Table:
    methods = [one for one in PUBLISHED_METHODS if one in experiment.methods]
    methods += [one for one in experiment.methods if one not in methods]
    header = ["Name", *(one + USES_LABELS * METHODS[one].uses_labels for one in methods)]
    title = f"{experiment.name}: pairwise F within each name"
    by_name = defaultdict(list)  # over the folds in which the name was drawn
    for row in (row for path in experiment.paths["names"] for row in read_table(path).to_pylist()):
        by_name[row["name"], row["method"], row["metric"]].append(row["value"])
    names = sorted({name for name, _, _ in by_name})
    if not names:
        return Table(title, header, [], ["No name has two records with an author_id to score."])
    known = published if experiment.published else {}

    def cells(metric: str, name: str | None = None) -> list[Cell]:
        """Return the row of one name, or by default the mean over all names."""
        row = []
        for method in methods:
            means = measures.values(experiment.name, method, metric)
            values = by_name[name, method, metric] if name else means
            row.append(cell := Cell.over_folds(experiment.name, method, metric, values))
            stated = (known.get((one, method, metric)) for one in ([name] if name else names))
            cell.name, cell.published = name, mean_if_all(stated)
            cell.other_data = cell.published is not None
        mark_best(row)
        return row

    notes = data_notes({"": experiment}, measures)
    notes.append(
        f"Names: {len(names):,}. Records: {read_notes(experiment.paths['names'][0])['records']:,}."
    )
    notes.append(f"Methods: {'; '.join(f'{one} = {METHODS[one].title}' for one in methods)}.")
    if len(names) > MAX_NAMES_SHOWN:
        notes.append(f"These are the first {MAX_NAMES_SHOWN} of {len(names):,} names in the CSV.")
    named = [Row(name, cells("max_f", name)) for name in names]
    means = [Row("Mean", cells("max_f")), Row("Label-free cut"), Row("Mean F", cells("f"))]
    rows = [Row(METRICS["max_f"].title), *named[:MAX_NAMES_SHOWN], *means]
    return Table(title, header, rows, notes, experiment.csv_rows(cells_in(named + means)))
