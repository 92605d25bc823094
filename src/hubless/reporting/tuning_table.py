"""What cross-validation chose in each fold: a mapping's settings, and `auto`'s method."""

from typing import Any

from hubless.matching.method import CHOOSERS, Method
from hubless.reporting.experiments import Experiment, grid_ends
from hubless.reporting.provenance import count_notes
from hubless.reporting.table import Row, Table

DERIVED = "lambda"  # the penalty times the mean eigenvalue; only the CSV has it
FROM_GRID = {"dimensions": "share"}  # CCA reports a count where its grid has a share


def tuning_table(experiment: Experiment) -> Table:
    fits = {Method.of(name): experiment.fits(name) for name in experiment.paths["fits"]}
    rows = [
        Row(asked.title, [_choice(asked.mapping, one) for one in fits[asked]]) for asked in fits
    ]
    records = [
        {"experiment": experiment.name, "mapping": str(asked), "fold": fold}
        | {"fitted": model["method"]}
        | {"setting": setting, "value": None if value is None else str(value)}
        | {"at_end": grid_ends(model).get(FROM_GRID.get(setting, setting))}
        for asked, models in fits.items()
        for fold, model in enumerate(models)
        for setting, value in model["settings"].items() or [(None, None)]
    ]
    header = ["Mapping", *(f"Fold {fold}" for fold in range(len(rows[0].cells)))]
    return Table(experiment.name, header, rows, count_notes({"": experiment}), records)


def _choice(mapping: str, model: dict[str, Any]) -> str:
    parts = [Method.of(model["method"]).title] if mapping in CHOOSERS else []
    for key, value in model["settings"].items():
        text = f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
        if key != DERIVED:
            end = grid_ends(model).get(FROM_GRID.get(key, key))
            parts.append(f"{text} (the {end} tried)" if end else text)
    return ", ".join(parts) or "nothing to tune"
