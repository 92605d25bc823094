"""Every figure, by the stem of its file."""

from collections.abc import Callable, Mapping, Sequence

from hubless.reporting.experiments import Experiment
from hubless.reporting.figures import hubs, migration, names, ridge, studies, sweeps, theory
from hubless.reporting.figures.canvas import WIDTH, Drawing, as_pdf, as_svg, styled
from hubless.reporting.leads import Row
from hubless.reporting.measures import Measures


def draw(
    stem: str, experiments: Sequence[Experiment], measures: Measures, simulations: Mapping[str, str]
) -> tuple[str, dict[str, str | bool]]:
    """Return the figure as SVG, and its title, its caption and whether it is narrow."""
    figures: dict[str, Callable[[], Drawing]] = {
        "occurrences": lambda: hubs.occurrence_figure(experiments),
        "accuracy-hubness": lambda: hubs.accuracy_figure(experiments, measures),
        "penalty": lambda: ridge.penalty_figure(experiments),
        "norms": lambda: ridge.norms_figure(experiments),
        "nonlinear-direction": lambda: studies.direction_figure(experiments, measures),
        "cca-hubs": lambda: studies.cca_figure(experiments),
        "migration": lambda: migration.progress_figure(experiments),
        "names-precision-recall": lambda: names.precision_recall_figure(experiments, measures),
        "theory-claims": lambda: theory.claims_figure(simulations),
        "theory-spread": lambda: theory.spread_figure(simulations),
        "theory-density": lambda: theory.density_figure(simulations),
    }
    with styled():
        drawing = figures[stem]()
        return as_svg(drawing), _about(drawing)


def draw_sweep(
    key: str, experiments: Sequence[Experiment], measures: Measures, leads: Sequence[Row]
) -> tuple[str, dict[str, str | bool], bytes]:
    """As `draw`, and the figure as PDF too."""
    with styled():
        drawing = sweeps.sweep_figure(key, experiments, measures, leads)
        return as_svg(drawing), _about(drawing), as_pdf(drawing)


def _about(drawing: Drawing) -> dict[str, str | bool]:
    narrow = bool(drawing.figure.get_figwidth() < WIDTH)
    return {"title": drawing.title, "caption": drawing.caption, "narrow": narrow}
