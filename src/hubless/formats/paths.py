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
            if re.match(r"\w\w+:/", path):  # which is not shown, as it may hold a token
                raise InputError("an input is a URL. Download the file, and give its path.")
            raise InputError(f"{path[:200]}: does not exist. Check the path.")


def check_output(output: Path, *inputs: Any, kind: str | None = None) -> None:
    """Refuse an output that cannot be written, or that would spoil an input or other data.

    `kind` is "a model", "vectors" or "a table", for an output that the user names.
    """
    if output.is_dir():
        raise InputError(f"{output}: is a folder. Give the name of a file to write.")
    if output.exists() and not output.is_file():  # a FIFO or a device, which is written as it is
        return
    if output.exists() and any(map(output.samefile, filter(os.path.exists, _paths(inputs)))):
        raise InputError(f"{output}: is also an input, and would be lost. Choose another output.")
    parents = Path(os.path.realpath(output)).parents
    could_be_a_part = output.suffix.lower() == ".parquet" or output.stem == "metadata"
    for given in filter(os.path.isdir, _paths(inputs) if could_be_a_part else ()):
        parts = [file for file in files_in(Path(given)) if file.suffix == output.suffix]
        is_part = output.exists() and any(map(output.samefile, parts))
        if is_part or (parts and Path(given).resolve() in parents):
            raise InputError(f"{output}: is inside the input {given}. Choose another folder.")
    if kind and output.exists() and (held := _kind_of(output, kind)) != kind:
        raise InputError(
            f"{output}: holds {held}, which would be lost. Choose another output, or delete it."
        )
    folder = next(parent for parent in parents if parent.exists())
    with writing(output):
        tempfile.TemporaryFile(dir=folder).close()


def _kind_of(file: Path, wanted: str) -> str:
    """What a file holds. One that is empty, or is damaged Parquet, has nothing to lose."""
    from hubless.formats.artefacts import open_parquet, read_notes

    try:
        with open_parquet(file) as parquet:
            schema = parquet.schema_arrow
    except InputError:
        is_free = (
            wanted == "a table" or file.suffix.lower() == ".parquet" or not file.stat().st_size
        )
        return wanted if is_free else "other data"
    if "models" in read_notes(file):
        return "a model"
    return "vectors" if re.search(r"list<\w+: (float|double)", str(schema)) else "a table"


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
