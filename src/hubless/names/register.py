"""The people of a collection: a method's clusters, joined across names and corrected by decisions.

Links between records are taken in turn, and one is passed over if it would break a decision:
first the decisions, then the method's own joins from the surest, then merges of clusters.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, log_expit, logit

from hubless.names.collection import Collection, Embed
from hubless.names.dendrograms import grow_dendrograms
from hubless.names.joins import find_joins
from hubless.names.merges import MERGED, SHIFTS, Candidates, Merges, learn_shifts
from hubless.names.overlap import learn_weights
from hubless.names.profiles import LOWEST_THRESHOLD
from hubless.names.registry import DEFAULT_METHOD, METHODS
from hubless.names.spellings import Kind, agreement
from hubless.names.weighting import number_values
from hubless.progress import report

LEAST_DOUBT = 0.02  # the model may be wrong, so any two large groups are worth a question
UNKNOWN_DOUBT = 0.15  # of a join by a method whose heights are no probabilities
# The weights in a record's confidence of its joins and of its own likeness to its person. Both are
# far below 1, since each repeats the other, and the joins were chosen for their high odds.
CONFIDENCE_WEIGHTS = 0.4, 0.1
MAX_GROWTH = 3  # of a cluster by merges, past which its own evidence no longer speaks for it
JOIN_SPREAD = 0.5  # of the prior on the log odds that decisions add to the method's joins

Link = tuple[int, int, bool]  # two records, and whether they are one person


class People(NamedTuple):
    clusters: np.ndarray  # for each record, from 0 in order of first appearance
    confidence: np.ndarray
    questions: np.ndarray  # (m, 2): pairs of records, the one expected to mend most first
    parents: np.ndarray  # the record through which each has joined its person

    def sides(self, first: int, second: int) -> list[np.ndarray]:
        """The two groups that a question is about, each starting with its record."""
        ours, theirs = (self.clusters == self.clusters[row] for row in (first, second))
        if ours[second]:
            theirs = np.arange(len(ours)) == second
            while (theirs != (wider := theirs | theirs[self.parents])).any():
                theirs = wider
            ours = ours & ~theirs
        groups = zip((first, second), map(np.flatnonzero, (ours, theirs)), strict=True)
        return [np.append(row, rows[rows != row]) for row, rows in groups]


class _Groups:
    """Disjoint sets of records, which refuse a join that a decision forbids."""

    def __init__(self, count: int, decisions: Sequence[Link]) -> None:
        self.roots, self.members = list(range(count)), [[row] for row in range(count)]
        self._barred: dict[int, list[int]] = defaultdict(list)
        for first, second, same in decisions:
            if not same:
                self._barred[first].append(second)
                self._barred[second].append(first)
        self.join((first, second) for first, second, same in decisions if same)

    def join(self, links: Iterable[tuple[int, int]]) -> None:
        roots, members, barred = self.roots, self.members, self._barred
        for first, second in links:
            small, large = roots[first], roots[second]
            if len(members[small]) > len(members[large]):
                small, large = large, small
            if small != large and not any(roots[row] == large for row in barred.get(small, ())):
                for row in members[small]:
                    roots[row] = large
                members[large] += members[small]
                if small in barred:
                    barred[large] += barred.pop(small)


class Register:
    """All that does not depend on the decisions is computed once.

    The pairs of records in `trusted` are one person, unless a decision parts them.
    """

    def __init__(
        self,
        fields: pl.DataFrame,
        method: str = DEFAULT_METHOD,
        seed: int = 0,
        embed: Embed | None = None,
        trusted: Sequence[tuple[int, int]] = (),
    ) -> None:
        seen = fields if METHODS[method].uses_labels else fields.drop("author_id")
        report("Reading names and words")
        self.collection = collection = Collection(seen, METHODS[method].max_records, embed)
        self.leaves, self._clusters = grow_dendrograms(collection, method, seed)
        report("Comparing the clusters")
        clusters, is_default = self._clusters, method == DEFAULT_METHOD
        order, heights = (self.leaves[column].to_numpy() for column in ("row", "height"))
        doubts = heights if is_default else np.full(len(order), np.inf)
        self._candidates = candidates = Candidates(collection, clusters, order, doubts)
        self._merges = candidates.search()
        self._examples = candidates.overlap.examples(1 / (1 + candidates.namesakes[clusters]), seed)
        rows = np.arange(fields.height)
        weights = learn_weights(*self._examples, np.zeros(1))
        self._typicality = candidates.overlap.of_records(rows, clusters) @ weights
        self._joins = joins = find_joins(order, heights, clusters, self._typicality)
        self._centres = rows[joins.parents == rows][np.argsort(clusters[joins.parents == rows])]

        doubts = joins.heights if is_default else UNKNOWN_DOUBT * (joins.heights > 0)
        self._join_odds = -logit(np.where(np.isinf(joins.heights), 0, doubts).clip(1e-3))
        self._automatic = MERGED if is_default else (Kind.PARTED,)
        self._trusted = trusted

    def resolve(self, decisions: Sequence[Link] = ()) -> People:
        """`decisions` must not contradict each other."""
        merges, joins, own_sizes = self._merges, self._joins, self._candidates.sizes
        merge_odds, join_odds = self._learn(decisions)
        groups = _Groups(len(self._clusters), decisions)
        groups.join(self._trusted)
        settled = np.array(groups.roots, int)

        rows = np.lexsort((-self._typicality, joins.heights, self._outliers(decisions)))
        rows = rows[join_odds[rows] >= logit(LOWEST_THRESHOLD) - 1e-2]
        groups.join(zip(rows.tolist(), joins.parents[rows].tolist(), strict=True))

        ends = self._centres[merges.small], self._centres[merges.large]
        roots, odds, sizes = np.array(groups.roots), join_odds, joins.sizes.copy()
        parents = np.where(roots == roots[joins.parents], joins.parents, np.arange(len(roots)))
        likely = np.flatnonzero((merge_odds > 0) & np.isin(merges.kinds, self._automatic))
        for at in likely[np.argsort(-merge_odds[likely], kind="stable")].tolist():
            small, large = (int(end[at]) for end in ends)
            ours, theirs = (groups.members[groups.roots[row]] for row in (small, large))
            # A few records that could be either of two namesakes must not tie them together.
            size, is_bridge = len(ours), len(ours) > MAX_GROWTH * own_sizes[merges.small[at]]
            if ours is not theirs and not is_bridge and self._may_join(ours, theirs):
                while parents[small] != small:
                    small = int(parents[small])
                groups.join([(small, large)])
                if groups.roots[small] == groups.roots[large]:
                    parents[small], odds[small], sizes[small] = large, merge_odds[at], size
        clusters = number_values(groups.roots)

        rows = np.flatnonzero(settled != settled[parents])
        links = pl.DataFrame(
            {"a": rows, "b": parents[rows], "odds": odds[rows], "size": sizes[rows]}
        )
        gaps = _open_gaps(clusters, *ends, merge_odds, decisions)
        confidence = self._confidence(clusters, links, gaps, settled)
        return People(clusters, confidence, _rank(clusters, links, gaps), parents)

    def with_clusters(self, people: People) -> pl.DataFrame:
        """The dendrograms' leaves as [row, name, cluster, height], with the clusters from 1."""
        cluster = people.clusters[self.leaves["row"].to_numpy()] + 1
        return self.leaves.select("row", "name", pl.Series("cluster", cluster), "height")

    def _learn(self, decisions: Sequence[Link]) -> tuple[np.ndarray, np.ndarray]:
        """The log odds of each merge and each join, with the decisions as further examples."""
        first, second, same = np.array(decisions, int).reshape(-1, 3).T
        ours, theirs = self._clusters[first], self._clusters[second]
        across = ours != theirs
        decided, at = self._candidates.describe(ours[across], theirs[across])
        outcomes, (features, labels, weights) = same[across][at], self._examples
        merges = Merges(*map(np.concatenate, zip(decided, self._merges, strict=True)))
        signs = np.append(2 * outcomes - 1, np.zeros(len(self._merges.odds), int))
        shifts = np.zeros(len(Kind))
        for _ in range(1 + bool(len(at))):
            offsets = np.append(decided.odds + shifts[decided.kinds], np.zeros(len(labels)))
            examples = np.vstack([decided.features, features]), np.append(outcomes, labels)
            learned = learn_weights(*examples, np.append(np.ones(len(at)), weights), offsets)
            shifts = learn_shifts(merges, ratios := merges.features @ learned, signs)

        paths = map(self._joins.path, first[~across].tolist(), second[~across].tolist())
        weakest = np.array([self._join_odds[list(path)].min(initial=9) for path in paths])
        fits = log_expit((2 * same[~across] - 1) * (weakest + SHIFTS[:, None])).sum(axis=1)
        shift = SHIFTS[np.argmax(fits - (SHIFTS / JOIN_SPREAD) ** 2 / 2)]
        return (merges.odds + shifts[merges.kinds] + ratios)[len(at) :], self._join_odds + shift

    def _outliers(self, decisions: Sequence[Link]) -> np.ndarray:
        """A record that several decisions take from its cluster is the one to leave it."""
        counts = np.zeros(len(self._clusters), int)
        for first, second, same in set(decisions):
            counts[[first, second]] += same != (self._clusters[first] == self._clusters[second])
        return counts > 1

    def _may_join(self, ours: list[int], theirs: list[int]) -> bool:
        """Merges that are each possible may together put two authors of a paper in one group."""
        collection = self.collection
        names = ({collection.people[row] for row in rows} for rows in (ours, theirs))
        return (
            not np.isin(collection.papers[ours], collection.papers[theirs]).any()
            and not (collection.orcids[ours].any() and collection.orcids[theirs].any())
            and all(agreement(*pair).kind != Kind.CONFLICTING for pair in product(*names))
        )

    def _confidence(
        self, clusters: np.ndarray, links: pl.DataFrame, gaps: pl.DataFrame, settled: np.ndarray
    ) -> np.ndarray:
        """The chance that a record belongs with its person's centre, and that to no larger one."""
        parents, logs = np.arange(len(clusters)), np.zeros(len(clusters))
        parents[links["a"]], logs[links["a"]] = links["b"], log_expit(links["odds"].to_numpy())
        while (parents != parents[parents]).any():
            parents, logs = parents[parents], logs + logs[parents]
        evidence = logit(np.exp(logs).clip(1e-3, 1 - 1e-3)), self._typicality.clip(-5, 10)
        belongs = expit(np.dot(CONFIDENCE_WEIGHTS, evidence))
        is_certain = (np.bincount(settled)[settled] > 1) | (np.bincount(clusters)[clusters] == 1)
        rivals = np.bincount(clusters[gaps["a"]], np.exp(gaps["odds"].to_numpy()), len(clusters))
        return np.where(is_certain & (logs == 0), 1, belongs) / (1 + rivals[clusters])


