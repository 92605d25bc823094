"""One data set that is split into the files of a folder."""

import re
from pathlib import Path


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
