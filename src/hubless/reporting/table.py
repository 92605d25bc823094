"""A table of results, before it is written as Markdown, LaTeX, CSV or HTML."""

import itertools
import re
import statistics
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hubless.reporting.measures import METRICS

# Control characters, and the separators and overrides that would break or reorder a line.
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# Our tables are H1, H2 and so on, so that none is taken for a paper's.
CAPTION = "Table H"
OTHER_DATA = "†"
OTHER_DATA_NOTE = (
    f"{OTHER_DATA} Published for other data than ours: compare the order, not the size."
)


@dataclass
class Cell:
    """One number of a table. Its fields are the CSV's columns, and `name` is an author's name."""

    experiment: str
    method: str
    metric: str
    mean: float
    spread: float | None = None
    low: float | None = None
    high: float | None = None
    published: float | None = None
    best: bool = False
    name: str | None = None
    other_data: bool = False  # whether `published` is from other data
    p: float | None = None  # of a lead
    p_holm: float | None = None

    @classmethod
    def of_lead(cls, experiment: str, method: str, lead: Mapping[str, Any]) -> "Cell":
        noise = {name: lead[name] for name in ("low", "high", "p", "p_holm")}
        return cls(experiment, method, "map_lead", lead["lead"], **noise)

    @classmethod
    def over_folds(cls, experiment: str, method: str, metric: str, values: list[float]) -> "Cell":
        spread = statistics.stdev(values) if len(values) > 1 else None
        return cls(experiment, method, metric, statistics.fmean(values), spread)

    @property
    def figure(self) -> str:
        return self._text(self.mean, "+" if self.metric == "map_lead" else "")

    @property
    def uncertainty(self) -> str:
        if self.low is not None and self.high is not None:
            return f"[{self._text(self.low, '+')}, {self._text(self.high, '+')}]"
        return "" if self.spread is None else f"± {self._text(self.spread)}"

    @property
    def as_published(self) -> str:
        mark = OTHER_DATA * self.other_data
        return "" if self.published is None else f"({self._text(self.published)}{mark})"

    def _text(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z.{METRICS[self.metric.removesuffix('_lead')].decimals}f}"


class Row(NamedTuple):
    """A row without cells is the heading of those below it."""

    label: str
    cells: Sequence[Cell | str] = ()


@dataclass
class Table:
    """`header` starts with the heading of the rows' labels. `records` are the rows of the CSV."""

    title: str
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    number: str = ""


class Sheet(NamedTuple):
    """The tables of one file, with a `legend` that applies to all of them."""

    number: int
    title: str
    legend: str
    tables: list[Table]

    @classmethod
    def lettered(cls, number: int, title: str, legend: str, tables: list[Table]) -> "Sheet":
        for table, letter in zip(tables, _letters(), strict=False):
            table.number = f"{number}{letter}"
        return cls(number, title, legend, tables)


def cells_in(rows: Iterable[Row]) -> list[Cell]:
    return [cell for row in rows for cell in row.cells if isinstance(cell, Cell)]


def mark_best(cells: Sequence[Cell]) -> None:
    """Mark every cell that prints the same as the best one, unless there is only one cell."""
    if len(cells) > 1:
        pick = min if METRICS[cells[0].metric].lower_is_better else max
        best = pick(cells, key=lambda cell: cell.mean).figure
        for cell in cells:
            cell.best = cell.figure == best


def mean_if_all(values: Iterable[Any]) -> float | None:
    """Return the mean, or None if any value is None."""
    values = list(values)
    return None if None in values else statistics.fmean(values)


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_lowercase, repeat=length))


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text)
