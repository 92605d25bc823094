"""Pickles that later versions can open: they name no module but `hubless`, and state a version."""

from typing import Any

import hubless


class VersionedPickle:
    """A base for classes of `hubless._PICKLED`, whose `__getstate__` gives only plain values."""

    def __reduce__(self) -> tuple[Any, ...]:
        kind = type(self)
        if not kind.__module__.startswith("hubless."):  # a user's subclass is found by its own name
            return object.__new__, (kind,), self.__getstate__()
        return hubless._unpickle, (kind.__name__, hubless._PICKLE_VERSION), self.__getstate__()
