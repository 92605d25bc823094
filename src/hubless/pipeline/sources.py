"""From a path or a URL in the config to a file on disk, and the job that fetches it if need be."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from hubless.errors import InputError
from hubless.pipeline import paths
from hubless.pipeline.config import Settings
from hubless.pipeline.job import Job
from hubless.pipeline.plan import Plan

PLAIN_TEXT_ENDINGS = (".vec", ".txt")


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def local_path(config: Settings, source: str) -> Path:
    """A URL lies under `downloads/` as it does on its server, so no two share a file."""
    # Unlike Path's, this leaves alone a `~name` that is no user's.
    folder = Path(os.path.expanduser(config.data_dir))  # noqa: PTH111
    if not is_url(source):
        return folder / os.path.expanduser(source)  # noqa: PTH111
    try:
        url = urlsplit(source)
        _ = url.port
    except ValueError:
        # Not quoted, as the usual cause is a password that cannot be told from the rest.
        raise InputError(
            "config: a URL has no valid host and port. In a password, write / as %2F, ? as %3F "
            "and # as %23."
        ) from None
    host = url.netloc.rpartition("@")[2].replace(":", "_")
    parts = [host, *PurePosixPath(unquote(url.path)).parts[1:]]
    if url.query:
        parts.insert(1, _short_hash(url.query))
    if len(parts) < 2 or {"", ".", ".."} & set(parts):
        raise InputError(f"config: {source} does not name a file on a server. Mend the address.")
    return folder.joinpath("downloads", *parts)


def choose(config: Settings, choices: list[str]) -> str:
    """The first source that is in place, or else the last."""
    return next((one for one in choices if _is_there(local_path(config, one))), choices[-1])


def file_arguments(
    plan: Plan, place: str, sources: Mapping[str, list[str] | None], head: int | None = None
) -> dict[str, Any]:
    """`files` and `inputs` for a job that reads these sources, by role, from `place` in the config.

    With `head`, only so many lines of a text file are fetched.
    """
    files, inputs = {}, {}
    for role, choices in sources.items():
        if not choices:
            continue
        source = choose(plan.config, choices)
        path = local_path(plan.config, source)
        if is_url(source):
            path, inputs[f"{role} download"] = _add_download(plan, source, path, head)
        elif not _is_there(path):
            raise InputError(
                f"config at {place}.{role}: {path} does not exist. Put the file there, or mend "
                f"the path or `data_dir`, which is {plan.config.data_dir}."
            )
        files[role] = str(path)
    return {"files": files, "inputs": inputs}


def _add_download(plan: Plan, url: str, path: Path, head: int | None) -> tuple[Path, str]:
    """The job's output is a note, not the file: Snakemake deletes outputs, and runs share files."""
    downloads = plan.config.downloads
    sha256 = downloads.sha256.get(url)
    if sha256 or path.exists() or path.suffix not in PLAIN_TEXT_ENDINGS:
        head = None
    if head:
        path = path.parent / f"first-{head}-lines" / path.name
    # A URL may hold a password or a token, so no file or command gets it. The path stands for it.
    tag = _short_hash(str(path))
    variable = f"HUBLESS_URL_{tag}"
    os.environ[variable] = url
    name = path.name.encode(errors="replace")[-40:].decode(errors="ignore")
    options = {"head_lines": head, "attempts": downloads.attempts, "timeout": downloads.timeout}
    job = Job(
        "download",
        [paths.fill(paths.DOWNLOAD, download=f"{name}-{tag}")],
        files={"destination": str(path)},
        settings={"sha256": sha256},
        means={"url_variable": variable, "options": options},
    )
    return path, plan.add(job, follows_code=False)


def _is_there(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from error


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]
