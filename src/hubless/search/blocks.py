"""Walking a matrix block by block, on as many threads as the BLAS was allowed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class MappedRows:
    """`transform(vectors)`, computed for each block as it is asked for and never held whole."""

    vectors: "Rows"
    transform: Callable[[np.ndarray], np.ndarray]

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.transform(self.vectors[rows])


Rows = np.ndarray | MappedRows


def spans(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def gather(rows: Rows, size: int = 2048) -> np.ndarray:
    """All rows as one array, mapped in blocks so that a kernel map's scratch stays small."""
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


def allowed_threads() -> int:
    """The BLAS's thread count, which follows OMP_NUM_THREADS and `threadpoolctl`."""
    return min((library.num_threads for library in _blas().lib_controllers), default=1)


def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task], threads: int
) -> list[Result]:
    """Run the tasks on `threads` threads in all, each with a single-threaded BLAS."""
    with _blas().limit(limits=1):
        if min(threads, len(tasks)) <= 1:
            return [work(task) for task in tasks]
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(work, tasks))
        finally:
            pool.shutdown(cancel_futures=True)
