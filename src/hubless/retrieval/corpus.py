"""Documents with their passages' vectors and their words, and what each query finds in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hubless.index.labels import MappedLabels
from hubless.lexical.bm25 import Bm25
from hubless.matching.model import Model
from hubless.retrieval.fusion import Views
from hubless.retrieval.tables import CONTENT, ENDS
from hubless.search.blocks import gather, spans

SCORES_AT_ONCE = 2**22


class Queries(NamedTuple):
    texts: Sequence[str]
    vectors: np.ndarray

    def only(self, rows: np.ndarray) -> "Queries":
        return Queries([self.texts[row] for row in rows], self.vectors[rows])


@dataclass(frozen=True, eq=False)
class Corpus:
    """`vectors` has a row for each passage, in the order of the `documents`. None is ever changed.

    With no `language`, words are not used.
    """

    documents: pl.DataFrame
    vectors: np.ndarray
    language: str | None
    model: Model

    @cached_property
    def labels(self) -> MappedLabels:
        return MappedLabels.precise(self.model, self.vectors)

    @cached_property
    def words(self) -> Bm25:
        texts = self.documents[CONTENT] if self.language else [""] * len(self.documents)
        return Bm25.of(list(texts), self.language or "none")

    @cached_property
    def starts(self) -> np.ndarray:
        """The row of each document's first passage, and the number of passages."""
        return np.append(0, self.documents[ENDS].list.len().cum_sum().to_numpy()).astype(np.int64)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.documents["key"])}

    def under(self, model: Model) -> "Corpus":
        return replace(self, model=model)._with(words=self.words)

    def changed(self, is_kept: np.ndarray, more: "Corpus | None" = None) -> "Corpus":
        """Only the new passages are mapped. BM25 depends on all texts, and waits until used."""
        kept, parts = np.repeat(is_kept, np.diff(self.starts)), [more] if more else []
        documents = [self.documents.filter(is_kept), *(one.documents for one in parts)]
        vectors, mapped, terms = (
            np.vstack([own[kept], *others])
            for own, *others in zip(*(one._arrays() for one in (self, *parts)), strict=True)
        )
        changed = replace(
            self, documents=pl.concat(documents, how="diagonal_relaxed"), vectors=vectors
        )
        return changed._with(labels=MappedLabels(mapped, terms))

    def views(self, queries: Queries) -> Iterator[tuple[slice, Views]]:
        """The scores of all documents, for a few queries at a time."""
        mapped, asked = self.model.map_queries(queries.vectors), self.words.ask(queries.texts)
        for rows in spans(len(mapped), max(1, SCORES_AT_ONCE // len(self.vectors))):
            dense = passages = self.labels.all_scores(mapped[rows])
            if len(self.vectors) > len(self.documents):
                dense = np.maximum.reduceat(passages, self.starts[:-1], axis=1)
            words = self.words.scores(asked.terms[rows])
            counts = asked.words[rows], asked.known[rows]
            yield rows, Views(dense, words, *counts, passages, self.starts, self.vectors)

    def state(self) -> dict[str, Any]:
        arrays = dict(zip(("vectors.npy", "mapped.npy", "terms.npy"), self._arrays(), strict=True))
        return {"documents.parquet": self.documents} | arrays | self.words.state()

    @classmethod
    def restore(cls, model: Model, parts: dict[str, Any], language: str | None) -> "Corpus":
        documents = parts["documents.parquet"]
        return cls(documents, parts["vectors.npy"], language, model)._with(
            labels=MappedLabels(parts["mapped.npy"], parts["terms.npy"]),
            words=Bm25.restore(parts, language or "none", len(documents)),
        )

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.vectors, gather(self.labels.vectors), self.labels.terms

    def _with(self, **known: Any) -> "Corpus":
        vars(self).update(known)
        return self
