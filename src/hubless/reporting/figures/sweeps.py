"""Accuracy, the lead over the baseline and hubness, as curves against one swept setting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style
from hubless.reporting.measures import METRICS, Measures
from hubless.reporting.sweep_table import shown

Curve = list[tuple[float, float, float]]  # at each value: the figure, and the ends of its band
LOGARITHMIC_FROM = 8  # the ratio of the largest value to the smallest


def sweep_figure(
    key: str, experiments: Sequence[Experiment], measures: Measures, leads: Sequence[dict[str, Any]]
) -> Drawing:
    experiments = [one for one in experiments if key in one.sweep]
    figure, panels = canvas.panels([t for one in experiments for t in (one.name, "", "")], key, "")
    titles = {method: one.title_of(method) for one in experiments for method in one.methods}
    styles = canvas.styles_of(titles)
    for row, experiment in enumerate(experiments):
        accuracy, lead, hubness = panels[3 * row : 3 * row + 3]
        values = experiment.sweep[key]
        is_numeric = not any(isinstance(value, str | bool) for value in values)
        values = sorted(values) if is_numeric else values
        places = values if is_numeric else list(range(len(values)))
        points = [experiment.point | {key: value} for value in values]
        for method in experiment.methods:
            for panel, metric in zip((accuracy, hubness), experiment.swept_metrics, strict=True):
                found = [measures.values(experiment.name, method, metric, one) for one in points]
                _plot(panel, places, list(map(_with_spread, found)), styles[method])
                panel.set_ylabel(METRICS[metric].title)
            if method != experiment.baseline:
                _plot(lead, places, _lead_curve(experiment, method, points, leads), styles[method])
        lead.axhline(0, color=styles[experiment.baseline]["color"], linewidth=1)
        lead.set_ylabel(f"MAP less that of {titles[experiment.baseline]}")
        for panel in (accuracy, lead, hubness):
            positive = [value for value in places if is_numeric and value > 0]
            if positive and min(places) >= 0 and positive[-1] >= LOGARITHMIC_FROM * positive[0]:
                canvas.log_x_axis(panel, (), positive[0] if 0 in places else None)
            step = -(-len(places) // 6)
            panel.set_xticks(places[::step], list(map(shown, values[::step])))
    canvas.legend(figure, {titles[method]: styles[method] for method in titles})
    return Drawing(
        figure,
        f"The sweep of {key}",
        "The bands of accuracy and hubness are one standard deviation over the folds and seeds. "
        "The lead's band is its 95% interval. Any other swept setting is as in the main table.",
    )


def _with_spread(values: list[float]) -> tuple[float, float, float]:
    mean, spread = float(np.mean(values)), float(np.std(values, ddof=len(values) > 1))
    return mean, mean - spread, mean + spread


def _lead_curve(
    experiment: Experiment,
    method: str,
    points: list[dict[str, Any]],
    leads: Sequence[dict[str, Any]],
) -> Curve:
    keys = experiment.swept_keys(method, experiment.baseline)
    own = (row for row in leads if (row["experiment"], row["method"]) == (experiment.name, method))
    found = {tuple(map(row.get, keys)): (row["lead"], row["low"], row["high"]) for row in own}
    return [found[tuple(map(point.get, keys))] for point in points]


def _plot(panel: Axes, places: list[Any], curve: Curve, style: Style) -> None:
    figures, lows, highs = zip(*curve, strict=True)
    panel.fill_between(places, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
    panel.plot(places, figures, markersize=4, **style)
