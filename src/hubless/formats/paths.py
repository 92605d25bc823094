"""Paths: checks that come before any long work, and the files of a folder in order."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any

from hubless.errors import InputError, writing


def check_inputs(*inputs: Any) -> None:
    """Refuse a path that does not exist. Arguments that are not paths are passed over."""
    for path in _paths(inputs):
        if not os.path.exists(path):  # noqa: PTH110  (a Path raises at a name too long)
            raise InputError(f"{path[:200]}: does not exist. Check the path.")


def check_output(output: Path, *inputs: Any) -> None:
    """Refuse an output that cannot be written, or that is one of the inputs."""
    if output.is_dir():
        raise InputError(f"{output}: is a folder. Give the name of a file to write.")
    if output.exists() and not output.is_file():  # a FIFO or a device, which is written as it is
        return
    if output.exists() and any(map(output.samefile, filter(os.path.exists, _paths(inputs)))):
        raise InputError(f"{output}: is also an input, and would be lost. Choose another output.")
    folder = next(parent for parent in Path(os.path.realpath(output)).parents if parent.exists())
    with writing(output):
        tempfile.TemporaryFile(dir=folder).close()


def _paths(inputs: tuple[Any, ...]) -> list[str]:
    return [os.fspath(one) for one in inputs if isinstance(one, str | os.PathLike)]


def files_in(folder: Path) -> list[Path]:
    """List the files in name order, skipping hidden ones and markers such as `_SUCCESS`."""
    return [
        path
        for path in sorted(filter(Path.is_file, folder.rglob("*")), key=natural_order)
        if not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
    ]


def natural_order(path: Path | str) -> list[str | int]:
    """A sort key that puts part.10 after part.9."""
    pieces = re.split(r"(\d+)", str(path))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
