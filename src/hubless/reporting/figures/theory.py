"""The paper's two figures, drawn from the simulations, and its claims beside what was observed."""

from collections.abc import Mapping

import numpy as np
import seaborn as sns
from matplotlib.patches import Circle

from hubless.evaluation import theory
from hubless.formats.artefacts import read_table
from hubless.reporting.figures import canvas
from hubless.reporting.figures.canvas import Drawing, Style

PREDICTED: Style = {"color": canvas.GREY}
OBSERVED: Style = {"color": canvas.BLUE, "marker": "o", "linestyle": ""}
QUERIES: Style = {"color": canvas.VERMILION, "marker": "o"}
LABELS: Style = {"color": canvas.BLUE, "marker": "s"}
COORDINATES = "First coordinate", "Second coordinate"


def claims_figure(paths: Mapping[str, str]) -> Drawing:
    lemma, ratio, bound = (_columns(paths[claim]) for claim in ("lemma1", "theorem1", "theorem2"))
    figure, (first, second, third) = canvas.panels([""] * 3, "", "")
    first.plot(np.sort(lemma["predicted"]), np.sort(lemma["predicted"]), **PREDICTED)
    first.plot(lemma["predicted"], lemma["observed"], **OBSERVED)
    canvas.name_panel(first, "Lemma 1", "√2 γ √d s²", "Gap Δ in ‖x − y‖²")
    canvas.log_x_axis(first, (1, 10, 100))
    first.set_yscale("log")
    first.set_yticks([1, 10, 100], ["1", "10", "100"])
    first.minorticks_off()

    second.plot(ratio["label_scale"], ratio["predicted"], **PREDICTED)
    second.plot(ratio["label_scale"], ratio["observed"], **OBSERVED)
    canvas.name_panel(second, "Theorem 1", "Spread s of the labels", "Δ / mean ‖x − y‖²")
    canvas.log_x_axis(second, ratio["label_scale"][::2])

    third.axhline(bound["predicted"][0], **PREDICTED)
    noisy = bound["noise"] > 0
    hollow = OBSERVED | {"markerfacecolor": "white"}
    for rows, style in ((~noisy, OBSERVED), (noisy, hollow)):
        third.plot(bound["penalty"][rows], bound["observed"][rows], **style)
    canvas.name_panel(third, "Theorem 2", "λ over the mean eigenvalue", "‖mapped‖₂ / ‖targets‖₂")
    canvas.log_x_axis(third, np.unique(bound["penalty"]), 0.1)
    third.set_ylim(0, 1.08)
    entries = {"Predicted, or the bound": PREDICTED, "Observed": OBSERVED}
    canvas.legend(figure, {**entries, "Observed, with noisy targets": hollow})
    return Drawing(
        figure,
        "The theory, predicted and observed",
        "Lemma 1 gives how much nearer a label of smaller norm is to the average query. Theorem 1 "
        "says that this advantage grows with the labels' spread. Theorem 2 says that ridge's "
        "outputs never have a larger spectral norm than its targets, even with no penalty.",
    )


def spread_figure(paths: Mapping[str, str]) -> Drawing:
    points, ratio = _columns(paths["sample"]), _columns(paths["theorem1"])
    narrow, wide = theory.NARROW, theory.WIDE
    settings = {
        "(a) Queries shrunk, as by X→Y": (narrow, wide),
        "(b), scaled to (a)'s queries": (narrow, narrow**2 / wide),
        "(b) Labels shrunk, as by Y→X": (wide, narrow),
    }
    figure, panels = canvas.panels(list(settings), *COORDINATES, 3.3, sharey=True)
    for panel, spreads in zip(panels, settings.values(), strict=True):
        sides = zip(spreads, ("query", "label"), (QUERIES, LABELS), strict=True)
        for spread, side, style in sorted(sides, key=lambda one: -one[0]):
            x, y = (spread * points[f"{side}_{axis}"] for axis in (0, 1))
            sns.scatterplot(x=x, y=y, s=9, alpha=0.45, linewidth=0, ax=panel, **style)
            circle = Circle((0, 0), spread, fill=False, color=style["color"], lw=2, zorder=3)
            panel.add_patch(circle)
        hubs = np.interp(narrow * spreads[1] / spreads[0], ratio["label_scale"], ratio["n10"])
        panel.text(-5.7, 5.2, f"N₁₀ skewness {hubs:.1f}", fontsize="small", backgroundcolor="white")
        panel.set(xlim=(-6, 6), ylim=(-6, 6), aspect="equal")
    styles = {"Queries x": QUERIES, "Labels y": LABELS}
    canvas.legend(figure, {name: style | {"linestyle": ""} for name, style in styles.items()})
    return Drawing(
        figure,
        "Which side should shrink",
        "This is the paper's figure 1, drawn from samples. A circle is one standard deviation. The "
        "middle panel rescales (b) to match the queries of (a), which changes no neighbours. The "
        f"skewness is measured with the same spreads in {theory.HUB_DIMENSIONS} dimensions.",
    )


def density_figure(paths: Mapping[str, str]) -> Drawing:
    points, chance = _columns(paths["sample"]), _columns(paths["theorem3"])
    figure, (plane, curve) = canvas.panels(["Queries equally far from y", ""], *COORDINATES, 3.4)
    others = {"color": canvas.GREY, "marker": "."}
    x, y = points["label_0"], points["label_1"]
    sns.scatterplot(x=x, y=y, alpha=0.6, linewidth=0, ax=plane, **others)
    for row, name in ((0, "x₁"), (-1, "x₂")):
        query = chance["query_0"][row], chance["query_1"][row]
        plane.add_patch(Circle(query, theory.RADIUS, color=canvas.VERMILION, alpha=0.2))
        plane.plot(*query, **QUERIES)
        plane.annotate(name, query, (-4, 7), textcoords="offset points", weight="bold")
    plane.plot(*theory.LABEL, **LABELS)
    plane.set(xlim=(-2.2, 2.8), ylim=(-1.7, 1.7), aspect="equal")
    curve.plot(chance["query_norm"], chance["predicted"], **PREDICTED)
    curve.plot(chance["query_norm"], chance["observed"], **OBSERVED)
    canvas.name_panel(curve, "Theorem 3", "Norm of the query", "Chance that y is nearest")
    marks = {"The label y": LABELS, "Queries": QUERIES, "Other labels": others}
    entries = {name: style | {"linestyle": ""} for name, style in marks.items()}
    canvas.legend(figure, {**entries, "Predicted": PREDICTED, "Observed": OBSERVED})
    return Drawing(
        figure,
        "A query farther from the origin has fewer labels near it",
        "This is the paper's figure 2, drawn from samples. The label y is nearest to a query if no "
        f"other label is in the query's disc. With {theory.RIVALS} other labels, that happened in "
        f"{chance['observed'][0]:.0%} of the trials for x₁, and in {chance['observed'][-1]:.0%} "
        "for x₂, where labels are sparse.",
    )


def _columns(path: str) -> theory.Columns:
    table = read_table(path)
    return {name: table[name].to_numpy() for name in table.column_names}
