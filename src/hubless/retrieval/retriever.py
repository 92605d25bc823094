"""`Retriever`: from texts to a search that is tuned to its corpus."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from hubless.arrays import as_count
from hubless.encoding.encode import text_items
from hubless.encoding.queries import needs_encoding
from hubless.errors import InputError, listed
from hubless.formats.inputs import VectorFile, is_frame, is_path
from hubless.formats.paths import check_inputs, check_output
from hubless.formats.streams import StrPath
from hubless.formats.texts import TextColumns
from hubless.index import folder
from hubless.lexical.bm25 import stemmer_of
from hubless.matching.model import Model
from hubless.retrieval.choosing import choose, cosine_model
from hubless.retrieval.corpus import Corpus, Queries
from hubless.retrieval.encoding import Encoders
from hubless.retrieval.fusion import Fusion, Views, best
from hubless.retrieval.passages import passages_of
from hubless.retrieval.report import as_table, report_on
from hubless.retrieval.tables import CONTENT, ENDS, read_documents, read_sample, read_texts_of

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class _Fitted(NamedTuple):
    """All that a search reads, so that it sees all of a change or none of it."""

    corpus: Corpus
    fusion: Fusion
    columns: TextColumns
    report: list[dict[str, Any]]
    name: str = "texts"

    def state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        notes = {"language": self.corpus.language, "fusion": self.fusion._asdict()}
        return self.corpus.state(), notes | {"columns": self.columns, "report": self.report}

    @classmethod
    def restore(cls, model: Model, _: str, parts: dict[str, Any], notes: dict[str, Any]) -> Self:
        text, *others = notes["columns"]
        corpus = Corpus.restore(model, parts, notes["language"])
        columns = TextColumns(tuple(text), *others)
        return cls(corpus, Fusion(**notes["fusion"]), columns, notes["report"])


class Retriever:
    """Search texts by their meaning and their words, in a mix that is chosen for each corpus.

    It needs the extra `encode`. Any threads may search it while another changes it.

    Parameters
    ----------
    model : str or path
        A text model's name on Hugging Face, or a folder that holds it.
    language : str
        Whose stemmer the words go through, such as "german" or "de"; or "none".
    words : bool
        Whether to use BM25 beside the model.

    Attributes
    ----------
    report_ : polars.DataFrame
        What was compared, what was chosen and why. With answers it has each method's `ndcg10`, and
        the `lead` of the choice over it, with 95% intervals. With a sample it names the worst hubs.

    Examples
    --------
    >>> retriever = hubless.Retriever().fit("examples/handbook/corpus.jsonl")
    >>> retriever.search(["How do I keep bread fresh?"], k=1).select("key", "title").row(0)
    ('d2', 'Bread')
    """

    def __init__(
        self, model: StrPath = DEFAULT_MODEL, *, language: str = "english", words: bool = True
    ) -> None:
        self.model, self.language, self.words = model, language, words
        self._now: _Fitted | None = None
        self._versions: folder.Versions = {}
        self._writing = threading.Lock()

    def fit(
        self,
        documents: Any,
        queries: Any = None,
        qrels: Any = None,
        *,
        column: str | Sequence[str] = (),
        key_column: str | None = None,
        encoding: str | None = None,
        output: StrPath | None = None,
    ) -> Self:
        """Encode the documents, and choose how to rank them. No query is kept.

        `column`, `key_column` and `encoding` are as for `encode`.

        Parameters
        ----------
        documents : table or {key: text}
        queries : table, {key: text} or list of str, optional
            A sample of real queries, such as a log. Repeats count once.
        qrels : table or list of pairs, optional
            Keys of `queries`, each with the key of a right document and perhaps a grade.
        output : str or path, optional
            Also `save` it to this folder. Texts that the folder already has are not encoded again.
        """
        check_inputs(documents, queries, qrels)
        stemmer_of(self.language)
        earlier = self._now
        if output is not None:
            folder.check_destination(Path(output), folder.RETRIEVER)
            check_output(Path(output, folder.MANIFEST), documents, queries, qrels)
            self._versions = {}
            with suppress(InputError):  # which is none yet, or is damaged
                earlier, self._versions = _load(output)
        columns = TextColumns((column,) if isinstance(column, str) else tuple(column), key_column)
        table = read_documents(documents, columns, encoding)
        texts, judged = read_sample(queries, qrels, table["key"].to_list(), encoding)

        encoders = Encoders(str(self.model))
        table, vectors = encoders.documents(table, earlier and earlier.corpus)
        sample = Queries(texts, encoders.queries(texts)) if texts else None
        model = cosine_model(vectors).with_record(origins=encoders.origins)
        plain = Corpus(table, vectors, self.language if self.words else None, model)
        choice = choose(plain, sample, judged)
        corpus = plain.under(choice.corpus.model.with_record(origins=encoders.origins))
        self._now = _Fitted(corpus, choice.fusion, columns, report_on(choice, plain, sample))
        self._encoders = encoders
        if output is not None:
            self.save(output)
        return self

    def search(self, texts: Any, k: int = 10) -> pl.DataFrame:
        """Find the `k` best documents for a text, or for each of a list of texts.

        Returns
        -------
        polars.DataFrame
            `query`, which is the text's place in the list; `rank`; `key`; `score`; and the
            document's `text` and other columns. If any were split, `passage` is the part that
            matched. For `{key: text}` or a table of queries, `query` is the key.
        """
        texts = [texts] if isinstance(texts, str) else texts
        if is_path(texts) or is_frame(texts) or isinstance(texts, Mapping):
            items = read_texts_of(texts, "queries")
            return self._hits([str(one.key) for one in items], [one.content for one in items], k)
        return self._hits(range(len(texts := list(texts))), texts, k)

    def match(self, queries: StrPath, k: int = 10) -> pl.DataFrame:
        """Search as `hubless search` does, with a text or the path of a file of texts."""
        file = queries if isinstance(queries, VectorFile) else VectorFile(queries)
        if not needs_encoding(file, self._fitted.corpus.model.record.origins["source"]):
            raise InputError(f"{file.path}: holds vectors, and this folder is searched with texts.")
        if not os.path.exists(file.path):  # noqa: PTH110  (a Path raises at a long text)
            return self._hits([os.fspath(file)], [os.fspath(file)], k)
        items = read_texts_of(file.path, "queries", encoding=file.encoding)[: file.limit]
        return self._hits([str(one.key) for one in items], [one.content for one in items], k)

    def rerank(self, text: str, keys: Iterable[Any]) -> pl.DataFrame:
        """Order the documents that another store or a filter found, with the scores of `search`."""
        return self._hits([0], [text], 1, keys)

    def add(self, documents: Any) -> None:
        """Add documents, in place of any with the same keys. What was chosen at `fit` stays."""
        with self._writing:
            corpus = (now := self._fitted).corpus
            table = read_documents(
                documents,
                now.columns if _is_table(documents) else TextColumns(),
                None,
                numbered=False,
            )
            more = Corpus(*self._encoders.documents(table, corpus), corpus.language, corpus.model)
            is_kept = ~corpus.documents["key"].is_in(table["key"].to_list()).to_numpy()
            self._now = now._replace(corpus=corpus.changed(is_kept, more))

    def remove(self, keys: Iterable[Any]) -> None:
        """Remove the documents of these keys, all of which must be there."""
        with self._writing:
            corpus = (now := self._fitted).corpus
            is_kept = np.ones(len(corpus.documents), bool)
            is_kept[_rows_of(corpus, keys)] = False
            self._now = now._replace(corpus=corpus.changed(is_kept))

    def save(self, path: StrPath) -> None:
        """Write a folder, whole or not at all, as `Index.save` does."""
        now = self._fitted
        model, kind = now.corpus.model, folder.RETRIEVER
        folder.save_folder(Path(path), kind, model, nullcontext(now), self._versions)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a folder of `save` or `hubless build`. Nothing is unpickled."""
        now, versions = _load(path)
        origin, language = now.corpus.model.record.origins["target"], now.corpus.language
        loaded = cls(origin.model, language=language or "english", words=bool(language))
        loaded._now, loaded._versions = now, versions
        loaded._encoders = Encoders(origin.model, origin.revision)
        return loaded

    @property
    def report_(self) -> pl.DataFrame:
        return as_table(self._fitted.report)

    def __len__(self) -> int:
        return len(self._fitted.corpus.documents)

    @property
    def _fitted(self) -> _Fitted:
        if self._now is None:
            raise InputError("this Retriever has no documents yet. Call its `fit` first.")
        return self._now

    def _hits(
        self, names: Sequence[Any], texts: Sequence[str], k: int, among: Iterable[Any] | None = None
    ) -> pl.DataFrame:
        (corpus, fusion, *_), k = self._fitted, as_count(k, "k")
        rows = None if among is None else np.unique(_rows_of(corpus, among))
        found = [_found(np.empty((0, 0), int), np.empty((0, 0)), 0, None)]
        if texts and len(corpus.documents) and (rows is None or len(rows)):
            cleaned = [item.content for item in text_items(enumerate(texts))]
            for span, views in corpus.views(Queries(cleaned, self._encoders.queries(cleaned))):
                scores = fusion.scores(views)
                top = best(scores, k) if rows is None else rows[best(scores[:, rows], len(rows))]
                shown = scores if corpus.language else views.dense  # which may be the cosine
                found.append(_found(top, np.take_along_axis(shown, top, axis=1), span.start, views))
        hits = pl.concat(found)
        documents = corpus.documents[hits["row"]]
        if len(corpus.vectors) > len(corpus.documents):
            parts = zip(documents[CONTENT], documents[ENDS].to_list(), hits["part"], strict=True)
            best_parts = [passages_of(text, ends)[part] for text, ends, part in parts]
            documents = documents.with_columns(passage=pl.Series(best_parts, dtype=pl.String))
        query = pl.Series(names, dtype=None if names else pl.Int64).gather(hits["query"])
        first = hits.select(query=query, rank="rank", key=documents["key"], score="score")
        return first.hstack(documents.drop("key", CONTENT, ENDS))


def _found(top: np.ndarray, scores: np.ndarray, start: int, views: Views | None) -> pl.DataFrame:
    queries, ranks = np.indices(top.shape).reshape(2, -1)
    parts = views.best_passages(top) - views.starts[top] if views else top
    columns = {"query": start + queries, "rank": ranks + 1, "row": top.ravel()}
    return pl.DataFrame(columns | {"part": parts.ravel(), "score": scores.ravel().astype(float)})


def _rows_of(corpus: Corpus, keys: Iterable[Any]) -> np.ndarray:
    wanted = [keys] if isinstance(keys, str) else list(map(str, keys))
    if absent := [key for key in wanted if key not in corpus.rows]:
        raise InputError(f"there is no document with the key {listed(absent)}.")
    return np.array([corpus.rows[key] for key in wanted], np.int64)


def _is_table(given: Any) -> bool:
    return is_path(given) or is_frame(given)


def _load(path: StrPath) -> tuple[_Fitted, folder.Versions]:
    return folder.load_folder(Path(path), folder.RETRIEVER, _Fitted.restore)[1:]
