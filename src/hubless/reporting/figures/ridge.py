"""Ridge regression in both directions: its penalty, and how it shrinks what it maps."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns

from hubless.arrays import evenly_spaced
from hubless.formats.folds import read_folds
from hubless.formats.spaces import read_space
from hubless.matching.method import Method
from hubless.matching.storage import load_model
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style

STYLES: dict[str, Style] = {
    "ridge-xy": {"color": canvas.VERMILION, "marker": "o", "markersize": 4},
    "ridge-yx": {"color": canvas.BLUE, "marker": "s", "markersize": 4},
}
MAPPED = {"ridge-xy": ("queries", "labels"), "ridge-yx": ("labels", "queries")}
MAX_VECTORS = 2000


def penalty_figure(experiments: Sequence[Experiment]) -> Drawing:
    figure, panels = canvas.panels(
        [one.name for one in experiments], "λ over the mean eigenvalue", "Validation MAP (%)"
    )
    for panel, experiment in zip(panels, experiments, strict=True):
        has_zero = False
        for mapping in _directions([experiment]):
            fits = experiment.fits(mapping)
            points = [point for model in fits for point in model["notes"]["validation"]]
            if points:
                x, y = ([point[key] for point in points] for key in ("penalty", "map"))
                sns.lineplot(x=x, y=y, errorbar="sd", ax=panel, **STYLES[mapping])
                has_zero |= 0 in x
        if panel.lines:
            canvas.log_x_axis(
                panel, (0, 1e-4, 1e-2, 1, 100)[not has_zero :], has_zero * 1e-5 or None
            )
        else:
            panel.text(0.5, 0.5, "Too few pairs to validate on", ha="center")
    canvas.legend(figure, {Method(one).title: STYLES[one] for one in _directions(experiments)})
    return Drawing(
        figure,
        "The penalty λ",
        "The curves show cross-validated MAP on the training pairs, as the mean and standard "
        "deviation over the folds. Each fold uses its own best λ, chosen without any test pair.",
    )


def norms_figure(experiments: Sequence[Experiment]) -> Drawing:
    names = [one.name for one in experiments]
    figure, panels = canvas.panels(names, "Relative norm", "Share of vectors")
    entries = {}
    for panel, experiment in zip(panels, experiments, strict=True):
        label = panel.get_ylabel()  # seaborn fills in an empty one
        for mapping, sides in relative_norms(experiment).items():
            for side, dashes, kind in zip(MAPPED[mapping], "-:", ("mapped ", ""), strict=True):
                style = {"color": STYLES[mapping]["color"], "linestyle": dashes}
                quantiles = np.quantile(sides[side], np.linspace(0, 1, 200), method="nearest")
                sns.ecdfplot(x=quantiles, ax=panel, **style)
                entries[f"{Method(mapping).title}: {kind}{side}"] = style
        panel.set(xlim=(-0.05, 2), ylim=(0, 1.02), ylabel=label)
    canvas.legend(figure, entries)
    return Drawing(
        figure,
        "How norms shrink",
        "The curves are cumulative distributions of the norms of the first fold's centred test "
        "vectors, where 1 is the median norm of the side that is not mapped. If a solid line is "
        "left of the dotted line of its colour, ridge shrank the mapped side towards the origin.",
    )


def relative_norms(experiment: Experiment) -> dict[str, dict[str, np.ndarray]]:
    """Return the norms by direction and side, divided by the median of the unmapped side."""
    _, test = next(read_folds(experiment.paths["splits"]))
    x, y = (
        read_space(experiment.paths[side]).matrix[rows[evenly_spaced(len(rows), MAX_VECTORS)]]
        for side, rows in (("source", np.unique(test.source)), ("target", np.unique(test.target)))
    )
    found = {}
    for name in _directions([experiment]):
        mapping = load_model(experiment.paths["fits"][name]).mapping
        vectors = {"queries": mapping.queries(x), "labels": mapping.labels(y)}
        norms = {side: np.linalg.norm(rows, axis=1) for side, rows in vectors.items()}
        unit = np.median(norms[MAPPED[name][1]]) or 1
        found[name] = {side: values / unit for side, values in norms.items()}
    return found


def _directions(experiments: Sequence[Experiment]) -> list[str]:
    return [name for name in STYLES if any(name in one.paths["fits"] for one in experiments)]
