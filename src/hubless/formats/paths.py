"""Checks on the paths of inputs and outputs, made before any long work."""

import os
import tempfile
from pathlib import Path
from typing import Any

from hubless.errors import InputError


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
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{output}: cannot be written: {error.strerror}. Choose a place you can write to."
        ) from error


def _paths(inputs: tuple[Any, ...]) -> list[str]:
    return [os.fspath(one) for one in inputs if isinstance(one, str | os.PathLike)]
