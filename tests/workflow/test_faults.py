"""Each fault ends in the clean run's figures, or in a message that names the cause."""

import hashlib
import os
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest
from loopback import Fault, serve
from polars.testing import assert_frame_equal
from tiny_workflow import CONFIG, FROM_PAIRING, in_words, leftovers, with_space, write_vectors
from workflow_runs import METRICS, copy_checkout, finish, read_metrics, snakemake, start

LISTED = "results/spaces/listed.parquet"
CCA = "results/experiments/words/fit/cca.parquet"
KILL = "kill -s KILL 0"


@pytest.fixture
def recovers(clean_figures):
    def check(folder, config=CONFIG, *flags, **options):
        run = snakemake(folder, config, METRICS, *flags, **options)
        assert run.ok, run.output
        assert_frame_equal(read_metrics(folder), clean_figures, check_exact=True)
        assert not leftovers(folder)
        return run

    return check


@contextmanager
def mounted(folder, *arguments):
    if subprocess.run(["mount", *arguments, folder], capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    try:
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


@contextmanager
def read_only(folder):
    if os.geteuid():
        subprocess.run(["chmod", "-R", "u-w", folder], check=True)
        yield
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    else:  # Root overrides permissions, but not a mount's.
        with mounted(folder, "-o", "bind,ro", folder):
            yield


def test_killed_again_and_again(unstarted, trap, recovers):
    moments = [
        ("os.rename", "/listed.vec"),  # a download is written, but not in place
        ("open", ".parquet.json', 'w"),  # an output is in place, but its record is not
        ("os.rename", "results/word2vec/trained.parquet"),  # all its epochs are saved
        ("os.utime", "'results/experiments/words/splits.parquet"),  # done, but Snakemake is not
        ("os.rename", "results/experiments/words/fit/"),
        ("open", "results/logs/metrics.log"),  # the last job has only just started
    ]
    with serve(unstarted / "data") as server:
        config = with_space("listed", vectors=server.url("listed.vec"))
        for event, path in moments:
            run = snakemake(
                unstarted, config, METRICS, "--rerun-incomplete", env=trap(event, path, KILL)
            )
            assert run.status == -signal.SIGKILL, (event, path, run.output)
            assert len(leftovers(unstarted)) <= 1
            assert snakemake(unstarted, config, METRICS, "--unlock").ok
        assert recovers(unstarted, config, "--rerun-incomplete").jobs == {"metrics.parquet"}


def test_a_change_killed_before_its_end_is_not_taken_for_the_old_result(finished, trap, recovers):
    kill = trap("open", ".parquet.json', 'w", KILL)
    run = snakemake(finished, CONFIG | {"nicdm": {"k": 1}}, METRICS, env=kill)
    assert run.status == -signal.SIGKILL
    shutil.rmtree(finished / ".snakemake")
    assert recovers(finished).jobs == in_words("score/ridge-yx+nicdm")


def test_ctrl_c(finished, trap, recovers):
    (finished / METRICS).unlink()
    run = snakemake(
        finished,
        CONFIG,
        METRICS,
        env=trap("os.rename", METRICS, "kill -s INT 0"),
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert not run.ok
    assert "Traceback" not in run.output
    assert not leftovers(finished)
    assert not (finished / METRICS).exists()
    recovers(finished)


def test_a_file_too_large_for_the_quota(unstarted):
    write_vectors(unstarted / "data" / "listed.vec", seed=1, dimensions=1000)
    limit = (100_000, 100_000)
    run = snakemake(
        unstarted,
        CONFIG,
        LISTED,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert f"{LISTED}: cannot be written: File too large" in run.the_error()
    assert not list((unstarted / "results").glob("spaces/*"))


def test_a_full_disk(finished, clean_run, trap, recovers):
    results = finished / "results"
    with mounted(results, "-t", "tmpfs", "-o", "size=1m", "tmpfs"):
        shutil.copytree(clean_run / "results", results, dirs_exist_ok=True)
        (finished / METRICS).unlink()
        # From the job's first step on, so that even its log finds no room.
        fill = trap("open", "results/logs/metrics.log', 'a", "cat /dev/zero > results/ballast")
        assert "No space left" in snakemake(finished, CONFIG, METRICS, env=fill).the_error()
        assert not (finished / METRICS).exists()
        with suppress(OSError):
            (results / "more").write_bytes(bytes(2**20))
        early = snakemake(finished, CONFIG, METRICS)
        assert "results: cannot be written: No space left" in early.the_error()
        assert not early.jobs
        (results / "ballast").unlink()
        recovers(finished)


def test_a_read_only_results_folder(finished, recovers):
    results = finished / "results"
    with read_only(results):
        adding = snakemake(finished, CONFIG | {"methods": ["cca"]}, CCA)
        replacing = snakemake(finished, CONFIG | {"seed": 1}, METRICS)
    assert f"{results}: cannot be written" in adding.the_error()
    assert "Write-protected output files" in replacing.output  # Snakemake's own check comes first
    assert "Traceback" not in replacing.output
    assert recovers(finished).jobs == set()


def test_damaged_parquet_files_are_made_again(finished, recovers):
    fit, scores = (
        finished / "results" / "experiments" / "words" / name
        for name in ("fit/ridge-yx.parquet", "score/ridge-yx.parquet")
    )
    for path, damage in (
        (scores, lambda content: content[:-100]),
        (fit, lambda content: content[:200] + bytes([content[200] ^ 1]) + content[201:]),
    ):
        before = path.stat()
        path.write_bytes(damage(path.read_bytes()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.relative_to(finished / "results").as_posix() in recovers(finished).jobs


def test_a_download_that_breaks_off_and_is_later_cut_short(unstarted):
    original = (unstarted / "data" / "listed.vec").read_bytes()
    with serve(unstarted / "data") as server:
        url = server.url("listed.vec")
        config = with_space("listed", vectors=url)
        server.faults.append(Fault(cut_after=500))
        assert snakemake(unstarted, config, LISTED).ok
        [fetched] = (unstarted / "data" / "downloads").glob("*/listed.vec")
        assert fetched.read_bytes() == original
        space = (unstarted / LISTED).read_bytes()

        # At the end of a line, where no reader could tell.
        fetched.write_bytes(b"".join(original.splitlines(keepends=True)[:40]))
        assert "listed.vec: was cut short" in snakemake(unstarted, config, LISTED).the_error()
        config |= {"downloads": {"sha256": {url: hashlib.sha256(original).hexdigest()}}}
        assert "its SHA-256 is" in snakemake(unstarted, config, LISTED).the_error()
        fetched.unlink()
        assert snakemake(unstarted, config, LISTED).ok
    assert (unstarted / LISTED).read_bytes() == space


def test_two_runs_that_share_a_data_dir_download_once(unstarted, tmp_path):
    folders = [tmp_path / "one", tmp_path / "other"]
    with serve(unstarted / "data") as server:
        server.faults.append(Fault(delay=2))  # for the second run to meet the first one's lock
        config = with_space("listed", vectors=server.url("listed.vec"))
        config["data_dir"] = str(unstarted / "data")
        runs = [finish(one) for one in [start(folder, config, LISTED) for folder in folders]]
    assert all(run.ok for run in runs), runs
    assert len(server.requests) == 1
    assert (folders[0] / LISTED).read_bytes() == (folders[1] / LISTED).read_bytes()


def test_awkward_paths_and_names_in_the_c_locale(clean_run, clean_figures, tmp_path):
    awkward = tmp_path / """it's "a" {b} $c é 日本"""
    checkout = copy_checkout(awkward / "check out")
    checkout["env"] |= {"LC_ALL": "C"}
    data = shutil.copytree(clean_run / "data", awkward / "{da} [t]a*")
    name, source, target = "$(touch pwned); `id` {x} é", "../../*", "-rf '%s\"/~"
    words = CONFIG["experiments"]["words"] | {"source": source, "target": target}
    config = CONFIG | {
        "data_dir": str(data),
        "run": [name],
        "spaces": dict(zip([source, target], CONFIG["spaces"].values(), strict=True)),
        "experiments": {name: words},
    }
    folder = awkward / "wörk"
    run = snakemake(folder, config, METRICS, **checkout)
    assert run.ok, run.output
    assert len({job for job in run.jobs if "downloads/" not in job}) == len(FROM_PAIRING) + 4
    figures = read_metrics(folder)
    assert set(figures["experiment"]) == {name}
    assert_frame_equal(figures.drop("experiment"), clean_figures.drop("experiment"))
    assert {path.name for path in folder.iterdir()} == {".snakemake", "results", "test-config.yaml"}
    assert snakemake(folder, config, METRICS, **checkout).jobs == set()
    write_vectors(data / "listed.vec", seed=2)
    assert len(snakemake(folder, config, METRICS, "-n", **checkout).jobs) == len(FROM_PAIRING) + 2
