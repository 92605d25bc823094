"""Real Snakemake runs in a folder of a test's own.

run = snakemake(tmp_path, {"run": ["digits"]}, METRICS)
assert run.ok, run.output
figures = read_metrics(tmp_path)
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from startup import warm

ROOT = Path(__file__).parents[1]
METRICS = "results/metrics.parquet"
LONGEST_RUN_SECONDS = 1200
# A job's line in Snakemake's log, such as "    output: results/metrics.parquet".
OUTPUT_LINE = re.compile(r"^\s+output: (results/[^.][^,\s]+)", re.MULTILINE)


@dataclass
class Run:
    status: int
    output: str  # stdout and stderr together

    @property
    def ok(self):
        return self.status == 0

    @property
    def jobs(self):
        """The first output of each job that ran or, with `-n`, would run."""
        return {path.removeprefix("results/") for path in OUTPUT_LINE.findall(self.output)}

    @property
    def errors(self):
        return [line for line in self.output.splitlines() if line.startswith("error: ")]

    def the_error(self):
        """The one message of a run that failed as it should."""
        assert not self.ok, self.output
        assert "Traceback" not in self.output, self.output
        assert len(self.errors) == 1, self.output
        return self.errors[0]


def start(
    folder,
    config,
    *arguments,
    cores=1,
    env=None,
    root=ROOT,
    configfiles=(),
    python=sys.executable,
    cold=False,
    **options,
):
    """Start Snakemake in `folder`, as the leader of a process group.

    `config` is laid over the `configfiles`, and they over the defaults. `arguments` are targets,
    then flags. `root` is the checkout, and `options` go to `subprocess.Popen`.

    Its processes are forks of warm ones, unless it is `cold` or has an `env` or `options`.
    """
    if not (cold or env or options):
        env = warm.environment()
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "test-config.yaml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
    command = [python, "-m", "snakemake", *arguments, "-s", Path(root, "Snakefile")]
    command += ["--configfile", *configfiles, "test-config.yaml"]
    command += ["--cores", cores] if cores else []
    return subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        # Snakemake's plugin calls scontrol at start-up, which without a config would search DNS.
        env=os.environ | {"SLURM_CONF": os.devnull} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        **options,
    )


def finish(process):
    try:
        output, _ = process.communicate(timeout=LONGEST_RUN_SECONDS)
    except BaseException:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    return Run(process.returncode, output)


def snakemake(folder, config, *arguments, **options):
    """`start` a run, and wait for its end."""
    return finish(start(folder, config, *arguments, **options))


def copy_checkout(folder):
    """A copy of the workflow and the library, and the options with which to run that copy."""
    for part in ("config", "profiles", "scripts", "src", "workflow"):
        shutil.copytree(ROOT / part, folder / part)
    (folder / "resources").mkdir()
    for file in ("Snakefile", "resources/published.tsv"):
        shutil.copy(ROOT / file, folder / file)
    folders = [str(ROOT / "tests" / "startup"), str(folder / "src")]
    return {"root": folder, "env": {"PYTHONPATH": os.pathsep.join(folders)}}


def read_metrics(folder):
    return pl.read_parquet(Path(folder, METRICS).read_bytes())
