"""Searching an `Index` during a migration: it finds the candidates, which are then re-ranked."""

import numpy as np

from hubless.arrays import unit_length
from hubless.errors import InputError
from hubless.index.index import Index
from hubless.index.keys import among
from hubless.migration.searcher import SHORTLIST, Reembedded, Searcher, by_cosine
from hubless.search.blocks import spans

QUERIES_AT_ONCE = 256
PROBES = 8  # documents, whose mapped vectors show what an index holds


def search_index(
    searcher: Searcher,
    queries: np.ndarray,
    index: Index,
    k: int,
    done: tuple[np.ndarray, np.ndarray] | None,
    old_queries: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """As `Searcher.search`, with keys in place of rows."""
    is_mapped = _holds_mapped_vectors(index, searcher)
    if is_mapped and old_queries is not None:
        raise InputError("old_queries need the old vectors, which this index does not hold.")
    if not (len(queries) and len(index)):
        return index.search(np.zeros((len(queries), index.model.dimensions[0])), k)
    reranker, depth = searcher.on_mapped_vectors if is_mapped else searcher, max(k, SHORTLIST)
    results = []
    for span in spans(len(queries), QUERIES_AT_ONCE):
        batch, before = queries[span], None if old_queries is None else old_queries[span]
        probes = batch if is_mapped else searcher.adapt(batch)
        found = index.search(probes if before is None else np.vstack([probes, before]), depth)[0]
        new = [] if done is None else done[0][by_cosine(batch, done[1], depth)].ravel().tolist()
        keys, vectors = index.vectors_of({*found.ravel().tolist(), *new})
        if missing := set(new) - set(keys):
            raise InputError(f"done names the key {min(missing)!r}, which the index does not have.")
        again = None
        if done is not None:
            is_done, row_of = among(done[0], keys), {key: row for row, key in enumerate(keys)}
            rows = np.array([row_of[key] for key in done[0][is_done]])
            again = Reembedded(rows, done[1][is_done])
        rows, scores = reranker.search(batch, vectors, k, again, before)
        results.append((keys[rows], scores))
    return np.vstack([keys for keys, _ in results]), np.vstack([scores for _, scores in results])


def _holds_mapped_vectors(index: Index, searcher: Searcher) -> bool:
    """Whether `index` has the documents as the migration maps them, rather than as they are."""
    documents, model = searcher.anchors.old[:PROBES], searcher.model
    if index.model.dimensions[1] == documents.shape[1] and not index.model.uses_keys:
        stored = index.model.map_labels_precisely(documents)
        forms = {False: unit_length(documents), True: model.map_labels_precisely(documents)}
        for is_mapped, form in forms.items():
            if form.shape == stored.shape and np.allclose(form, stored, atol=1e-5):
                return is_mapped
    raise InputError(
        f"this index holds the documents as another model ({index.model.method}) maps them, and "
        "their own vectors cannot be recovered. Build it with `migration.matcher_` or with the "
        "method `identity`, or pass the old vectors."
    )
