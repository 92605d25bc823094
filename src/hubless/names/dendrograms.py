"""Run a method on every name of a collection."""

from importlib import import_module

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hubless.errors import warn
from hubless.names.collection import Collection
from hubless.names.registry import METHODS
from hubless.names.weighting import number_values
from hubless.progress import report


def grow_dendrograms(
    collection: Collection, method: str, seed: int
) -> tuple[pl.DataFrame, np.ndarray]:
    """The leaves as [row, name, height], and each record's cluster, from 0.

    `height` is where a row joins the one above it, and infinite where it never does.
    """
    module, function = METHODS[method].function.split(":")
    trees = getattr(import_module(f"hubless.names.{module}"), function)(collection, seed)

    n = collection.fields.height
    # Until a tree says otherwise a record is alone, at the end of its name.
    labels, position, height = n + np.arange(n), np.full(n, n), np.full(n, np.inf)
    done, total = 0, sum(map(len, collection.blocks.values()))
    for name, tree in trees:
        rows = collection.blocks[name][tree.order]
        labels[rows], height[rows] = done + tree.clusters, tree.heights
        position[rows] = np.arange(done, done := done + len(rows))
        report("Clustering records", done, total)

    titles = [person.block.title() or None for person in collection.persons]
    names = pl.Series(titles, dtype=pl.String).gather(collection.authors)
    nameless = names.null_count()
    for count, lack in ((nameless, "name"), (n - total - nameless, "co-author, title or venue")):
        if count:
            warn(f"{count:,} of {n:,} records have no {lack}; each is a cluster of its own.")
    leaves = pl.DataFrame({"row": np.arange(n), "name": names, "height": height})
    clusters = number_values(_join_identities(collection, labels).tolist())
    return leaves.sort("name", pl.Series(position), "row", nulls_last=True), clusters


def _join_identities(collection: Collection, labels: np.ndarray) -> np.ndarray:
    """One ORCID is one person, under whatever name, and an organisation's name is one author."""
    organisations = np.array([person.is_organisation for person in collection.persons], bool)
    by_name = np.where(organisations[collection.authors], collection.authors + 1, 0)
    for keys in (collection.orcids, by_name):
        known = np.flatnonzero(keys)
        if len(known):
            size = labels.max() + 1
            ends = (labels[known], size + keys[known])
            shape = (size + keys.max() + 1,) * 2
            links = sparse.coo_array((np.ones(len(known)), ends), shape)
            labels = connected_components(links, directed=False)[1][labels]
    return labels
