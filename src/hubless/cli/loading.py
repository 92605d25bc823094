"""Reading the vectors that a saved model is to be applied to, and seeing that they fit it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hubless.cli.arguments import check_inputs, read_spaces
from hubless.encoding.queries import raw_queries
from hubless.errors import InputError, warn
from hubless.formats.spaces import Space
from hubless.matching.model import Model
from hubless.matching.origins import origin_of, warn_of_other_origin
from hubless.matching.sketch import noted_sketches

ROLES = ("source", "target")


class Reading(NamedTuple):
    """The flags that say how to read files of vectors."""

    limit: int | None
    key_column: list[str] | None
    vector_column: list[str] | None
    encoding: str | None


def read_for(model: Model, files: Mapping[str, Path], reading: Reading) -> list[Space]:
    """The space of each file, which is given under its role: "source" or "target"."""
    check_inputs(*files.values())
    spaces = read_spaces(list(files.values()), *reading)
    check_vectors(model, files, [space.matrix for space in spaces])
    return spaces


def keyed(model: Model, space: Space, role: str) -> Space:
    """The space as the model takes it: with the spelling of its keys, if it uses that."""
    return Space(space.keys, model.keyed(space.matrix, space.keys, ROLES.index(role)))


def keyed_pair(model: Model, source: Space, target: Space) -> tuple[Space, Space]:
    return keyed(model, source, "source"), keyed(model, target, "target")


def check_vectors(model: Model, files: Mapping[str, Path], matrices: Sequence[np.ndarray]) -> None:
    """Refuse another width than the model's, and warn of vectors that seem of another space."""
    found = dict(zip(files, matrices, strict=True))
    for role, file in files.items():
        warn_of_other_origin(model, file, role)
        _require_width(model, role, file, found[role].shape[1])
    _warn_of_strangers(model, files, found)


def encoded_queries(model: Model, queries: str) -> Space | None:
    """A text or a photo, or a file or folder of them, encoded. None for a file of vectors."""
    raw = raw_queries(queries, origin_of(model))
    return None if raw is None else Space(raw.keys, raw.matrix)


def read_queries(model: Model, queries: str, reading: Reading) -> Space:
    """Texts or photos, encoded; or else a file of vectors."""
    encoded = encoded_queries(model, queries)
    return read_for(model, {"source": Path(queries)}, reading)[0] if encoded is None else encoded


def _require_width(model: Model, role: str, file: Path, found: int) -> None:
    if found != (width := model.dimensions[ROLES.index(role)]):
        remedy = "Swap SOURCE and TARGET" if found in model.dimensions else "Fit a new model"
        raise InputError(
            f"{file}: has {found} dimensions, but the model was fitted to a {role} of {width}. "
            f"{remedy}, or give the vectors that it was fitted to."
        )


def _warn_of_strangers(
    model: Model, files: Mapping[str, Path], found: dict[str, np.ndarray]
) -> None:
    if not (noted := noted_sketches(model.notes)):
        return
    sketches, others = (
        dict(zip(ROLES, noted, strict=True)),
        dict(zip(ROLES, ROLES[::-1], strict=True)),
    )
    swapped = [
        role
        for role, vectors in found.items()
        if sketches[others[role]].is_far_nearer(vectors, sketches[role])
    ]
    if len(swapped) == len(ROLES):
        warn(
            f"{files['source']} looks like the target that the model was fitted to, and "
            f"{files['target']} like its source. Check that SOURCE and TARGET are not swapped."
        )
        return
    for role, vectors in found.items():
        # In one space, passages are as good queries as any.
        if role in swapped and not model.notes.get("same_space"):
            warn(
                f"{files[role]}: looks like the {others[role]} that the model was fitted to, not "
                f"like its {role}. Check that the two are not swapped."
            )
        elif sketches[role].looks_like_another_model(vectors):
            warn(
                f"{files[role]}: does not look like the {role} that the model was fitted to. If "
                "it comes from another model or the two are swapped, the answers mean nothing."
            )
