"""`Index`: labels mapped and corrected once, to be searched, changed and saved."""

import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hubless.arrays import as_count, as_matrix, require_finite
from hubless.errors import InputError
from hubless.index.backend import Backend, backend_class, backend_name
from hubless.index.folder import load_index, save_index
from hubless.index.keys import Keys, as_keys, is_text
from hubless.index.labels import MappedLabels
from hubless.matching.model import Model

if TYPE_CHECKING:
    from hubless.matcher import Matcher


class Index:
    """A fitted matcher's labels, ready to answer. Any threads may search while others change it.

    Parameters
    ----------
    matcher : Matcher
        Fitted. To fit it again does not change the index.
    labels : array of shape (labels, dimensions)
        Vectors of the target space. The index keeps a mapped copy.
    keys : distinct strings or distinct whole numbers, or None
        What `search` calls each label; by default its row number. A matcher with spelling needs
        them, and the queries' too.
    backend : str
        "exact"; "faiss", which is approximate; or the URL of a PostgreSQL database with pgvector,
        such as "postgresql://user@host/database?table=passages".
    sample_queries : array or None
        Source vectors like the queries to come, on which "faiss" is tuned and its recall measured.
        By default the correction's reference set or, with no correction, the labels stand in.

    Bad input raises `hubless.InputError`, a `ValueError`, and leaves the index as it was.
    """

    _backend: Backend
    _writing: threading.Lock

    def __init__(
        self,
        matcher: "Matcher | Model",
        labels: ArrayLike,
        keys: Keys | None = None,
        backend: str = "exact",
        *,
        sample_queries: ArrayLike | None = None,
    ) -> None:
        model = getattr(matcher, "model_", matcher)
        if not isinstance(model, Model):
            raise InputError("matcher must be a fitted hubless.Matcher. Call its `fit` first.")
        self.model = model
        vectors, named = self._labels(labels, "labels", keys)
        named = np.arange(len(vectors)) if named is None else named
        sample = None if sample_queries is None else self._mapped(sample_queries, "sample_queries")
        empty = backend_class(backend_name(backend)).empty(model, backend)
        mapped = MappedLabels.precise(model, vectors)
        self._adopt(model, empty.filled(model, named, mapped, sample))

    def search(
        self, queries: ArrayLike, k: int = 10, *, query_keys: Sequence[str] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the k best labels for each query, and their scores, best and highest first.

        Both have shape (queries, min(k, labels)). Of equal scores, the label added first leads.
        """
        asked = self._mapped(queries, "queries", query_keys)
        return self._backend.search(self.model, asked, as_count(k, "k"))

    def add(self, vectors: ArrayLike, keys: Keys | None = None) -> None:
        """Add labels under new keys. Keys that are numbers go on from the highest, by default."""
        checked, named = self._labels(vectors, "vectors", keys)
        if not len(checked):
            return
        labels = MappedLabels.precise(self.model, checked, self._reference)
        with self._writing:
            named = self._next_numbers(len(checked)) if named is None else named
            self._backend = self._backend.added(self.model, named, labels)

    def remove(self, keys: Keys) -> None:
        """Remove the labels of these keys, all of which must be there."""
        named = as_keys(keys)
        if len(named):
            with self._writing:
                self._backend = self._backend.removed(self.model, named)

    def __len__(self) -> int:
        return len(self._backend)

    @property
    def keys(self) -> np.ndarray:
        """The labels' keys, in the order of adding."""
        return self._backend.keys().copy()

    @property
    def backend(self) -> str:
        """One of "exact", "faiss" and "pgvector"."""
        return self._backend.name

    @property
    def recall(self) -> float:
        """The share of the exact ten best that it finds: 1, or as "faiss" was last measured."""
        return self._backend.recall

    @property
    def description(self) -> str:
        """Its method and where its labels are, with any measured recall."""
        return f"{self.model.method}, {self._backend}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a folder, whole or not at all. Labels in a database stay there."""
        save_index(Path(path), self.model, self._backend)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a folder of `save` or `hubless index`, memory-mapped. Nothing is unpickled."""
        index = cls.__new__(cls)
        index._adopt(*load_index(Path(path)))
        return index

    def __repr__(self) -> str:
        return f"<hubless.Index of {self.description}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.model, "backend": self._backend}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._adopt(state["model"], state["backend"])

    def _adopt(self, model: Model, backend: Backend) -> None:
        self.model, self._backend, self._writing = model, backend, threading.Lock()

    @cached_property
    def _reference(self) -> np.ndarray:
        return self.model.map_reference()

    def _labels(
        self, vectors: ArrayLike, name: str, keys: Keys | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        matrix = require_finite(as_matrix(vectors, name, self.model.dimensions[1]), name)
        named = None if keys is None else as_keys(keys, len(matrix))
        return self.model.keyed(matrix, named, 1, name), named

    def _mapped(
        self, queries: ArrayLike, name: str, keys: Sequence[str] | None = None
    ) -> np.ndarray:
        asked = self.model.map_queries(
            require_finite(self.model.keyed(queries, keys, 0, name), name)
        )
        return require_finite(asked, f"the {name}, once mapped,")

    def _next_numbers(self, count: int) -> np.ndarray:
        held = self._backend.keys()
        if is_text(held):
            raise InputError("the keys of this index are text, so `add` needs a key for each row.")
        return held.max(initial=-1) + 1 + np.arange(count)
