"""The jobs that a config asks for. Rules look up their inputs and their command here."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from hubless.errors import InputError
from hubless.formats.atomic import write_text
from hubless.pipeline import freshness
from hubless.pipeline.code import PACKAGE, code_fingerprint
from hubless.pipeline.config import Settings
from hubless.pipeline.failures import exit_on_bad_input, writing_in
from hubless.pipeline.job import Job

Wildcards = Mapping[str, str]
ORDERS = Path(".snakemake/orders")
LIBRARIES = Path(".snakemake/libraries")


class Plan:
    def __init__(self, config: Settings, root: Path) -> None:
        """`root` is the folder of the Snakefile."""
        self.config, self.root = config, root
        self.jobs: dict[str, Job] = {}
        self.targets: list[str] = []
        self.uses_conda = False
        self._ignoring_code: set[str] = set()
        self._lineages: dict[str, str] = {}

    def add(self, job: Job, *, follows_code: bool = True) -> str:
        """Enter `job`, after those that it needs, and return its first output."""
        for output in job.outputs:
            self.jobs.setdefault(output, job)
        if not follows_code:
            self._ignoring_code.add(job.output)
        return job.output

    def job(self, pattern: str, wildcards: Wildcards) -> Job:
        output = pattern.format(**dict(wildcards.items()))
        if output not in self.jobs:
            raise InputError(f"{output}: no experiment in `run` makes it. Check the config.")
        return self.jobs[output]

    def inputs(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        """A rule's input function: other jobs' outputs, and the stamp that says if it is stale."""

        def inputs(wildcards: Wildcards) -> list[str]:
            with exit_on_bad_input(), writing_in(".snakemake"):
                job = self.job(pattern, wildcards)
                return [*job.upstream(), freshness.stamp(job.outputs, self._lineage(job))]

        return inputs

    def command(self, pattern: str) -> Callable[[Wildcards, int], str]:
        """A rule's command, but for its log.

        As it depends on `threads`, Snakemake does not rerun a job when only the command changes,
        say because the environment has moved.
        """

        def command(wildcards: Wildcards, threads: int) -> str:
            with exit_on_bad_input(), writing_in(".snakemake"):
                order = self._order(self.job(pattern, wildcards))
                launch = ["-P", "-m", "hubless.pipeline.launch", str(order), str(threads)]
                return shlex.join([*self._python(), *launch])

        return command

    def outputs_of(self, *scripts: str) -> str:
        """A wildcard constraint, for rules that share a pattern: the names that these make."""
        stems = [Path(output).stem for output, job in self.jobs.items() if job.script in scripts]
        return "|".join(map(re.escape, stems)) or "(?!)"

    def _script(self, job: Job) -> Path:
        return self.root / "scripts" / f"{job.script}.py"

    def _recipe(self, job: Job) -> str:
        follows_code = job.output not in self._ignoring_code
        code = follows_code and code_fingerprint(self._script(job), job.modules)
        return freshness.fingerprint(code, job.settings, job.files, job.inputs)

    def _lineage(self, job: Job) -> str:
        """The one that `job` would record if it and all before it ran now."""
        if job.output not in self._lineages:
            self._lineages[job.output] = freshness.lineage(
                self._recipe(job),
                map(freshness.file_digest, job.files.values()),
                (self._lineage(self.jobs[path]) for path in job.upstream()),
            )
        return self._lineages[job.output]

    def _order(self, job: Job) -> Path:
        """What `launch` reads. Named by content, so a dry run cannot change a running one's."""
        order = {"script": str(self._script(job)), "job": asdict(job), "recipe": self._recipe(job)}
        path = ORDERS / f"{freshness.fingerprint(order)[:16]}.json"
        if not path.exists():
            write_text(path, json.dumps(order))
        return path

    def _python(self) -> list[str]:
        if not self.uses_conda:
            return [sys.executable]
        # The rule's environment has the dependencies. It is shown this hubless, whose code was
        # fingerprinted, and nothing that is installed beside it.
        folder = LIBRARIES / freshness.fingerprint(str(PACKAGE))[:16]
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (folder / PACKAGE.name).symlink_to(PACKAGE)
        return ["env", f"PYTHONPATH={folder}", "python"]
