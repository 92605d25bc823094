"""Timing and peak memory, for every benchmark. Peak memory needs Linux."""

import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple


class Measured(NamedTuple):
    result: Any
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of the whole process
    added_bytes: int  # above what it held at the start


def _status(field: str) -> int:
    [kibibytes] = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def measure(work: Callable[..., Any], *arguments: Any) -> Measured:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    held = _status("VmRSS")
    started, cpu_started = time.perf_counter(), time.process_time()
    result = work(*arguments)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return Measured(result, seconds, cpu_seconds, _status("VmHWM"), _status("VmHWM") - held)


def best_of(repeats: int, *works: Callable[[], Any]) -> list[Measured]:
    """Each work's fastest run. They take turns, so that a busy spell hits all alike."""
    rounds = [[measure(work) for work in works] for _ in range(repeats)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def ratio_quartiles(repeats: int, work: Callable[[], Any], peer: Callable[[], Any]) -> list[float]:
    """Of the work's time over the peer's next run: steadier than best times on a shared machine."""
    ratios = [measure(work).seconds / measure(peer).seconds for _ in range(repeats)]
    return statistics.quantiles(ratios, method="inclusive")


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> Measured:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, work, *arguments).result()


def over_peer(source: str | Path, code: str, *arguments: str) -> str:
    """The seconds that `code` prints, and those under the version whose src/ is `source`."""
    command = [sys.executable, "-c", code, *arguments]
    own, peer = (
        float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(path)}))
        for path in (Path(__file__).parents[1] / "src", source)
    )
    return f"{own:.1f} s against {peer:.1f}, {own / peer:.2f}x"


def cpu() -> str:
    """Its name, and the instructions that decide which kernels run."""
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    features = get_host_cpu_features()
    known = ("avx2", "avx512f", "avxvnni", "avx512vnni", "avx512bf16", "amx-int8", "amx-bf16")
    return f"{get_host_cpu_name()} with {', '.join(filter(features.get, known))}"


def blas() -> str:
    from threadpoolctl import threadpool_info

    from hubless.search import int8

    found = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    first_pass = f"ONNX Runtime {version('onnxruntime')}" if int8.is_faster() else "not used"
    return f"{cpu()}; int8: {first_pass}; " + "; ".join(
        f"{Path(pool['filepath']).parent.name}: {pool['internal_api']} {pool['version']}, "
        f"kernel {pool.get('architecture')}"
        for pool in found
    )
