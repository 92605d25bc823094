"""What cross-validation chose in each fold: a mapping's settings, and `auto`'s method."""

from typing import Any

from hubless.matching.method import CHOOSERS, Method
from hubless.reporting.experiments import Experiment
from hubless.reporting.table import Row, Table

DERIVED = "lambda"  # the penalty times the mean eigenvalue; only the CSV has it


def tuning_table(experiment: Experiment) -> Table:
    fits = {Method.parse(name): experiment.fits(name) for name in experiment.paths["fits"]}
    rows = [
        Row(asked.title, [_choice(asked.mapping, one) for one in fits[asked]]) for asked in fits
    ]
    records = [
        {"experiment": experiment.name, "mapping": str(asked), "fold": fold}
        | {"fitted": model["method"]}
        | {"setting": setting, "value": None if value is None else str(value)}
        for asked, models in fits.items()
        for fold, model in enumerate(models)
        for setting, value in model["settings"].items() or [(None, None)]
    ]
    header = ["Mapping", *(f"Fold {fold}" for fold in range(len(rows[0].cells)))]
    return Table(experiment.name, header, rows, records=records)


def _choice(mapping: str, model: dict[str, Any]) -> str:
    parts = [Method.parse(model["method"]).title] if mapping in CHOOSERS else []
    parts += [
        f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
        for key, value in model["settings"].items()
        if key != DERIVED
    ]
    return ", ".join(parts) or "nothing to tune"
