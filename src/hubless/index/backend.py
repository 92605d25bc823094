"""What an index asks of the place where it keeps its labels, and the places there are."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from hubless.errors import InputError, unknown
from hubless.index.labels import MappedLabels
from hubless.matching.model import Model

# A back end's module loads when it is used. Its name is also that of the extra that it needs.
BACKENDS = {
    "exact": "exact:ExactBackend",
    "faiss": "approximate:FaissBackend",
    "pgvector": "postgres:PostgresBackend",
}
URL_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://")  # SQLAlchemy names a driver after the +
# By file name: an array for .npy, a dictionary of arrays for .npz, and plain values for .json.
Parts = dict[str, Any]


class Backend(ABC):
    """Mapped labels under their keys. A change returns the back end to use from then on.

    A search that is under way must see all of a change or none of it.
    """

    name: str

    @property
    def recall(self) -> float:
        """The share of the exact ten best that a search was measured to find."""
        return 1.0

    @classmethod
    @abstractmethod
    def empty(cls, model: Model, backend: str) -> Self:
        """Refuses a model or an address that will not do, before any labels are mapped."""

    @abstractmethod
    def filled(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None
    ) -> Self:
        """With its first labels. `sample` is mapped queries like those to come, if known."""

    @contextmanager
    def filling(
        self, model: Model, keys: np.ndarray, labels: MappedLabels, sample: np.ndarray | None
    ) -> Iterator[Self]:
        """`filled`, which replaces what a database held only if the block succeeds."""
        yield self.filled(model, keys, labels, sample)

    @abstractmethod
    def added(self, model: Model, keys: np.ndarray, labels: MappedLabels) -> Self:
        """Raises `InputError`, and changes nothing, if it has one of the keys."""

    @abstractmethod
    def removed(self, model: Model, keys: np.ndarray) -> Self:
        """Raises `InputError`, and changes nothing, if it lacks one of the keys."""

    @abstractmethod
    def search(self, model: Model, asked: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Keys and scores for mapped queries. Of equal scores, the label added first leads."""

    @abstractmethod
    def vectors_of(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of `keys` that it has, in the order of adding, and their mapped vectors."""

    @abstractmethod
    def keys(self) -> np.ndarray:
        """In the order of adding."""

    def __len__(self) -> int:
        return len(self.keys())

    def __str__(self) -> str:
        return f"{len(self):,} labels, {self.name}"

    @abstractmethod
    def state(self) -> tuple[Parts, dict[str, Any]]:
        """All that `restore` needs: the large parts, and the rest as JSON."""

    @classmethod
    @abstractmethod
    def restore(cls, model: Model, parts: Parts, notes: dict[str, Any]) -> Self: ...


def backend_name(backend: str) -> str:
    """The name of the back end that a user's name or URL stands for."""
    if isinstance(backend, str) and URL_SCHEME.match(backend):
        return "pgvector"
    if backend in ("exact", "faiss"):
        return backend
    # Anything but a word may be a mistyped URL, with a password in it.
    shown = backend if str(backend).isalnum() else "..."
    choices = ["exact", "faiss", "postgresql://USER@HOST/DATABASE"]
    raise InputError(unknown("back end", str(shown), choices))


def backend_class(name: str) -> type[Backend]:
    try:
        return resolve_name(f"{__package__}.{BACKENDS[name]}")
    except ImportError as error:  # psycopg may be there and still lack its library
        raise InputError(
            f"the back end {name} needs a package that is missing ({error}). "
            f'In a clone of hubless, run: pip install ".[{name}]"'
        ) from error


def restore_backend(model: Model, name: str, parts: Parts, notes: dict[str, Any]) -> Backend:
    return backend_class(name).restore(model, parts, notes)


def require_foldable_for(name: str, model: Model) -> None:
    if not model.is_foldable:
        raise InputError(
            f"the back end {name} cannot hold the correction {model.method.correction}, which is "
            "more than a term for each label. Use the exact one, or fit with csls."
        )
