"""A migration as one file of models. The first is an ordinary one, which any command can use."""

import os

import numpy as np

from hubless.errors import InputError
from hubless.formats.artefacts import read_notes
from hubless.mappings.transforms import IDENTITY, Mapping
from hubless.matching.method import Method
from hubless.matching.model import Model
from hubless.matching.storage import load_models, save_models
from hubless.migration.bridge import CrossModelSearch, Paired
from hubless.migration.report import Report


def save_bridge(path: str | os.PathLike[str], bridge: CrossModelSearch, report: Report) -> None:
    """The second model holds the adapter, the anchors side by side, and the report."""
    mapping, anchors = Mapping(bridge.adapter, IDENTITY), np.hstack(bridge.anchors)
    rest = Model(Method("identity"), mapping, bridge.model.dimensions, anchors, notes=report)
    save_models(path, [bridge.model, rest], {"migration": True})


def load_bridge(path: str | os.PathLike[str]) -> tuple[CrossModelSearch, Report]:
    if not read_notes(path).get("migration"):
        raise InputError(f"{path}: is not a migration. Make one with `hubless migrate`.")
    model, rest = load_models(path)
    anchors = Paired(*np.hsplit(rest.reference, [model.dimensions[0]]))
    return CrossModelSearch(model, rest.mapping.queries, anchors), rest.notes
