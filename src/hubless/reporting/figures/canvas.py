"""What all figures share: panels, colours, legends, and saving as SVG."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from hubless.reporting.experiments import RIDGE_XY, RIDGE_YX
from hubless.reporting.table import one_line

# Okabe and Ito's palette without its yellow, which is faint on white.
PALETTE = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#555555")
VERMILION, BLUE, GREEN, *_, GREY = PALETTE
MARKERS = "osD^vPX<>"  # with seven colours, 63 methods pass before a pair repeats
DASHES = ("-", "--", "-.", ":")
WIDTH = 9.6  # inches
THEME = {
    "text.parse_math": False,  # a name with dollar signs is no formula
    "svg.fonttype": "none",  # text stays text, in any script that the viewer has a font for
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.hashsalt": "hubless",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
}


Style = dict[str, Any]  # the properties of a line and its markers


class Drawing(NamedTuple):
    figure: Figure
    title: str
    caption: str


@contextmanager
def styled() -> Iterator[None]:
    """Apply the report's theme. Both drawing and saving must happen inside this block."""
    theme = {**sns.axes_style("whitegrid"), **sns.plotting_context("paper", 1.0), **THEME}
    with mpl.rc_context(theme), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"(Glyph .* missing|Matplotlib currently does not)")
        yield


def panels(
    titles: Sequence[str], x: str, y: str, height: float = 2.7, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """Make a panel for each title, three to a row, or two by two if there are four."""
    columns = 2 if len(titles) == 4 else min(3, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure((WIDTH if columns > 1 else 0.7 * WIDTH, rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=sharey).flat)
    for spare in axes[len(titles) :]:
        spare.remove()
    for position, (panel, title) in enumerate(zip(axes, titles, strict=False)):
        name_panel(panel, title, x, "" if position % columns else y)
    return figure, axes[: len(titles)]


def styles_of(methods: Collection[str]) -> dict[str, Style]:
    """The two directions of ridge keep their colours in every figure."""
    order = list(dict.fromkeys([RIDGE_XY, RIDGE_YX, *methods]))
    looks = dict(zip(order, zip(cycle(PALETTE), cycle(MARKERS)), strict=False))
    return {method: {"color": looks[method][0], "marker": looks[method][1]} for method in methods}


def name_panel(panel: Axes, title: str, x: str, y: str) -> None:
    panel.set(title=textwrap.fill(one_line(title), 30), xlabel=x, ylabel=y)


def log_x_axis(panel: Axes, ticks: Iterable[float], linear_below: float | None = None) -> None:
    """Make the x axis logarithmic, with plain numbers at the `ticks` that are in its range."""
    if linear_below is None:
        panel.set_xscale("log")
    else:
        panel.set_xscale("symlog", linthresh=linear_below, linscale=0.5)
    panel.autoscale_view()
    low, high = panel.get_xlim()
    shown = [tick for tick in ticks if low <= tick <= high]
    panel.set_xticks(shown, [f"{tick:g}" for tick in shown])
    panel.xaxis.set_minor_locator(NullLocator())


def legend(figure: Figure, entries: Mapping[str, Style]) -> None:
    """Add a legend below the panels, and make the figure taller to hold it."""
    fitting = int(figure.get_figwidth() * 14 / (6 + max(map(len, entries))))
    columns = max(1, min(len(entries), fitting))
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.2 * math.ceil(len(entries) / columns))
    handles = [Line2D([], [], **properties) for properties in entries.values()]
    figure.legend(handles, list(entries), loc="outside lower center", ncols=columns)


def as_pdf(drawing: Drawing) -> bytes:
    file = io.BytesIO()
    drawing.figure.savefig(
        file, format="pdf", metadata={"Title": drawing.title, "CreationDate": None}
    )
    return file.getvalue()


def as_svg(drawing: Drawing) -> str:
    """Return the SVG with the caption in its metadata. The same data gives the same bytes."""
    text = io.StringIO()
    about = {"Title": drawing.title, "Description": drawing.caption, "Date": None}
    drawing.figure.savefig(text, format="svg", metadata=about)
    return re.sub(r"<!DOCTYPE[^>]*>\n", "", text.getvalue(), count=1)