def _open_gaps(
    clusters: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    odds: np.ndarray,
    decisions: Sequence[Link],
) -> pl.DataFrame:
    """[a, b, odds]: the likeliest merge of each two people, if undecided. `a` is the smaller's."""
    sizes = np.bincount(clusters)[clusters]
    swap = sizes[first] > sizes[second]
    first, second = np.where(swap, second, first), np.where(swap, first, second)

    def pair(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.minimum(*(ends := clusters[np.array([a, b])])) * len(clusters) + ends.max(axis=0)

    pairs, decided = pair(first, second), pair(*np.array(decisions, int).reshape(-1, 3).T[:2])
    gaps = pl.DataFrame({"a": first, "b": second, "odds": odds, "pair": pairs})
    gaps = gaps.filter((clusters[first] != clusters[second]) & ~np.isin(pairs, decided))
    likeliest = gaps.sort("odds", descending=True, maintain_order=True)
    return likeliest.unique("pair", keep="first", maintain_order=True).drop("pair")


def _rank(clusters: np.ndarray, links: pl.DataFrame, gaps: pl.DataFrame) -> np.ndarray:
    """By the pairs of records that an answer is expected to put right."""
    sizes, parted = np.bincount(clusters)[clusters], links["size"].to_numpy()
    pairs = np.append(parted * (sizes[links["a"]] - parted), sizes[gaps["a"]] * sizes[gaps["b"]])
    doubts = expit(np.append(-links["odds"].to_numpy(), gaps["odds"].to_numpy()))
    ends = np.vstack([frame.select("b", "a").to_numpy() for frame in (links, gaps)])
    return ends[np.argsort(-pairs * (doubts + LEAST_DOUBT), kind="stable")]
