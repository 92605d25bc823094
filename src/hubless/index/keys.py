"""The keys of an index: all whole numbers, held as int64, or all text, held as Python strings."""

from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from hubless.errors import InputError, listed

Keys = Iterable[str] | Iterable[int] | str | int


def as_keys(keys: Keys, count: int | None = None) -> np.ndarray:
    """Distinct keys, as an array of their own. `count` is how many there must be."""
    many = [keys] if isinstance(keys, str | bytes) or not isinstance(keys, Iterable) else keys
    given: list[Any] = many.tolist() if isinstance(many, np.ndarray) else list(many)
    if count is not None and len(given) != count:
        raise InputError(f"there are {len(given):,} keys for {count:,} vectors. Give one for each.")
    kinds = set(map(type, given))
    if all(issubclass(kind, Integral) and kind is not bool for kind in kinds):
        try:
            array = np.array([int(key) for key in given], np.int64)
        except OverflowError:
            raise InputError("a key is too large for 64 bits. Give the keys as text.") from None
    elif all(issubclass(kind, str) for kind in kinds):
        array = np.array([str.__str__(key) for key in given], object)
    else:
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise InputError(f"keys must be all text or all whole numbers, not {names}.")
    if len(set(given)) < len(given):
        repeated = [key for key, times in Counter(given).items() if times > 1]
        raise InputError(f"keys must differ, but some repeat: {listed(repeated)}.")
    return array


def is_text(keys: np.ndarray) -> bool:
    return keys.dtype == object


def require_same_kind(keys: np.ndarray, held: Sequence[Any]) -> None:
    if held and is_text(keys) != isinstance(held[0], str):
        kind = "whole numbers" if is_text(keys) else "text"
        raise InputError(f"the keys of this index are {kind}, unlike {listed(keys[:1].tolist())}.")


def among(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each key, whether it is one of the others."""
    if not is_text(keys):
        return np.isin(keys, others)
    return np.fromiter(map(set(others).__contains__, keys), bool, len(keys))


def refuse_present(keys: Sequence[Any]) -> None:
    if keys:
        raise InputError(
            f"the index already has {listed(keys)}. Nothing was added. To replace a label, "
            "remove it first."
        )


def refuse_absent(keys: Sequence[Any]) -> None:
    if keys:
        raise InputError(f"the index does not have {listed(keys)}. Nothing was removed.")
