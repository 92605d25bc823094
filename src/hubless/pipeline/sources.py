"""From a path or a URL in the config to a file on disk, and the job that fetches it if need be."""

import hashlib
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
    folder = Path(config.data_dir).expanduser()
    if not is_url(source):
        return folder / Path(source).expanduser()
    url = urlsplit(source)
    host = url.netloc.rpartition("@")[2].replace(":", "_")
    parts = [host, *PurePosixPath(unquote(url.path)).parts[1:]]
    if url.query:
        parts.insert(1, _short_hash(url.query))
    if len(parts) < 2 or {"", ".", ".."} & set(parts):
        raise InputError(f"config: {source} does not name a file on a server. Mend the address.")
    return folder.joinpath("downloads", *parts)


def choose(config: Settings, choices: list[str]) -> str:
    """The first source that is in place, or else the last."""
    return next((one for one in choices if local_path(config, one).exists()), choices[-1])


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
        elif not path.exists():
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
    job = Job(
        "download",
        [paths.fill(paths.DOWNLOAD, download=f"{path.name[-40:]}-{_short_hash(str(path))}")],
        files={"destination": str(path)},
        settings={"url": url, "sha256": sha256, "head_lines": head},
        means={"attempts": downloads.attempts, "timeout": downloads.timeout},
    )
    return path, plan.add(job, follows_code=False)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]
