"""A saved model together with the two spaces that it is to be applied to."""

from pathlib import Path

from platformdirs import user_cache_path

from hubless.cli.arguments import check_inputs
from hubless.errors import InputError
from hubless.formats.artefacts import read_notes
from hubless.formats.spaces import Space
from hubless.formats.vectors import read_vectors
from hubless.matching.model import Model
from hubless.matching.storage import load_model
from hubless.matching.term_cache import TermCache


def load(path: Path, source: Path, target: Path, limit: int | None) -> tuple[Model, Space, Space]:
    check_inputs(path, source, target)
    model = load_model(path)
    spaces = []
    for role, file, width in zip(
        ("source", "target"), (source, target), model.dimensions, strict=True
    ):
        spaces.append(read_vectors(file, limit))
        if (found := spaces[-1].matrix.shape[1]) != width:
            remedy = "Swap SOURCE and TARGET" if found in model.dimensions else "Fit a new model"
            raise InputError(
                f"{file}: has {found} dimensions, but the model {path} was fitted to a {role} of "
                f"{width}. {remedy}, or give the vectors that it was fitted to."
            )
    return model, spaces[0], spaces[1]


def term_cache(model_path: Path) -> TermCache:
    return TermCache(user_cache_path("hubless") / "terms", read_notes(model_path)["digest"])
