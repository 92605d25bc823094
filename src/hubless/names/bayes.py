"""The default: a consensus of clusterings sampled from a Bayesian model of authors."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hubless.names.collection import Collection, count_matrix
from hubless.names.people import conflicts
from hubless.names.sampler import coassignment
from hubless.names.trees import Tree, cut_tree

CONCENTRATION = np.array([8.0, 400.0, 120.0])
WEIGHT = np.array([0.75, 0.9, 0.55])


def cluster(collection: Collection, seed: int) -> Iterator[tuple[str, Tree]]:
    parts = [
        count_matrix([person.block for person in people] for people in collection.coauthors),
        count_matrix([word[:6] for word in words] for words in collection.titles),
        count_matrix([word[:6] for word in words] for words in collection.venues),
    ]
    X = sparse.hstack(parts, format="csr").sign()
    field = np.repeat(np.arange(3), [part.shape[1] for part in parts])
    everywhere = X.sum(axis=0)
    for name, rows in collection.blocks.items():
        own = X[rows]
        elsewhere = everywhere - own.sum(axis=0) + 0.5
        pseudo = elsewhere * (CONCENTRATION / np.bincount(field, elsewhere))[field]
        columns = own.tocsc()
        together = coassignment(
            own.indptr, own.indices, columns.indptr, columns.indices,
            pseudo, field, CONCENTRATION, WEIGHT, 1.5, 15, seed,
        )  # fmt: skip
        clash = conflicts([collection.people[row].given for row in rows])
        yield name, cut_tree(1 - together, "average", 0.7, clash)
