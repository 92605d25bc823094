"""Report a failed run with one message, instead of Snakemake's traceback or command line."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from hubless.downloads.addresses import without_credentials
from hubless.errors import InputError, writing

ERROR_MARK = "error: "


def error_line(cause: object) -> str:
    return ERROR_MARK + without_credentials(" ".join(str(cause).splitlines()))


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(error_line(error), file=sys.stderr)
        sys.exit(2)


def writing_in(folder: str) -> AbstractContextManager[None]:
    remedy = "Make room, or run from a folder that you can write to"
    return writing(Path(folder).absolute(), remedy=remedy)


@exit_on_bad_input()
def check_writable(folder: str) -> None:
    """Stop before the first job, and before Snakemake deletes outputs, if writing would fail."""
    import tempfile  # Jobs import this module, and have no use for that one.

    with writing_in(folder):
        Path(folder).mkdir(exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")


def show_causes(logs: str, since: float) -> None:
    """Print each distinct error that a job has logged in that folder since that time."""
    recent = [log for log in Path(logs).rglob("*.log") if log.stat().st_mtime >= since]
    lines = (line for log in recent for line in log.read_text("utf-8", "replace").split("\n")[-2:])
    for cause in sorted({line for line in lines if line.startswith(ERROR_MARK)}):
        print(cause, file=sys.stderr)
