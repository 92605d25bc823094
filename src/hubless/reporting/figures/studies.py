"""The paper's two open questions: nonlinear maps, and the hubs of CCA."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from hubless.arrays import evenly_spaced
from hubless.formats.artefacts import read_table
from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style
from hubless.reporting.measures import Measures

MAX_ROWS = 4
REGRESSIONS = {"ridge": "Ridge", "kernel-ridge": "Kernel ridge", "network": "Network"}
DIRECTIONS = {
    "xy": ("X→Y: queries mapped", canvas.VERMILION),
    "yx": ("Y→X: labels mapped", canvas.BLUE),
}
SCALED: dict[str, Style] = {
    "labels": {"color": canvas.BLUE, "marker": "s"},
    "queries": {"color": canvas.VERMILION, "marker": "o"},
    "both": {"color": canvas.GREEN, "marker": "^"},
}


def direction_figure(experiments: Sequence[Experiment], measures: Measures) -> Drawing:
    shown, remark = _choose_rows(experiments)
    figure = Figure((canvas.WIDTH, 2.1 * len(shown)), layout="constrained")
    for panels, one in zip(figure.subplots(len(shown), 2, squeeze=False), shown, strict=True):
        for panel, metric, label in (panels[0], "map", "MAP (%)"), (panels[1], "n1", "N₁ skewness"):
            bars = [
                (value, title, DIRECTIONS[way][0])
                for family, title in REGRESSIONS.items()
                for way in DIRECTIONS
                for value in measures.values(one.name, f"{family}-{way}", metric)
            ]
            x, y, hue = map(list, zip(*bars, strict=True))
            palette = dict(DIRECTIONS.values())
            sns.barplot(
                x=x, y=y, hue=hue, hue_order=list(palette), palette=palette, saturation=1,
                errorbar="sd", err_kws={"linewidth": 1}, legend=False, ax=panel,
            )  # fmt: skip
            canvas.name_panel(panel, one.name if metric == "map" else "", label, "Regression")
    bars_of = {name: {"color": hue, "linewidth": 7} for name, hue in DIRECTIONS.values()}
    canvas.legend(figure, bars_of)

    def wins(metric: str, sign: int) -> list[bool]:
        return [
            sign * (measures.mean(one.name, yx, metric) - measures.mean(one.name, xy, metric)) > 0
            for one in experiments
            for xy, yx in ((f"{name}-xy", f"{name}-yx") for name in REGRESSIONS if name != "ridge")
            if {xy, yx} <= set(one.methods)
        ]

    accurate, fewer_hubs = wins("map", 1), wins("n1", -1)
    return Drawing(
        figure,
        "Does the direction matter for a nonlinear map?",
        "The bars show the mean and standard deviation over the folds. Mapping the labels has the "
        f"higher MAP in {sum(accurate)} of {len(accurate)} nonlinear comparisons, and the lower N₁ "
        f"skewness in {sum(fewer_hubs)}.{remark}",
    )


def cca_figure(experiments: Sequence[Experiment]) -> Drawing:
    tables = {one.name: read_table(one.paths["cca"]).to_pylist() for one in experiments}
    studies = {name: {(r["scaled"], r["power"]): r for r in tables[name]} for name in tables}
    shown, remark = _choose_rows(experiments)
    figure = Figure((canvas.WIDTH, 2.4 * len(shown)), layout="constrained")
    plain: Style = {"color": canvas.GREY, "linestyle": "--"}
    for panels, one in zip(figure.subplots(len(shown), 3, squeeze=False), shown, strict=True):
        study = studies[one.name]
        for scaled, style in SCALED.items():
            rows = [row for (side, _), row in study.items() if side == scaled]
            for panel, metric in zip(panels, ("map", "n1"), strict=False):
                panel.plot([row["power"] for row in rows], [row[metric] for row in rows], **style)
        curves = [(study[side, 1.0], {**style, "markevery": 10}) for side, style in SCALED.items()]
        for row, style in [*curves, (study["labels", 0.0], plain)]:
            held = 100 * np.array(row["firsts_by_norm"])
            panels[2].plot(np.linspace(0, 100, len(held)), held, **style)
        canvas.name_panel(panels[0], one.name, "Power t", "MAP (%)")
        canvas.name_panel(panels[1], "", "Power t", "N₁ skewness")
        canvas.name_panel(panels[2], "", "Shortest labels (%)", "Their first places (%)")
    entries = {f"{side.capitalize()} scaled": style for side, style in SCALED.items()}
    canvas.legend(figure, {**entries, "Plain CCA": plain})
    ends = [(study["labels", 0.0], study["labels", 1.0]) for study in studies.values()]
    return Drawing(
        figure,
        "Why CCA makes hubs",
        "Each canonical axis of the first fold's model is scaled by its correlation ρ to the power "
        "t, so t = 0 is plain CCA. The right panel shows, at t = 1, the share of first places that "
        "the shortest labels take. It is the diagonal if the norm plays no part. Scaling the "
        f"labels by ρ lowers N₁ skewness in {sum(b['n1'] < a['n1'] for a, b in ends)} of "
        f"{len(ends)} experiments, and raises MAP in {sum(b['map'] > a['map'] for a, b in ends)}."
        f"{remark}",
    )


def _choose_rows(experiments: Sequence[Experiment]) -> tuple[list[Experiment], str]:
    """Choose the experiments to draw, and word a remark for the caption if some are left out."""
    shown = [experiments[row] for row in evenly_spaced(len(experiments), MAX_ROWS)]
    remark = f" {len(shown)} of the {len(experiments)} experiments are drawn."
    return shown, remark if len(shown) < len(experiments) else ""
