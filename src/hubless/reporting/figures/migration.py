"""The quality of search against the share of documents that are embedded again."""

from collections.abc import Sequence

import polars as pl

from hubless.formats.artefacts import read_table
from hubless.migration.routes import ADAPT, FUSED, HALF_WAY, NEW, OLD, ROUTES
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style
from hubless.reporting.measures import METRICS

STYLES: dict[str, Style] = {
    OLD: {"color": canvas.GREY, "linestyle": ":"},
    NEW: {"color": canvas.GREY, "linestyle": "--"},
    ADAPT: {"color": canvas.GREEN, "linestyle": "", "marker": "D"},
    HALF_WAY: {"color": canvas.BLUE, "marker": "o"},
    FUSED: {"color": canvas.VERMILION, "marker": "s", "linestyle": "-."},
}


def progress_figure(experiments: Sequence[Experiment]) -> Drawing:
    shown = [(one, metric) for one in experiments for metric in ("mrr10", "overlap10")]
    titles = [f"{one.name}: {METRICS[metric].title}" for one, metric in shown]
    figure, panels = canvas.panels(titles, "Documents embedded again (%)", "%")
    for panel, (one, metric) in zip(panels, shown, strict=True):
        routes = pl.DataFrame(read_table(one.paths["routes"]))
        for route, style in STYLES.items():
            rows = routes.filter(route=route)
            if route in (OLD, NEW):
                panel.axhline(rows[metric].item(), **style)
                continue
            done = 100 * rows["share"]
            panel.plot(done, rows[metric], **style)
            if metric == "overlap10" and len(rows) > 1:
                band = {"color": style["color"], "alpha": 0.15, "linewidth": 0}
                panel.fill_between(done, rows["low"], rows["high"], **band)
    canvas.legend(figure, {ROUTES[route]: style for route, style in STYLES.items()})
    return Drawing(
        figure,
        "Search while the documents are embedded again",
        "The curves are measured on test queries, with the documents embedded in a random order. "
        "A band is the forecast that was made from the first documents and the sample queries.",
    )
