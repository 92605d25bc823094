"""How unevenly each method retrieves labels, and what that costs."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns

from hubless.evaluation.measures import occurrences
from hubless.formats.folds import read_scores
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing
from hubless.reporting.measures import Measures

TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 10_000, 100_000)
FEW_CANDIDATES = 50  # with fewer, most labels are in most top tens, so N_1 is drawn


def occurrence_figure(experiments: Sequence[Experiment]) -> Drawing:
    titles = _titles(experiments)
    rows = {method: row for row, method in enumerate(titles)}
    figure, panels = canvas.panels(
        [one.name for one in experiments], "", "Method", 1.1 + 0.27 * len(rows), sharey=True
    )
    styles = canvas.styles_of(titles)
    for panel, experiment in zip(panels, experiments, strict=True):
        dots = []
        for method, path in experiment.paths["scores"].items():
            scores = next(read_scores(path))
            k = 1 if scores.candidates < FEW_CANDIDATES else 10
            retrieved = occurrences(scores.top, k, scores.candidates)
            counts, labels = np.unique(retrieved, return_counts=True)
            areas = 10 + 420 * labels / scores.candidates
            row, hue = rows[method], styles[method]["color"]
            dots += [(x, row, area, hue) for x, area in zip(counts, areas, strict=True)]
        x, y, area, colour = map(list, zip(*dots, strict=True))
        sns.scatterplot(x=x, y=y, s=area, c=colour, alpha=0.6, linewidth=0, clip_on=False, ax=panel)
        panel.set_xlim(-0.4, 1.3 * max(x))
        canvas.log_x_axis(panel, TICKS if max(x) < 1000 else (0, *TICKS[1:8:2], *TICKS[8:]), 1)
        panel.set_xlabel(
            "N₁: first places of a label" if k == 1 else "N₁₀: top tens that hold a label"
        )
    panels[0].set_yticks(list(rows.values()), list(titles.values()))
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return Drawing(
        figure,
        "How often each label is retrieved",
        "Nₖ counts the queries that have a label in their top k, here in the first fold. A dot's "
        "area grows with the share of labels that have that count. Hubs are the dots far to the "
        "right, and a dot at 0 shows the labels that no query retrieves.",
    )


def accuracy_figure(experiments: Sequence[Experiment], measures: Measures) -> Drawing:
    titles = _titles(experiments)
    styles = canvas.styles_of(titles)
    figure, panels = canvas.panels([one.name for one in experiments], "N₁ skewness", "MAP (%)")
    for panel, one in zip(panels, experiments, strict=True):
        skewness = [measures.mean(one.name, method, "n1") for method in one.methods]
        sns.scatterplot(
            x=skewness,
            y=[measures.mean(one.name, method, "map") for method in one.methods],
            hue=one.methods,
            style=one.methods,
            palette={method: style["color"] for method, style in styles.items()},
            markers={method: style["marker"] for method, style in styles.items()},
            s=70,
            legend=False,
            ax=panel,
        )
        panel.margins(0.1)
        if max(skewness) > 10 * max(min(skewness), 0.5):
            canvas.log_x_axis(panel, TICKS, 1)
    canvas.legend(figure, {titles[one]: styles[one] | {"linestyle": ""} for one in styles})
    return Drawing(
        figure,
        "Accuracy against hubness",
        "Each point is a method's mean over the folds. Higher is more accurate, and further left "
        "has fewer hubs.",
    )


def _titles(experiments: Sequence[Experiment]) -> dict[str, str]:
    return {method: one.title_of(method) for one in experiments for method in one.methods}
