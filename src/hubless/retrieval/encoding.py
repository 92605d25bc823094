"""One model, in its two roles: for queries, and for documents that are split to fit it."""

from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl

from hubless import progress
from hubless.encoding import encoders
from hubless.encoding.journal import Job, encode_in_memory
from hubless.encoding.text_encoder import SPECIAL_TOKENS, TextEncoder
from hubless.errors import InputError
from hubless.formats.encoded import TEXTS, Origin
from hubless.formats.items import Item
from hubless.retrieval.corpus import Corpus
from hubless.retrieval.passages import passage_ends, passages_of
from hubless.retrieval.tables import CONTENT, ENDS


class Encoders:
    """The model loads when it is first used. If a `revision` is given, it must be that one."""

    def __init__(self, model: str, revision: str | None = None) -> None:
        self._model, self._revision = model, revision

    @property
    def origins(self) -> dict[str, Origin]:
        return {"source": self._of_queries.origin, "target": self._of_documents.origin}

    def queries(self, texts: list[str]) -> np.ndarray:
        return _encode("queries", texts, self._of_queries)

    def documents(
        self, table: pl.DataFrame, earlier: Corpus | None
    ) -> tuple[pl.DataFrame, np.ndarray]:
        """The table with its passages' ends, and their vectors, taken from `earlier` if there."""
        encoder, known, vectors = self._of_documents, {}, []
        ends_of: dict[str, list[int]] = {}
        if earlier and earlier.model.record.origins["target"][1:] == encoder.origin[1:]:
            ends_of = dict(earlier.documents.select(CONTENT, ENDS).iter_rows())
            known = {text: row for row, text in enumerate(_passages(earlier.documents))}
            vectors = [earlier.vectors]
        progress.report("splitting long documents")
        most = (
            (encoder.max_length or 2**31)
            - SPECIAL_TOKENS
            - len(encoder.tokens(encoder.origin.prompt))
        )
        ends = [
            ends_of.get(text) or passage_ends(text, lambda part: len(encoder.tokens(part)), most)
            for text in table[CONTENT]
        ]
        table = table.with_columns(pl.Series(ENDS, ends, pl.List(pl.Int64)))
        passages, first = _passages(table), sum(map(len, vectors))
        if new := [text for text in dict.fromkeys(passages) if text not in known]:
            known |= {text: first + row for row, text in enumerate(new)}
            vectors.append(_encode("documents", new, encoder))
        return table, np.vstack(vectors)[[known[text] for text in passages]]

    @cached_property
    def _of_queries(self) -> TextEncoder:
        return self._load("query")

    @cached_property
    def _of_documents(self) -> TextEncoder:
        return self._load("document")

    def _load(self, role: str) -> TextEncoder:
        encoder = encoders.load_encoder(self._model, TEXTS, None, role, self._revision)
        self._revision = self._revision or encoder.origin.revision
        if encoder.origin.revision != self._revision:
            raise InputError(f"{self._model}: has changed since the build. Build it again.")
        return encoder  # type: ignore[return-value]


def _passages(documents: pl.DataFrame) -> list[str]:
    return list(chain(*map(passages_of, documents[CONTENT], documents[ENDS].to_list())))


def _encode(name: str, texts: list[str], encoder: TextEncoder) -> np.ndarray:
    items = [Item(str(row), text) for row, text in enumerate(texts)]
    return encode_in_memory(Job(name, items, TEXTS, lambda: encoder)).matrix
