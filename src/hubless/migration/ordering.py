"""Which documents to embed again first: those often found, and those that are mapped worst."""

import numpy as np

from hubless.migration.scoring import COSINE
from hubless.migration.searcher import Searcher
from hubless.search.blocks import MappedRows, spans

DEPTH = 50
DOCUMENTS_AT_ONCE = 4096
UNSEEN = 0.1  # what a document that no sample query finds counts for, beside a typical one's 1


def most_useful_first(searcher: Searcher, old: np.ndarray, queries: np.ndarray) -> np.ndarray:
    found = how_often_found(searcher, old, queries)
    worth = (found + UNSEEN * (found.mean() or 1)) * distance_to_pairs(searcher, old)
    return np.argsort(-worth, kind="stable")


def how_often_found(searcher: Searcher, old: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Over the queries, the sum of 1 / (10 + rank): later queries will be only similar."""
    found = searcher.search(queries, old, DEPTH)[0]
    weights = np.broadcast_to(1 / (11 + np.arange(found.shape[1])), found.shape)
    return np.bincount(found.ravel(), weights.ravel(), len(old))


def distance_to_pairs(searcher: Searcher, old: np.ndarray) -> np.ndarray:
    """One less the cosine to the nearest anchor. The mapping is at its best near its pairs."""
    anchors, documents = COSINE.documents(searcher.anchors.old), MappedRows(old, COSINE.documents)
    distances = np.empty(len(old), np.float32)
    for span in spans(len(old), DOCUMENTS_AT_ONCE):
        distances[span] = 1 - (documents[span] @ anchors.T).max(axis=1)
    return distances
