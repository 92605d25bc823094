"""Pairs of clusters that may be one person, and the odds of that from their names."""

from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import log_expit, logit

from hubless.names import ambiguity
from hubless.names.collection import Collection
from hubless.names.fragments import joint_signatures
from hubless.names.overlap import Overlap
from hubless.names.spellings import Agreement, Kind, agreement, keys
from hubless.names.weighting import count_matrix

# So many clusters are compared under one key, with or without a co-author. Of more, the largest.
MAX_HOLDERS = 25
MAX_TOKENS = 16  # of a cluster, by which others are found
SPELLINGS = 4  # of a cluster, the commonest
# For each `Kind`, the log odds that are added to those of the name before anything is learned.
PRIOR_SHIFTS = np.array([0.0, 0, -2, -4, -7])
SHIFT_SPREAD = 1.5
MAX_EXAMPLES = 5000
# The method has weighed most of what two clusters of one block share, and chose not to join them.
NOT_JOINED, LEFT_TO_WEIGH = -5.0, 0.12
SHIFTS = np.linspace(-6, 6, 49)
MERGED = (Kind.PARTED, Kind.REORDERED, Kind.RESPELT)  # the others only by a decision


class Merges(NamedTuple):
    small: np.ndarray
    large: np.ndarray
    kinds: np.ndarray
    odds: np.ndarray  # log odds from the names and sizes
    features: np.ndarray


class Candidates:
    """`order` and `heights` are the dendrograms' leaves, with 1 − probability as the height."""

    def __init__(
        self, collection: Collection, clusters: np.ndarray, order: np.ndarray, heights: np.ndarray
    ) -> None:
        opens = np.flatnonzero(np.diff(clusters[order], prepend=-1))
        self._heights = np.append(heights[opens], 0)
        self._places = np.unique(clusters[order[opens]], return_index=True)[1]
        self.overlap = Overlap(collection, clusters)
        self.sizes = np.bincount(clusters)
        self._signatures = joint_signatures(collection.signatures, clusters)
        self._orcids = joint_signatures(collection.orcids[:, None], clusters)[:, 0]
        used = pl.DataFrame({"cluster": clusters, "person": collection.authors})
        commonest = used.group_by("cluster", "person").len().sort("len", "person", descending=True)
        listed = commonest.group_by("cluster").agg(pl.col("person").head(SPELLINGS)).sort("cluster")
        self.spellings = [
            [collection.persons[p] for p in own] for own in listed["person"].to_list()
        ]

        self._parts, self._populations = np.full(len(self.sizes), -1), np.zeros(len(self.sizes))
        for part, rows in enumerate(collection.blocks.values()):
            self._parts[clusters[rows]] = part
        np.maximum.at(self._populations, clusters, ambiguity.populations(collection))
        self._chance = ambiguity.chance_of_parts(collection)
        self._in_part = np.bincount(self._parts + 1)[self._parts + 1]
        chances = [self._chance(own[0].parts) for own in self.spellings]
        self.namesakes = np.minimum(self._populations * chances, self._in_part)

    def search(self) -> Merges:
        """Those that share a rare part of a name, or a common one and a co-author, or an e-mail."""
        has_keys = (self._parts >= 0) & [not own[0].is_organisation for own in self.spellings]
        held = count_matrix(
            sorted({key for one in own for key in keys(one)}) if wanted else ()
            for own, wanted in zip(self.spellings, has_keys, strict=True)
        )
        named = _holders(held, "key")
        common = named.filter(pl.len().over("key") > MAX_HOLDERS)
        coauthors = _holders(self.overlap.coauthors, "coauthor")
        emails = _holders(self.overlap.emails, "email").join(named, "cluster", "semi")
        found = map(self._pairs, (named, common.join(coauthors, on="cluster"), emails))
        first, second = pl.concat(found).unique().sort(pl.all()).to_numpy().T
        return self.describe(first, second)[0]

    def describe(self, first: np.ndarray, second: np.ndarray) -> tuple[Merges, np.ndarray]:
        """The pairs of these clusters that nothing rules out, and their places among them."""
        swap = self.sizes[first] > self.sizes[second]
        small, large = np.where(swap, second, first), np.where(swap, first, second)
        possible = (self._orcids[small] == 0) | (self._orcids[large] == 0)
        at = np.flatnonzero(possible & ~self.overlap.share_a_paper(small, large))
        ours, theirs = self._signatures[small[at]], self._signatures[large[at]]
        clash = ((ours != theirs) & (ours > 0) & (theirs > 0)).any(axis=1)
        agreed = list(map(self._agreement, small[at].tolist(), large[at].tolist(), clash))
        kinds = np.array([one.kind for one in agreed], int)
        chances = np.array([self._chance(one.parts) for one in agreed])

        # Conflicting names are worth a question if two words agree, or the e-mail address.
        near = np.array([sum(len(part) > 1 for part in one.parts) > 1 for one in agreed], bool)
        kept = (
            (kinds != Kind.CONFLICTING) | near | self.overlap.share_an_email(small[at], large[at])
        )
        at, kinds, chances = at[kept], kinds[kept], chances[kept]
        small, large = small[at], large[at]
        namesakes = np.maximum(self._populations[small], self._populations[large]) * chances
        in_block = np.minimum(namesakes, self._in_part[large])
        odds = np.log(
            np.sqrt(self.sizes[large]) / np.where(kinds <= Kind.PARTED, in_block, namesakes)
        )
        features = self.overlap.of_clusters(small, large)

        compared = np.flatnonzero(kinds == Kind.COMPARED)
        spans = np.sort(self._places[np.column_stack([small, large])[compared]]).ravel() + 1
        heights = np.maximum.reduceat(self._heights, spans)[::2]
        odds[compared] += NOT_JOINED
        odds[compared[heights < 1]] = -logit(heights[heights < 1].clip(0.5, 0.999))
        features[compared[heights < 1]] *= LEFT_TO_WEIGH
        return Merges(small, large, kinds, odds, features), at

    def _pairs(self, holders: pl.DataFrame) -> pl.DataFrame:
        """The pairs of clusters that agree in the other columns, among the largest that do."""
        on = holders.columns[1:]
        holders = holders.filter(pl.len().over(on) > 1)
        size = pl.Series("size", -self.sizes[holders["cluster"].to_numpy()])
        in_order = holders.sort(size, "cluster")
        largest = in_order.filter(pl.int_range(pl.len()).over(on) < MAX_HOLDERS)
        both = largest.join(largest, on=on).filter(pl.col("cluster") > pl.col("cluster_right"))
        return both.select("cluster", "cluster_right").unique()

    def _agreement(self, small: int, large: int, clash: bool) -> Agreement:
        """That of their closest spellings, unless any two of them conflict."""
        ours, theirs = self.spellings[small], self.spellings[large]
        ways = [agreement(*pair) for pair in product(ours, theirs)]
        if len(ways) > 1:
            ways.sort(key=lambda way: (way.kind != Kind.CONFLICTING, self._chance(way.parts)))
        if ours[0].block != theirs[0].block or (clash and ways[0].kind == Kind.RESPELT):
            return ways[0]
        kind = Kind.COMPARED if self._parts[small] == self._parts[large] else Kind.PARTED
        return ways[0]._replace(kind=Kind.CONFLICTING if clash else kind)


