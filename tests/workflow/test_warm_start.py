"""A fork of a warm server must act as the process that it stands for, or tests could pass idly."""

import os
import subprocess
import sys

import pytest
from startup import warm

JOB = """
import atexit, os, sys
atexit.register(print, "last")
print("numba" in sys.modules, any(name.startswith("hubless") for name in sys.modules))
print(input(), os.environ["WORD"], os.getcwd(), sys.argv, __name__, sys.path[0], flush=True)
"""


@pytest.mark.parametrize(
    "end", ["", "sys.exit(3)", "sys.exit('no')", "1 / 0", "os.kill(os.getpid(), 9)"]
)
def test_a_fork_gets_and_gives_what_a_new_process_does(end, tmp_path):
    script = tmp_path / ".snakemake" / "scripts" / "tmp.split.py"
    script.parent.mkdir(parents=True)
    script.write_text(JOB + end)

    def run(env):
        options = {"cwd": tmp_path, "env": os.environ | env | {"WORD": "é"}, "input": "asked"}
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, **options)
        loaded, *rest = done.stdout.splitlines()
        return loaded, (done.returncode, rest, done.stderr.splitlines()[-1:])

    env = warm.environment()
    (forked, by_fork), (new, by_new) = run(env), run({})
    assert by_fork == by_new
    assert (forked, new) == (f"{bool(env)} False", "False False")
