"""The memory and time that a job asks a scheduler for, from the size of what it reads."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hubless.pipeline.plan import Plan, Wildcards


def scaled(plan: Plan, pattern: str, base: float, per_megabyte: float) -> Callable[..., int]:
    """`base` plus so much for each MB that the job reads, doubled at every retry."""

    def request(wildcards: Wildcards, input: Any, attempt: int) -> int:
        job = plan.job(pattern, wildcards)
        files = [Path(path) for path in (*job.upstream(), *job.files.values())]
        megabytes = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
        return round((base + per_megabyte * megabytes) * 2 ** (attempt - 1))

    return request
