"""The features of two fragments of one name, which say whether one author wrote both."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hubless.names.evidence import MAX_REFERENCES, Evidence
from hubless.names.fragments import joint_signatures
from hubless.names.pairs import BlockPairs, pair_runs
from hubless.names.people import SPELT_COLUMNS
from hubless.names.weighting import log_tfidf, membership, unit_rows

BATCH_PAIRS = 1 << 20
LARGE_FRAGMENT, MANY_FRAGMENTS = 5, 20
# For these, the first shared token says the most, so the feature is the root of the cosine.
SELDOM_SHARED = ("phrases", "full co-author names")


class Comparison:
    """Computes features for the pairs of fragments within some names.

    `fragments` gives each of `records` its fragment, from 0. The arrays have a row a fragment.
    """

    def __init__(self, evidence: Evidence, records: np.ndarray, fragments: np.ndarray) -> None:
        self._evidence = evidence
        members = membership(fragments)
        one_each = records[members.indices[members.indptr[:-1]]]
        self.names, self.shares = evidence.names[one_each], evidence.shares[one_each]
        self.signatures = joint_signatures(evidence.signatures[records], fragments)
        spelt = self.signatures[:, SPELT_COLUMNS]
        self._given = spelt[np.arange(len(spelt)), (spelt > 0).argmax(axis=1)]
        self.sizes = sizes = members.sum(axis=1)
        _, name, self.counts = np.unique(self.names, return_inverse=True, return_counts=True)
        self.records = np.bincount(name, sizes)[name]
        self._n_fragments = self.counts[name]
        self._concentration = np.bincount(name, (sizes / self.records) ** 2)[name]

        bags = {kind: bag for kind, bag in evidence.bags.items() if bag[0].nnz}
        self._bags = {kind: log_tfidf(members @ X[records], idf) for kind, (X, idf) in bags.items()}
        coauthors = evidence.coauthors[records]
        self._coauthors = members @ coauthors
        self._circles = unit_rows(self._coauthors.sign() @ evidence.circles)
        self._solo = members @ (coauthors.sum(axis=1) == 0) / sizes
        self._first = _over_fragments(np.fmin, evidence.years[records], members)
        self._last = _over_fragments(np.fmax, evidence.years[records], members)
        self._titles = None
        if evidence.title_vectors is not None:
            self._titles = unit_rows(members @ evidence.titles[records] @ evidence.title_vectors)
        self._namesakes = _over_fragments(np.fmin, evidence.namesakes[records], members)

        self._profiles = evidence.topics.profiles(members @ evidence.tokens[records])
        others = (membership(name) @ self._profiles)[name] - self._profiles
        self._typical = (self._profiles * others).sum(axis=1) / self._n_fragments
        self._density, self._nearest, self._typical_words = np.zeros((3, len(sizes)))
        for pairs in self.pairs():
            topic = pairs.products(self._profiles)
            self._density += pairs.row_sums(topic.clip(0) ** 2, sizes**0.5)
            np.maximum.at(self._nearest, pairs.i, topic)
            np.maximum.at(self._nearest, pairs.j, topic)
            if "words" in self._bags:
                cosines = pairs.products(self._bags["words"])
                self._typical_words += pairs.row_sums(cosines, 1 / (self._n_fragments - 1).clip(1))
        self._hubness = self._find_hubness()
        self._surprisal = self._given_name_surprisal()
        # In a search for a name, each further large group, or many small ones, show a namesake.
        spelling = np.unique(np.column_stack([name, self._given]), axis=0, return_inverse=True)[1]
        large = np.bincount(spelling := spelling.ravel(), sizes >= LARGE_FRAGMENT)
        shown = (large - 1).clip(0) + np.bincount(spelling) // MANY_FRAGMENTS
        self._namesakes_here = evidence.searched**2 * shown[spelling, None]

    def pairs(self) -> Iterator[BlockPairs]:
        return pair_runs(self.names, BATCH_PAIRS)

    def features(self, pairs: BlockPairs) -> Iterator[tuple[str, np.ndarray]]:
        """Yield the features of `pairs` one at a time, to save memory. Absent fields have none."""
        sizes, records = self.sizes, np.log(self.records)[pairs.i]
        yield "constant", np.ones(len(pairs.i))
        yield "records", records
        yield "fragments", np.log(self._n_fragments)[pairs.i]
        yield "concentration", (concentration := np.log(self._concentration)[pairs.i])
        yield "searched for", np.full(len(pairs.i), self._evidence.searched)
        yield "smallness", pairs.both(sizes**-0.5)
        yield "larger share", np.maximum(sizes[pairs.i], sizes[pairs.j]) / self.records[pairs.i]
        smaller = np.where(sizes[pairs.i] < sizes[pairs.j], pairs.i, pairs.j)
        yield "smaller size", (least := np.log(sizes)[smaller])

        topic = pairs.products(self._profiles)
        yield "topic", topic
        yield "topic squared", topic.clip(0) ** 2
        yield "topic x records", topic * records
        yield "topic x concentration", topic * concentration
        yield "nearest topic of the smaller", self._nearest[smaller]
        yield "typical of the name", pairs.both(self._typical)
        yield "topic density", pairs.both(np.log1p(self._density))
        yield "nearest topic", pairs.both(self._nearest)
        yield "hubness", pairs.both(self._hubness)

        for kind, vectors in self._bags.items():
            cosines = pairs.products(vectors)
            yield kind, np.sqrt(cosines) if kind in SELDOM_SHARED else cosines
            if kind == "words":
                yield "root of words", np.sqrt(cosines)
                yield "words x smaller size", cosines * least
                yield "words typical of the name", pairs.both(np.sqrt(self._typical_words))
        if self._titles is not None:
            yield "title vectors", pairs.products(self._titles)
        yield "circles", np.sqrt(pairs.products(self._circles))
        yield "team size", pairs.both(np.log1p(self._coauthors.sum(axis=1) / sizes))
        yield "both write alone", np.minimum(self._solo[pairs.i], self._solo[pairs.j])

        if "affiliation" in self._bags:
            placed = np.diff(self._bags["affiliation"].indptr) > 0
            yield "both affiliated", 1.0 * (placed[pairs.i] & placed[pairs.j])
        first, last = self._first, self._last
        gap = np.maximum(first[pairs.i] - last[pairs.j], first[pairs.j] - last[pairs.i])
        yield "decades apart", np.fmax(gap / 10 - 1, 0)

        alike = self._given[pairs.i] == self._given[pairs.j]
        yield "given name", self._surprisal[pairs.i] * alike
        as_written, by_initial = np.log1p(1 / (self._namesakes + self._namesakes_here)).T
        yield "rare name", np.where(alike, as_written[pairs.i], by_initial[pairs.i])

    def _find_hubness(self) -> np.ndarray:
        """Mean similarity to the nearest 2% of the authors who are not namesakes or co-authors.

        In a crowded topic, being close says less. This is the hubness correction, with the
        cannot-link pairs as its reference.
        """
        references, theirs = self._evidence.references, self._evidence.reference_names
        nearest = max(1, len(references) // 50)
        are_coauthors = self._coauthors[:, self._evidence.reference_columns]
        hubness = []
        for start in range(0, len(self.names), MAX_REFERENCES):
            block = slice(start, start + MAX_REFERENCES)
            similar = self._profiles[block].astype(np.float32) @ references.T
            similar[self.names[block, None] == theirs] = 0
            similar[are_coauthors[block].nonzero()] = 0
            hubness.append(np.partition(similar, -nearest)[:, -nearest:].mean(axis=1))
        return np.concatenate(hubness)

    def _given_name_surprisal(self) -> np.ndarray:
        """For a `John`: −log of the Johns' share among the name's spelt-out fragments."""
        given, names = self._given, self.names
        _, spelling, alike = np.unique(
            np.column_stack([names, given]), axis=0, return_inverse=True, return_counts=True
        )
        spelt = np.maximum(np.bincount(names, given > 0)[names], 1)
        return np.where(given > 0, np.log(spelt / alike[spelling.ravel()]), 0)


def _over_fragments(reduce: np.ufunc, values: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    return reduce.reduceat(values[members.indices], members.indptr[:-1])
