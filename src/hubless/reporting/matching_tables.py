"""Table 1 for the matching tasks. Experiments that differ only in language share a table."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from hubless.reporting.experiments import Experiment
from hubless.reporting.leads import Leads
from hubless.reporting.measures import METRICS, SPELLING, Measures, Published
from hubless.reporting.provenance import count_notes, data_notes
from hubless.reporting.table import Cell, Row, Table, cells_in, mark_best, mean_if_all

OF_PAIRS = ("map", "acc1", "acc10", "map_distinct", "acc1_distinct", "n1", "n10")
OF_CLASSES = ("map", "acc1", "macro_acc1", "seen", "unseen", "harmonic", "n1")
OF_TASKS = {"classes": OF_CLASSES, "retrieval": ("mrr10", "ndcg10", "recall10", "acc1", "n10")}
PARTS = {
    "MAP": ("map",),
    "accuracy": ("acc1", "acc10"),
    "without identical strings": ("map_distinct", "acc1_distinct"),
    "hubness": ("n1", "n10"),
}
TASK_ORDER = ("synthetic", "pairs", "retrieval", "classes")
WITH_SPELLING = [metric + SPELLING for metric in ("map", "acc1", "map_distinct", "acc1_distinct")]
SPELLING_NOTE = "Figures with spelling also use the keys' letters. The others use vectors alone."
TRANSDUCTIVE_NOTE = (
    "A transductive method saw the test examples, but not their classes. No method saw them for "
    "Seen, Unseen and Harmonic. Set `inductive: true` to hide them for every column."
)

Column = dict[str, Cell]  # by method


def families(experiments: Sequence[Experiment]) -> list[list[Experiment]]:
    """Group the `pairs` experiments that have the same methods, and the same target or source."""
    left, found = [one for one in experiments if one.is_matching], []
    for side in (1, 0):
        alike = defaultdict(list)
        for one in left:
            if one.task == "pairs":
                methods = frozenset(one.methods), frozenset(one.with_spelling)
                alike[one.spaces[side], one.candidates, one.baseline, methods].append(one)
        shared = [family for family in alike.values() if len(family) > 1]
        found += shared
        left = [one for one in left if not any(one in family for family in shared)]
    return sorted(
        found + [[one] for one in left],
        key=lambda family: (TASK_ORDER.index(family[0].task), experiments.index(family[0])),
    )


def short_names(names: Sequence[str]) -> tuple[str, list[str]]:
    """Return `novels-*-en` and [`cs`, `de`], for `novels-cs-en` and `novels-de-en`."""
    parts = [name.split("-") for name in names]
    start = len(os.path.commonprefix(parts))  # noqa: RUF071
    end = len(os.path.commonprefix([part[start:][::-1] for part in parts]))  # noqa: RUF071
    short = ["-".join(part[start : len(part) - end]) for part in parts]
    if not all(short) or not start + end:
        return ", ".join(names), list(names)
    return "-".join([*parts[0][:start], "*", *parts[0][len(parts[0]) - end :]]), short


@dataclass(frozen=True)
class MatchingTables:
    measures: Measures
    leads: Leads
    published: Published

    def of(self, experiments: Sequence[Experiment]) -> Iterator[Table]:
        for family in families(experiments):
            for table in self._by_language(family) if family[1:] else [self._alone(family[0])]:
                table.records = family[0].csv_rows(cells := cells_in(table.rows))
                if any(cell.metric.endswith(SPELLING) for cell in cells):
                    table.notes = [*table.notes, SPELLING_NOTE]
                yield table

    def _alone(self, experiment: Experiment) -> Table:
        columns = {
            METRICS[metric].title: column
            for metric in [*OF_TASKS.get(experiment.task, OF_PAIRS), *WITH_SPELLING]
            if (column := self._column(experiment, metric))
        }
        notes = data_notes({"": experiment}, self.measures)
        if any(map(experiment.is_transductive, experiment.methods)):
            notes.append(TRANSDUCTIVE_NOTE)
        if leads := self._leads(experiment):
            columns[_lead_title(experiment)] = leads
            if experiment.task == "classes":
                count = self.leads[experiment.name, next(iter(leads))].groups
                notes.append(f"Intervals resample {count:,} class{'es' * (count > 1)}.")
        rows = _rows(experiment, list(columns.values()))
        return Table(experiment.name, ["Method", *columns], rows, notes)

    def _by_language(self, family: list[Experiment]) -> Iterator[Table]:
        title, headings = short_names([one.name for one in family])
        header = ["Method", *headings, "Mean"]
        named = dict(zip(headings, family, strict=True))
        notes = data_notes(named, self.measures)

        def with_means(columns: list[Column]) -> list[Column]:
            return [*columns, _means(title, columns)]

        def columns_of(metric: str) -> list[Column]:
            return with_means([self._column(one, metric) for one in family])

        def section(heading: str, columns: list[Column]) -> list[Row]:
            has_means = columns[len(family)]
            return [Row(heading), *_rows(family[0], columns)] if has_means else []

        has_spelling = bool(columns_of(WITH_SPELLING[0])[-1])
        for part, metrics in PARTS.items():
            rows = []
            for metric in metrics:
                columns = columns_of(metric)
                mark_best(list(columns[-1].values()))
                columns += [columns_of(metric + SPELLING)[-1]] * has_spelling
                rows += section(METRICS[metric].title, columns)
            if part == "MAP":
                leads = with_means(list(map(self._leads, family)))
                rows += section(_lead_title(family[0]), leads + [{}] * has_spelling)
            if rows:
                extra = ["Mean, with spelling"] * has_spelling
                yield Table(f"{title}: {part}", header + extra, rows, notes)
                notes = [f"Data: as for the MAP of {title}.", *count_notes(named)]
        if has_spelling:
            rows = [row for m in WITH_SPELLING for row in section(METRICS[m].title, columns_of(m))]
            yield Table(f"{title}: with spelling", header, rows, notes)

    def _column(self, experiment: Experiment, metric: str) -> Column:
        column = {}
        for method in experiment.methods:
            if values := self.measures.values(experiment.name, method, metric):
                column[method] = cell = Cell.over_folds(experiment.name, method, metric, values)
                cell.published = self.published.get((experiment.published or "", method, metric))
                cell.other_data = experiment.substituted and cell.published is not None
        mark_best(list(column.values()))
        return column

    def _leads(self, experiment: Experiment) -> Column:
        return {
            method: Cell.of_lead(name, method, lead._asdict())
            for (name, method), lead in self.leads.items()
            if name == experiment.name
        }


def _lead_title(experiment: Experiment) -> str:
    return f"Lead over {experiment.title_of(experiment.baseline)}"


def _rows(experiment: Experiment, columns: list[Column]) -> list[Row]:
    return [
        Row(experiment.row_title(method), [column.get(method, "") for column in columns])
        for method in experiment.methods
        if any(method in column for column in columns)
    ]


def _means(title: str, columns: list[Column]) -> Column:
    """Average over the languages. A mean has a published figure only if every language has one."""
    means = {}
    for method in set(columns[0]).intersection(*columns):
        cells = [column[method] for column in columns]
        mean, published = fmean(one.mean for one in cells), mean_if_all(c.published for c in cells)
        means[method] = Cell(f"mean of {title}", method, cells[0].metric, mean, published=published)
        means[method].other_data = published is not None and any(one.other_data for one in cells)
    return means
