"""The command as a process: pipes, locales, full disks and rivals."""

import os
import resource
import subprocess
import sys

import pytest
from toy_spaces import two_views, write_vectors

import hubless

HUBLESS = [sys.executable, "-m", "hubless"]
SPACES = ["ça 'va'.vec", 'b "ü".vec']
C_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("process")
    keys = [f"č{row}" for row in range(400)]
    for name, matrix in zip(SPACES, two_views(400), strict=True):
        write_vectors(folder / name, keys, matrix)
    (folder / "pairs.tsv").write_text("".join(f"{key}\t{key}\n" for key in keys), "utf-8")

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        env = os.environ | C_LOCALE
        return subprocess.Popen([*HUBLESS, *arguments], cwd=folder, env=env, **options)

    start.folder = folder
    fitting = start("fit", *SPACES, "pairs.tsv", "-o", "mödel", "--method", "ridge-yx")
    assert fitting.communicate()[0].endswith("Saved mödel\n".encode())
    return start


def test_help_imports_nothing_heavy():
    code = "import sys, hubless.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    assert not {"numpy", "polars", "pyarrow", "pydantic", "snakemake"} & set(loaded.split())


def complaints(stderr):
    """On a busy machine, a line of progress appears too."""
    return stderr.replace(b"mapping the labels\n", b"")


def test_keys_beyond_ascii_pass_through_the_c_locale(start):
    by_argument = start("match", "mödel", *SPACES, "č7", "-k", "1").communicate()
    piped = start("match", "mödel", *SPACES, "-k", "1", stdin=subprocess.PIPE)
    by_pipe = piped.communicate("\ufeffč7\r\n".encode())
    assert by_pipe[0] == by_argument[0]
    assert complaints(by_pipe[1]) == complaints(by_argument[1]) == b""
    assert "č7\t1\tč7\t".encode() in by_argument[0]


def test_match_ends_quietly_when_its_reader_leaves(start):
    process = start("match", "mödel", *SPACES, *(f"č{row}" for row in range(400)), "-k", "400")
    assert process.stdout.readline().startswith(b"query")
    process.stdout.close()
    assert (complaints(process.stderr.read()), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_stdout_is_reported(start):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        process = start("match", "mödel", *SPACES, "č7", stdout=full)
    assert process.communicate()[1] == b"error: the output: No space left on device.\n"
    assert process.returncode == 2


def test_an_export_that_runs_out_of_room_leaves_the_earlier_one(start):
    assert start("export", "mödel", *SPACES, "-o", "mapped", "--limit", "5").wait() == 0
    before = {path: path.read_bytes() for path in (start.folder / "mapped").iterdir()}

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = start("export", "mödel", *SPACES, "-o", "mapped", preexec_fn=little_room)
    assert b"cannot be written: File too large" in process.communicate()[1]
    assert process.returncode == 2
    assert {path: path.read_bytes() for path in (start.folder / "mapped").iterdir()} == before


def test_two_commands_that_write_one_output_leave_one_whole_model(start):
    methods = "cca", "procrustes+csls"
    rivals = [start("fit", *SPACES, "pairs.tsv", "-o", "both", "--method", m) for m in methods]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert hubless.Matcher.load(start.folder / "both").method_ in methods
    assert not list(start.folder.glob("*.partial"))
