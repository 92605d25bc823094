"""Process a matrix block by block, on as many threads as the BLAS is allowed."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class MappedRows:
    """`transform(vectors)`, computed lazily for each slice so that it is never all in memory."""

    vectors: "Rows"
    transform: Callable[[np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.transform(self.vectors[rows])


Rows = np.ndarray | MappedRows


def in_float64(rows: Rows) -> MappedRows:
    return MappedRows(rows, lambda block: np.asarray(block, np.float64, order="C"))


def spans(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def gather(rows: Rows, size: int = 2048) -> np.ndarray:
    """All rows as one array, mapped in blocks so that a kernel mapping needs little memory."""
    if isinstance(rows, np.ndarray):
        return rows
    sample = rows[:1]
    whole = np.empty((len(rows), sample.shape[1]), sample.dtype)

    def fill(span: slice) -> None:
        whole[span] = rows[span]

    in_parallel(fill, spans(len(rows), size), allowed_threads())
    return whole


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


_limit_guard = threading.Lock()
_counts_under_limit: list[list[int]] = []  # while a search holds the BLAS at one thread
_this_thread = threading.local()


def _thread_counts() -> list[int]:
    return [library.num_threads for library in _blas().lib_controllers]


@contextmanager
def _single_threaded_blas() -> Iterator[bool]:
    """Limit the BLAS to one thread, unless another search already has. Yields whether this one did.

    The limit is global, so a search that began during another would otherwise restore a count of 1.
    """
    with _limit_guard:
        counts = [] if _counts_under_limit else _thread_counts()
        limit = _blas().limit(limits=1) if max(counts, default=1) > 1 else None
        if limit:
            _counts_under_limit.append(counts)
    try:
        yield limit is not None
    finally:
        if limit:
            with _limit_guard, limit:  # which restores the counts as it closes
                _counts_under_limit.clear()


def _become_worker(is_limited: bool) -> None:
    _this_thread.is_worker = True
    if is_limited:
        _blas().limit(limits=1)  # under OpenMP and MKL, each thread has a count of its own


def allowed_threads() -> int:
    """The BLAS's thread count, which follows OMP_NUM_THREADS and `threadpoolctl`.

    If the BLAS reports none, as with Apple's Accelerate, it is OMP_NUM_THREADS or else all cores.
    """
    if getattr(_this_thread, "is_worker", False):
        return 1
    with _limit_guard:
        counts = _counts_under_limit[0] if _counts_under_limit else _thread_counts()
    setting = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return min(counts, default=int(setting) if setting.isdecimal() else 0) or os.cpu_count() or 1


def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> list[Result]:
    """Run the tasks on `threads` threads in all, each with a single-threaded BLAS."""
    with _single_threaded_blas() as is_limited:
        if min(threads, len(tasks)) <= 1:
            return [work(task) for task in tasks]
        pool = ThreadPoolExecutor(threads, initializer=_become_worker, initargs=(is_limited,))
        try:
            return list(pool.map(work, tasks))
        finally:
            pool.shutdown(cancel_futures=True)
