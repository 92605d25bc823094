"""How unevenly each method retrieves labels, and what that costs."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns

from hubless.evaluation.hubness import occurrences
from hubless.formats.folds import read_scores
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing
from hubless.reporting.measures import Measures

TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 10_000, 100_000)
FEW_CANDIDATES = 50  # with fewer, most labels are in most top tens, so N_1 is drawn
DIRECTIONS = ("ridge-xy", "ridge-yx")


def occurrence_figure(experiments: Sequence[Experiment]) -> Drawing:
    titles = _titles(experiments)
    rows = {method: row for row, method in enumerate(titles)}
    figure, panels = canvas.panels(
        [one.name for one in experiments], "", "Method", 1.1 + 0.27 * len(rows), sharey=True
    )
    looks = _looks(titles)
    for panel, experiment in zip(panels, experiments, strict=True):
        dots = []
        for method, path in experiment.paths["scores"].items():
            scores = next(read_scores(path))
            k = 1 if scores.candidates < FEW_CANDIDATES else 10
            counts, labels = np.unique(
                occurrences(scores.top, k, scores.candidates), return_counts=True
            )
            areas = 10 + 420 * labels / scores.candidates
            dots += [
                (x, rows[method], area, looks[method]["color"])
                for x, area in zip(counts, areas, strict=True)
            ]
        x, y, area, colour = map(list, zip(*dots, strict=True))
        sns.scatterplot(x=x, y=y, s=area, c=colour, alpha=0.6, linewidth=0, clip_on=False, ax=panel)
        panel.set_xlim(-0.4, 1.3 * max(x))
        canvas.logarithmic(panel, TICKS if max(x) < 1000 else (0, *TICKS[1:8:2], *TICKS[8:]), 1)
        panel.set_xlabel(
            "N₁: first places of a label" if k == 1 else "N₁₀: top tens that hold a label"
        )
    panels[0].set_yticks(list(rows.values()), list(titles.values()))
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return Drawing(
        figure,
        "How often each label is retrieved",
        "The distribution of Nₖ in the first fold. A dot's area grows with the share of the labels "
        "that are retrieved so often. Hubs are the dots far to the right; a large dot at 0 is "
        "labels that no query finds.",
    )


def trade_figure(experiments: Sequence[Experiment], measures: Measures) -> Drawing:
    titles = _titles(experiments)
    looks = _looks(titles)
    figure, panels = canvas.panels([one.name for one in experiments], "N₁ skewness", "MAP (%)")
    for panel, one in zip(panels, experiments, strict=True):
        skewness = [measures.mean(one.name, method, "n1") for method in one.methods]
        sns.scatterplot(
            x=skewness,
            y=[measures.mean(one.name, method, "map") for method in one.methods],
            hue=one.methods,
            style=one.methods,
            palette={method: look["color"] for method, look in looks.items()},
            markers={method: look["marker"] for method, look in looks.items()},
            s=70,
            legend=False,
            ax=panel,
        )
        panel.margins(0.1)
        if max(skewness) > 10 * max(min(skewness), 0.5):
            canvas.logarithmic(panel, TICKS, 1)
    canvas.legend(figure, {titles[one]: {**look, "linestyle": ""} for one, look in looks.items()})
    return Drawing(
        figure,
        "Accuracy against hubness",
        "Each point is a method's mean over the folds. Higher is more accurate, and further left "
        "has fewer hubs.",
    )


def _titles(experiments: Sequence[Experiment]) -> dict[str, str]:
    return {method: one.title_of(method) for one in experiments for method in one.methods}


def _looks(titles: dict[str, str]) -> dict[str, dict[str, str]]:
    """The two directions of ridge keep their colours in every figure."""
    order = list(dict.fromkeys([*DIRECTIONS, *titles]))
    return {
        method: {
            "color": canvas.PALETTE[order.index(method) % len(canvas.PALETTE)],
            "marker": canvas.MARKERS[order.index(method) % len(canvas.MARKERS)],
        }
        for method in titles
    }
