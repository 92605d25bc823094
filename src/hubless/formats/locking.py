"""Taking turns at a folder whose files belong together."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make the folder, and wait until no other process writes it. Leaves no file behind."""
    from filelock import FileLock  # slow to import, and a search has no use for it

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        try:
            yield
        finally:
            # Deleted while it is held: whoever waits opens it by name at each try.
            with suppress(OSError):
                (folder / ".lock").unlink()
