"""The profile, on a real Slurm of two nodes."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
import pytest
from loopback import serve
from polars.testing import assert_frame_equal
from public_layouts import build_public_sources
from shipped_configs import shrunk_paper
from tiny_workflow import CONFIG, leftovers, with_space
from workflow_runs import METRICS, ROOT, finish, read_metrics, start

pytestmark = pytest.mark.slurm
SCRIPT = ROOT / ".ci" / "slurm"
PAPERS_METHODS = ["ridge-xy", "ridge-xy+nicdm", "ridge-yx", "cca", "cca+nicdm"]


@pytest.fixture
def slurm():
    """The environment in which to submit."""
    if os.geteuid():
        pytest.skip("slurmd needs root")
    if not all(shutil.which(name, path="/usr/sbin") for name in ("slurmd", "slurmctld", "munged")):
        pytest.skip("needs Debian's slurm-wlm and munge")
    with tempfile.TemporaryDirectory(dir="/tmp") as state:  # short enough for a socket
        subprocess.run([SCRIPT, "start", state], check=True)
        daemons = [psutil.Process(int(file.read_text())) for file in Path(state).glob("*.started")]
        try:
            sockets = [one for daemon in daemons for one in daemon.net_connections()]
            assert sockets
            assert all(one.laddr.ip.startswith("127.") for one in sockets)
            yield {"SLURM_CONF": f"{state}/slurm.conf", "PATH": f"{state}/bin:{os.environ['PATH']}"}
        finally:
            subprocess.run([SCRIPT, "stop", state], check=True)
        assert not [one for one in daemons if one.is_running() and one.status() != "zombie"]


def submit(folder, config, env, arguments=(METRICS,)):
    return start(
        folder,
        config,
        *arguments,
        *("--profile", ROOT / "workflow" / "profiles" / "slurm"),
        *("--slurm-status-command", "squeue", "--slurm-no-account"),
        *("--slurm-init-seconds-before-status-checks", 1),
        cores=None,
        env=env,
    )


def all_jobs(slurm, fields):
    command = ["squeue", "--states=all", "--noheader", "--sort=i", f"--format={fields}"]
    return subprocess.check_output(command, env=os.environ | slurm, text=True)


def test_a_run_with_a_cancelled_job_gives_the_local_figures(slurm, unstarted, trap, clean_figures):
    name = "wörds & 100%"
    unstarted = unstarted.rename(unstarted.with_name("my rün"))
    cancel = trap("os.rename", "/fit/ridge-yx.parquet", "scancel $SLURM_JOB_ID; sleep 60")
    with serve(unstarted / "data") as server:
        config = with_space("listed", vectors=server.url("listed.vec"))
        config |= {"run": [name], "experiments": {name: CONFIG["experiments"]["words"]}}
        run = finish(submit(unstarted, config, slurm | cancel))
    assert run.ok, run.output
    figures = read_metrics(unstarted).drop("experiment")
    assert_frame_equal(figures, clean_figures.drop("experiment"), check_exact=True)
    assert not leftovers(unstarted)

    queue = all_jobs(slurm, "%k|%T|%m|%l")
    jobs = re.findall(r"rule_(\w+?)_wildcards.*\|(\w+)\|(\d+)M\|(\d+):00", queue)
    rules = sorted(rule for rule, *_ in jobs)  # the others ran on the login node
    assert rules == [*sorted(2 * ["fit", "read_space", "score"]), "tokenise", "word2vec"], queue
    first, second = (job[1:] for job in jobs if job[0] == "fit")
    assert first[0] == "CANCELLED"
    assert second == ("COMPLETED", *(str(2 * int(amount)) for amount in first[1:]))


def test_all_of_the_papers_config(slurm, tmp_path):
    build_public_sources(tmp_path / "public")
    compared = ["de-en", "awa"]
    with serve(tmp_path / "public") as server:
        config = shrunk_paper(server)
        del config["theory"], config["experiments"]["dblp"]["methods"]
        # Each job costs seconds of scheduling, so one experiment of each task has all the methods.
        for name in compared:
            config["experiments"].setdefault(name, {})["methods"] = PAPERS_METHODS
        scatter = "--set-scatter", "tokenise=2"
        run = finish(submit(tmp_path, config, slurm | server.as_hub, scatter))
    assert run.ok, run.output[-20_000:]
    claims = pl.read_parquet(tmp_path / "results" / "claims.parquet")
    assert set(claims["experiment"]) == {*config["run"], "simulation"}
    assert (
        "not run" not in claims.filter(pl.col("experiment").is_in([*compared, "dblp"]))["verdict"]
    )
    assert claims.filter(claim="most-accurate", metric="map")["ours"].min() > 20
    assert set(claims.drop_nulls("published").filter("other_data")["experiment"]) >= {
        "de-en",
        "dblp",
    }
    assert set(all_jobs(slurm, "%T").split()) == {"COMPLETED"}
    assert len(list(tmp_path.glob("results/tokens/*/*.parquet"))) == 7 * 2


def test_a_node_that_is_lost_as_a_job_writes(slurm, finished, trap, clean_figures):
    for output in (METRICS, "results/experiments/words/measures.parquet"):
        (finished / output).unlink()
    (finished / "results/experiments/words/score/ridge-yx.parquet").unlink()
    wait = trap("os.rename", "/score/ridge-yx", "echo $SLURMD_NODENAME >n; mv n node; sleep 300")
    process = submit(finished, CONFIG, slurm | wait)
    while process.poll() is None and not (finished / "node").exists():
        time.sleep(0.2)
    lost, state = (finished / "node").read_text().strip(), Path(slurm["SLURM_CONF"]).parent
    lose = [SCRIPT, "lose", state, lost]
    subprocess.run(lose, env=os.environ | {"PYTHON": sys.executable}, check=True)
    run = finish(process)
    assert run.ok, run.output
    assert_frame_equal(read_metrics(finished), clean_figures, check_exact=True)
    assert not leftovers(finished)
    first, second = all_jobs(slurm, "%T %N").splitlines()
    assert first == f"NODE_FAIL {lost}"
    assert second == f"COMPLETED {({'node1', 'node2'} - {lost}).pop()}"
