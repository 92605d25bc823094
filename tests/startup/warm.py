"""Runs a new Python process as a fork of one that has imported its libraries already.

Imports are most of a small job, of Snakemake's planning and of `hubless encode`. Where WARM names a
folder, such a process hands its arguments, folder, environment and streams to a server, which the
first one starts, and exits with the fork's status. A server holds nothing of hubless.

A fork is outside its caller's process group, limits and benchmark. Tests of those start cold.
"""

import atexit
import fcntl
import gc
import marshal
import os
import select
import socket
import sys
import zlib
from contextlib import suppress
from itertools import cycle
from pathlib import Path

# Not polars: its import starts a thread, for which a fork would wait at its exit.
ARRAYS = ["numpy", "pyarrow.parquet", "snakemake.iocontainers", "snakemake.logging"]
SNAKEMAKE = ["snakemake.cli", "snakemake.report.html_reporter", "nbformat"]
LIBRARIES = {
    "snakemake": [*SNAKEMAKE, "pydantic.main", "smart_open"],
    "job": [*ARRAYS, "numba", "scipy.linalg", "scipy.sparse", "scipy.special", "gensim.models"],
    "figures": [*ARRAYS, "seaborn"],
    "encode": [*ARRAYS, "sentence_transformers"],
}
# Parts of the names of the variables that Python or a library reads as it starts. Each setting of
# them has its own server.
READ_AT_START = ("THREADS", "PYTHON", "LANG", "LC_", "HF_", "NUMBA_")
STREAMS = (0, 1, 2)
TURNS = cycle("01")


def kind_of(arguments):
    """The key in LIBRARIES for Python with these arguments, or None to leave it alone."""
    match arguments:
        case ["-m", "snakemake", *_]:
            return "snakemake"
        case [script, "encode", *_] if script.endswith("/hubless"):
            return "encode"
        case [script] if "/.snakemake/scripts/" in script:
            rule = script.split(".")[-2]
            return rule if rule in LIBRARIES else "job"
    return None


def environment():
    """The variables for one run of a test.

    Forks share their server's order of sets, so two servers take turns at Snakemake: a digest that
    went by that order would differ in the next run, as it would for a user.
    """
    folder = os.environ.get("WARM_SERVERS")
    return {"WARM": folder, "WARM_TURN": next(TURNS)} if folder else {}


def hand_over(arguments):
    if not (kind := kind_of(arguments)):
        return
    settings = [one for one in os.environ.items() if any(part in one[0] for part in READ_AT_START)]
    turn = kind == "snakemake" and os.environ.get("WARM_TURN")
    key = zlib.crc32(ascii([sys.executable, turn, sorted(settings)]).encode())
    with connect(f"{os.environ['WARM']}/{kind}-{key}", kind) as server:
        socket.send_fds(server, [b"."], STREAMS)
        server.sendall(marshal.dumps([arguments, str(Path.cwd()), dict(os.environ)]))
        status = int(server.recv(16))
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


def connect(address, kind):
    with Path(f"{address}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not Path(address).exists():
            from subprocess import PIPE, Popen

            with socket.create_server(address, family=socket.AF_UNIX) as listener:
                # Pipes, as a fork's will be: Python finds out only once whether a stream can seek.
                streams = {"stdin": listener, "stdout": PIPE, "stderr": PIPE}
                Popen([sys.executable, __file__, kind], cwd="/", start_new_session=True, **streams)
    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    return server


def load(kind):
    for name in LIBRARIES[kind]:
        with suppress(ImportError):  # A fork that needs it says so.
            __import__(name)
    if kind == "job":
        sys.modules["numba"].njit(lambda: 0)()  # numba imports most of itself at its first call
    assert "polars" not in sys.modules
    gc.freeze()


def serve():
    """Until the tests end. Only a fork returns, with its caller's streams and request."""
    listener, forks = socket.socket(fileno=os.dup(0)), {}
    tests = Path("/proc", os.environ["WARM_OWNER"])
    while tests.exists():
        callers = [caller for caller, _ in forks.values()]
        ready = select.select([listener, *forks, *callers], [], [], 1)[0]
        for end, (caller, pid) in list(forks.items()):
            if caller in ready:  # It has sent all, so it is gone.
                with suppress(ProcessLookupError):
                    os.killpg(pid, 9)
            if caller in ready or end in ready:
                with caller, suppress(OSError):
                    caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                os.close(end)
                del forks[end]
        if listener in ready:
            caller = listener.accept()[0]
            streams = socket.recv_fds(caller, 1, len(STREAMS))[1]
            with caller.makefile("rb") as sent:
                request = marshal.load(sent)
            if not (pid := os.fork()):
                for one in (listener, caller, *callers):
                    one.close()
                return streams, *request
            forks[os.pidfd_open(pid)] = caller, pid
            for stream in streams:
                os.close(stream)
    sys.exit()


def run(streams, arguments, folder, environment):
    import runpy

    os.setsid()
    for stream, number in zip(streams, STREAMS, strict=True):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if random := sys.modules.get("numpy.random"):
        random.seed()  # or a draw that lacks a seed would look repeatable
    if arguments[0] == "-m":
        sys.path[0], sys.argv = folder, arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.path[0], sys.argv = str(Path(arguments[0]).parent), arguments
        runpy.run_path(arguments[0], run_name="__main__")


def leave():
    """Exit as Python does, but without freeing the modules, which would copy all their pages."""
    import threading

    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    load(sys.argv[1])
    try:
        run(*serve())
    except SystemExit as end:
        if end.code:
            raise
    leave()
