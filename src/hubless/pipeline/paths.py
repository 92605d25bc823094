"""Users' names as parts of the workflow's paths."""

import os
from pathlib import Path
from urllib.parse import quote, unquote


def escape(name: str) -> str:
    """Encode `name`, whatever characters it has, as one safe component of a path.

    This is percent-encoding with `~` for `%`, because Slurm expands `%` in the path of a log.
    """
    quoted = quote(name, safe="+").replace("~", "%7E")
    return ("%2E" + quoted[1:] if quoted[0] == "." else quoted).replace("%", "~")


def expand_user(path: str) -> Path:
    """Unlike `Path.expanduser`, this does not fail on a `~name` that is no user's."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def unescape(part: str) -> str:
    return unquote(part.replace("~", "%"))
