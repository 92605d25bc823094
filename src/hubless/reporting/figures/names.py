"""Pairwise precision against recall, over all cuts of each name's dendrogram."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import polars as pl
import seaborn as sns

from hubless.formats.artefacts import read_table
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style
from hubless.reporting.measures import Measures

RECALLS = np.linspace(0.01, 1, 100)


def precision_recall_figure(experiments: Sequence[Experiment], measures: Measures) -> Drawing:
    titles = {method: one.title_of(method) for one in experiments for method in one.methods}
    colours = islice(cycle(canvas.PALETTE), 1, None)
    styles: dict[str, Style] = {
        method: {"color": next(colours), "linestyle": dashes, "marker": marker}
        for method, dashes, marker in zip(titles, cycle(canvas.DASHES), cycle(canvas.MARKERS))
    }
    names = [one.name for one in experiments]
    figure, panels = canvas.panels(names, "Pairwise recall", "Pairwise precision", 3.4)
    for panel, one in zip(panels, experiments, strict=True):
        curves = defaultdict(list)
        cuts = pl.DataFrame(read_table(one.paths["curves"]))
        for (method, *_), curve in cuts.group_by("method", "fold", "name", maintain_order=True):
            curves[method].append(interpolated(*curve.select("recall", "precision").to_numpy().T))
        for method, precisions in curves.items():
            line = styles[method] | {"marker": ""}
            sns.lineplot(x=RECALLS, y=np.mean(precisions, axis=0), estimator=None, ax=panel, **line)
            own = [measures.mean(one.name, method, metric) for metric in ("recall", "precision")]
            panel.plot(*own, markersize=8, markeredgecolor="white", zorder=3, **styles[method])
        panel.set(xlim=(0, 1.03), ylim=(0, 1.03))
    canvas.legend(figure, {titles[method]: style for method, style in styles.items()})
    return Drawing(
        figure,
        "Telling apart authors who share a name",
        "Each curve shows the best precision of any cut that reaches a given recall, averaged over "
        "names and folds. A marker shows the cut that the method chose without labels.",
    )


def interpolated(recall: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """At each of `RECALLS`, the best precision among the cuts with at least that recall."""
    order = np.argsort(recall)
    best_from_here = np.maximum.accumulate(precision[order][::-1])[::-1]
    return np.append(best_from_here, 0)[np.searchsorted(recall[order], RECALLS)]
