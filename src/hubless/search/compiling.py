"""Compiling with numba, for every kernel of the package."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit(**options)`, cached on disk if there is a folder that can be written to."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no such folder
            return njit(**options)(function)

    return decorate