def learn_shifts(merges: Merges, ratios: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """For each `Kind`, how much likelier it is to be one person here than the names suggest.

    `ratios` are the log likelihood ratios of what the pairs share, and `decided` is 1 for the same
    person, −1 for two and otherwise 0. The undecided are a mixture of both.
    """
    shifts = PRIOR_SHIFTS.copy()
    for kind in Kind:
        own = np.flatnonzero((merges.kinds == kind) & ((decided != 0) | (kind in MERGED)))
        own = own[np.argsort(decided[own] == 0, kind="stable")[:MAX_EXAMPLES]]
        before = merges.odds[own] + shifts[kind] + SHIFTS[:, None]
        after = before + ratios[own]
        mixed = log_expit(-before) - log_expit(-after)
        fit = np.where(decided[own], log_expit(decided[own] * after), mixed).sum(axis=1)
        shifts[kind] += SHIFTS[np.argmax(fit - (SHIFTS / SHIFT_SPREAD) ** 2 / 2)]
    return shifts


def _holders(X: sparse.csr_array, token: str) -> pl.DataFrame:
    """[cluster, token], with each cluster's weightiest tokens."""
    clusters = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    order = np.lexsort((-X.data, clusters))
    kept = order[np.arange(len(order)) - X.indptr[clusters] < MAX_TOKENS]
    return pl.DataFrame({"cluster": clusters[kept], token: X.indices[kept]})
