"""The jobs that a config asks for. Rules look up their inputs and their command here."""

import hashlib
import json
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hubless.errors import InputError
from hubless.pipeline import freshness
from hubless.pipeline.code import code_fingerprint
from hubless.pipeline.config import Settings
from hubless.pipeline.job import Job

Wildcards = Mapping[str, str]


class Plan:
    def __init__(self, config: Settings, root: Path) -> None:
        """`root` is the folder of the Snakefile."""
        self.config, self.root = config, root
        self.jobs: dict[str, Job] = {}
        self.targets: list[str] = []
        self._recipes: dict[str, str] = {}
        self._files: dict[str, list[str]] = {}

    def add(self, job: Job, *, follows_code: bool = True) -> str:
        """Enter `job`, after those that it needs, and return its first output."""
        if job.output not in self.jobs:
            upstream = job.upstream()
            code = follows_code and code_fingerprint(self._script(job), job.modules)
            made_of = [job.settings, job.files, job.inputs, [self._recipes[up] for up in upstream]]
            recipe = hashlib.sha256(json.dumps([code, made_of]).encode()).hexdigest()
            files = {*job.files.values(), *(file for up in upstream for file in self._files[up])}
            for output in job.outputs:
                self.jobs[output], self._recipes[output] = job, recipe
                self._files[output] = sorted(files)
        return job.output

    def job(self, pattern: str, wildcards: Wildcards) -> Job:
        output = pattern.format(**dict(wildcards.items()))
        if output not in self.jobs:
            raise InputError(f"{output}: no experiment in `run` makes it. Check the config.")
        return self.jobs[output]

    def inputs(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        """A rule's input function: other jobs' outputs, and the stamp that says if it is stale."""

        def inputs(wildcards: Wildcards) -> list[str]:
            job = self.job(pattern, wildcards)
            recipe, files = self._recipes[job.output], self._files[job.output]
            return [*job.upstream(), freshness.stamp(job.outputs, recipe, files)]

        return inputs

    def command(self, pattern: str) -> Callable[[Wildcards, int], str]:
        """A rule's command, but for its log.

        As it depends on `threads`, Snakemake does not rerun a job when only the command changes,
        say because the environment has moved.
        """

        def command(wildcards: Wildcards, threads: int) -> str:
            job = self.job(pattern, wildcards)
            order: dict[str, Any] = {
                "script": str(self._script(job)),
                "job": asdict(job) | {"threads": threads},
                "recipe": self._recipes[job.output],
                "files": self._files[job.output],
            }
            launcher = [sys.executable, "-P", "-m", "hubless.pipeline.launch"]
            return shlex.join([*launcher, json.dumps(order)])

        return command

    def outputs_of(self, *scripts: str) -> str:
        """A wildcard constraint, for rules that share a pattern: the names that these make."""
        stems = [Path(output).stem for output, job in self.jobs.items() if job.script in scripts]
        return "|".join(map(re.escape, stems)) or "(?!)"

    def _script(self, job: Job) -> Path:
        return self.root / "scripts" / f"{job.script}.py"
