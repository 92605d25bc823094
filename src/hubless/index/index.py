"""`Index`: labels mapped and corrected once, to be searched, changed and saved."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from hubless.arrays import as_count, as_matrix, nonzero_rows, refuse_zero_rows, require_finite
from hubless.errors import InputError
from hubless.formats.inputs import Vectors, as_space, has_keys
from hubless.formats.spreadsheets import answers_table
from hubless.formats.streams import StrPath
from hubless.index.backend import Backend, backend_class, backend_name, restore_backend
from hubless.index.folder import INDEX, Versions, check_destination, load_folder, save_folder
from hubless.index.keys import Keys, as_keys, is_text
from hubless.index.labels import MappedLabels
from hubless.matching.inputs import (
    as_model,
    check_spaces,
    read_queries,
    refuse_mixed_classes,
    warn_if_transductive,
)
from hubless.matching.model import Model
from hubless.matching.plugins import by_name
from hubless.matching.storage import Packed
from hubless.pickling import VersionedPickle

if TYPE_CHECKING:
    from hubless.matcher import Matcher


class Index(VersionedPickle):
    """Labels that are mapped and corrected once, so that each search is fast.

    Any threads may search it while others change it. A call that raises leaves it as it was.

    Parameters
    ----------
    matcher : Matcher or path
        A fitted matcher, or its file. Fitting it again does not change the index.
    labels : array of shape (labels, dimensions), or vectors with keys
        Vectors of the target space. The index keeps a mapped copy of those that are not all zeros.
    keys : list of str or of int, optional
        What `search` calls each label. The default is the keys of `labels`, or the row numbers.
    backend : str
        "exact"; "faiss", which is approximate; or the URL of a PostgreSQL database with pgvector,
        such as "postgresql://user@host/database?table=passages".
    sample_queries : array or vectors with keys, optional
        Typical queries, on which "faiss" is tuned and its recall is measured. The default is the
        correction's reference set or, with no correction, the labels.
    output : str or path, optional
        Also `save` it to this folder. If that fails, a database keeps the index that it had.

    Examples
    --------
    >>> index = hubless.Index(matcher, "examples/words/en.vec")
    >>> index.match("examples/words/de.vec", k=1).filter(query="Hund")["label"].item()
    'dog'
    """

    _backend: Backend
    _writing: threading.Lock
    _versions: Versions

    def __init__(
        self,
        matcher: "Matcher | Model | StrPath",
        labels: Vectors,
        keys: Keys | None = None,
        backend: str = "exact",
        *,
        sample_queries: Vectors | None = None,
        output: StrPath | None = None,
    ) -> None:
        self.model = model = as_model(matcher).require_aligned()
        if output is not None:
            check_destination(Path(output))
        kind, query_keys = backend_class(backend_name(backend)), None
        if has_keys(labels):
            check_spaces(model, target=(space := as_space(labels, "labels")))
            refuse_mixed_classes(model, space)
            labels, keys = space.matrix, space.keys if keys is None else keys
        if has_keys(sample_queries):
            check_spaces(model, source=(space := as_space(sample_queries, "sample_queries")))
            query_keys, sample_queries = space
        vectors, named = self._labels(labels, "labels", keys)
        vectors, named = self._answerable(
            vectors, np.arange(len(vectors)) if named is None else named
        )
        if sample_queries is not None:
            sample_queries = self._mapped(sample_queries, "sample_queries", query_keys)
        empty = kind.empty(model, backend)
        mapped = MappedLabels.precise(model, vectors)
        filling = empty.filling(model, named, mapped, sample_queries)
        if output is None:
            with filling as filled:
                self._set(model, filled)
        else:
            self._set(model, empty)
            self._backend = save_folder(Path(output), INDEX, model, filling, self._versions)

    def search(
        self, queries: ArrayLike, k: int = 10, *, query_keys: Sequence[str] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the `k` best labels for each row of `queries`. Spelling needs their `query_keys`.

        Returns
        -------
        keys, scores : arrays of shape (queries, min(k, labels))
            The best and highest first. Of labels with equal scores, the one added first leads.
        """
        mapped = self._mapped(queries, "queries", query_keys)
        return self._backend.search(self.model, mapped, as_count(k, "k"))

    def match(self, queries: Vectors, k: int = 10) -> pl.DataFrame:
        """Search as `hubless search` does: with vectors in any form, or with texts or photos.

        Returns
        -------
        polars.DataFrame
            The columns `query`, `rank`, `label` and `score`.
        """
        space = read_queries(self.model, queries)
        check_spaces(self.model.require_aligned(), space)
        space = space.without_zeros()
        warn_if_transductive(self.model)
        return answers_table(space.keys, *self.search(space.matrix, k, query_keys=space.keys))

    def add(self, vectors: ArrayLike, keys: Keys | None = None) -> None:
        """Add labels under new keys. By default, numbered keys continue from the highest."""
        checked, named = self._labels(vectors, "vectors", keys)
        if not len(checked):
            return
        refuse_zero_rows(checked[:, : self.model.dimensions[1]], "vectors")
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

    def vectors_of(self, keys: Keys) -> tuple[np.ndarray, np.ndarray]:
        """Return those of `keys` that the index has, in its order, and their mapped vectors."""
        return self._backend.vectors_of(as_keys(keys))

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
        """The share of the exact top 10 that it finds: 1, or what was last measured for "faiss"."""
        return self._backend.recall

    @property
    def description(self) -> str:
        """Its method and where its labels are, with any measured recall."""
        return f"{self.model.method}, {self._backend}"

    def save(self, path: StrPath) -> None:
        """Write a folder, whole or not at all. Labels in a database stay there.

        It refuses a folder that someone else has saved since this index was loaded from it.
        """
        save_folder(Path(path), INDEX, self.model, nullcontext(self._backend), self._versions)

    @classmethod
    def load(cls, path: StrPath, plugins: dict[str, Any] | None = None) -> Self:
        """Open a folder of `save` or `hubless index`, memory-mapped, as `Matcher.load` would."""
        index = cls.__new__(cls)
        model, backend, versions = load_folder(Path(path), INDEX, restore_backend, by_name(plugins))
        index._set(model, backend)
        index._versions = versions
        return index

    def __repr__(self) -> str:
        return f"<hubless.Index of {self.description}>"

    def __getstate__(self) -> dict[str, Any]:
        backend = self._backend
        state = {"packed": tuple(Packed.of(self.model)), "versions": dict(self._versions)}
        if plugins := self.model.method.plugins:
            state["plugins"] = {name: plugin.code for name, plugin in plugins.items()}
        return state | {"name": backend.name, "of": backend.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "packed" in state:
            model = Packed(*state["packed"]).model(0, by_name(state.get("plugins")))
            self._set(model, restore_backend(model, state["name"], *state["of"]))
            self._versions = state.get("versions", {})
        else:  # version 0.2.0 pickled the objects themselves
            self._set(state["model"], state["backend"])

    def _set(self, model: Model, backend: Backend) -> None:
        self.model, self._backend, self._writing = model, backend, threading.Lock()
        self._versions = {}

    def _answerable(self, vectors: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (rows := nonzero_rows(vectors[:, : self.model.dimensions[1]], "labels")) is None:
            return vectors, keys
        return vectors[rows], keys[rows]

    @cached_property
    def _reference(self) -> np.ndarray:
        return self.model.map_reference()

    def _labels(
        self, vectors: ArrayLike, name: str, keys: Keys | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        matrix = require_finite(as_matrix(vectors, name, self.model.dimensions[1]), name)
        named = None if keys is None else as_keys(keys, len(matrix))
        return self.model.with_keys(matrix, named, 1, name), named

    def _mapped(
        self, queries: ArrayLike, name: str, keys: Sequence[str] | None = None
    ) -> np.ndarray:
        checked = require_finite(self.model.with_keys(queries, keys, 0, name), name)
        return require_finite(self.model.map_queries(checked), f"the {name}, once mapped,")

    def _next_numbers(self, count: int) -> np.ndarray:
        held = self._backend.keys()
        if is_text(held):
            raise InputError("the keys of this index are text, so `add` needs a key for each row.")
        return held.max(initial=-1) + 1 + np.arange(count)
