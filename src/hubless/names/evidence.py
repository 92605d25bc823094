"""What speaks for and against two fragments of one name being one author's."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from hubless.names.collection import Collection, count_matrix
from hubless.names.fragments import joint_signatures, merge_records
from hubless.names.pairs import BlockPairs
from hubless.names.topics import Topics
from hubless.names.weighting import (
    damped,
    frequencies,
    membership,
    rarity,
    scale_columns,
    unit_rows,
)

STEM_LETTERS = 6
# Log odds for each round of merging. The early rounds are seldom wrong, and give the fragments.
# The later ones are often wrong, but are good enough to learn topics from.
SURE_ROUNDS = (14, 10, 8)
ROUGH_ROUNDS = (6, 5, 4, 3, 2)
MAX_STRANGERS = 2000
MAX_CIRCLE = 100


class Evidence:
    """Splits each name into fragments, and measures the pairs of them.

    `fragments` numbers the records of `collection.blocks`, taken in order, and `names` gives each
    fragment's block.
    """

    def __init__(self, collection: Collection, seed: int) -> None:
        blocks = collection.blocks
        rows = np.concatenate(list(blocks.values()))
        self._records = np.array([len(block) for block in blocks.values()])
        names = np.repeat(np.arange(len(blocks)), self._records)
        people = [collection.coauthors[row] for row in rows]
        titles, venues = (
            [[word[:STEM_LETTERS] for word in texts[row]] for row in rows]
            for texts in (collection.titles, collection.venues)
        )
        # The first columns are the names of the blocks, so that column b is block b as a co-author.
        own = [collection.people[block[0]].block for block in blocks.values()]
        coauthors = _presence([own, *([person.block for person in byline] for byline in people)])[
            1:
        ]
        fields = [coauthors, _presence(titles), _presence(venues)]
        signatures = collection.signatures[rows]
        rounds = list(merge_records(fields, names, signatures, SURE_ROUNDS + ROUGH_ROUNDS))
        self.fragments = rounds[len(SURE_ROUNDS) - 1]
        self.signatures = joint_signatures(signatures, self.fragments)
        members = membership(self.fragments)
        self.names = names[members.indices[members.indptr[:-1]]]

        tokens = sparse.hstack(fields, format="csr")
        topics = Topics(tokens, rounds[len(SURE_ROUNDS) :: 2], seed)
        self._profiles = topics.profiles(members @ tokens)

        def vectors(X: sparse.csr_array) -> sparse.csr_array:
            return damped(members @ X, rarity(topics.documents @ X))

        self._words = vectors(_presence(map(list.__add__, titles, venues)))
        self._phrases = vectors(_presence(map(pairwise, titles)))
        self._full_names = vectors(
            _presence(
                [(given[0], surname) for given, surname in byline if given and len(given[0]) > 1]
                for byline in people
            )
        )
        self._coauthors = members @ coauthors
        self._circles = _circles(coauthors)
        self._sizes = members.sum(axis=1)
        self._solo = members @ (coauthors.sum(axis=1) == 0) / self._sizes
        self._years = _spans(collection.fields["year"].gather(rows), self.fragments)

        documents = topics.documents
        rng = np.random.default_rng(seed)
        strangers = documents[rng.permutation(documents.shape[0])[:MAX_STRANGERS]]
        self._stranger_names = names[strangers.indices[strangers.indptr[:-1]]]
        self._strangers = topics.profiles(strangers @ tokens).astype(np.float32)

    def share(self, fragments: slice) -> np.ndarray:
        """The part of the collection that each fragment's name takes up."""
        return self._records[self.names[fragments]] / self._records.sum()

    def measure(self, fragments: slice, pairs: BlockPairs) -> Iterator[tuple[str, np.ndarray]]:
        """Each measure for the `pairs` of a run of whole names, one at a time to save memory."""
        sizes, coauthors = self._sizes[fragments], self._coauthors[fragments]
        names = self.names[fragments]
        records, rivals = np.log(self._records[names])[pairs.i], np.bincount(names)[names]
        yield "constant", np.ones(len(pairs.i))
        yield "records", records
        yield "fragments", np.log(rivals)[pairs.i]
        yield "smallness", pairs.both(sizes**-0.5)

        topic = pairs.products(self._profiles[fragments])
        yield "topic", topic
        yield "topic x records", topic * records
        yield "typical of the name", pairs.both(pairs.row_sums(topic, 1 / rivals))
        yield "close company", pairs.both(np.log1p(pairs.row_sums(topic.clip(0) ** 2, sizes**0.5)))
        yield "hubness", pairs.both(self._hubness(fragments))
        yield "words", pairs.products(self._words[fragments])
        yield "phrases", np.sqrt(pairs.products(self._phrases[fragments]))

        yield "full co-author names", np.sqrt(pairs.products(self._full_names[fragments]))
        yield "circles", np.sqrt(pairs.products(unit_rows(coauthors.sign() @ self._circles)))
        yield "team size", pairs.both(np.log1p(coauthors.sum(axis=1) / sizes))
        solo = self._solo[fragments]
        yield "both write alone", np.minimum(solo[pairs.i], solo[pairs.j])

        first, last = self._years[fragments].T
        gap = np.maximum(first[pairs.i] - last[pairs.j], first[pairs.j] - last[pairs.i])
        yield "decades apart", np.fmax(gap / 10 - 1, 0)
        yield "given name", self._given_name_surprise(fragments, pairs)

    def _hubness(self, fragments: slice) -> np.ndarray:
        """Mean similarity to the nearest 2% of the authors who are not namesakes or co-authors.

        In a crowded topic, being close says less. This is the hubness correction, with the
        cannot-link pairs as its reference.
        """
        nearest = max(1, len(self._strangers) // 50)
        hubness = []
        for start in range(fragments.start, fragments.stop, MAX_STRANGERS):
            block = slice(start, min(start + MAX_STRANGERS, fragments.stop))
            similar = self._profiles[block].astype(np.float32) @ self._strangers.T
            similar[self.names[block, None] == self._stranger_names] = 0
            similar[self._coauthors[block][:, self._stranger_names].nonzero()] = 0
            hubness.append(np.partition(similar, -nearest)[:, -nearest:].mean(axis=1))
        return np.concatenate(hubness)

    def _given_name_surprise(self, fragments: slice, pairs: BlockPairs) -> np.ndarray:
        """Where both are `John`: −log of the Johns' share among the name's spelt-out fragments."""
        given, names = self.signatures[fragments, 1], self.names[fragments]
        _, spelling, alike = np.unique(
            np.column_stack([names, given]), axis=0, return_inverse=True, return_counts=True
        )
        spelt = np.maximum(np.bincount(names, given > 0)[names], 1)
        surprise = np.where(given > 0, np.log(spelt / alike[spelling.ravel()]), 0)
        return surprise[pairs.i] * (given[pairs.i] == given[pairs.j])


def _presence(documents: Iterable[Iterable]) -> sparse.csr_array:
    return count_matrix(documents).sign()


def _circles(coauthors: sparse.csr_array) -> sparse.csr_array:
    """Row p holds p and those who write with p, anywhere in the collection; the busy count less."""
    together = (coauthors.T @ coauthors).sign().tocsr()
    # So wide a circle is that of a common name, not of a person.
    narrow = np.diff(together.indptr) <= MAX_CIRCLE
    together = sparse.diags_array(narrow * 1.0) @ together + sparse.diags_array(~narrow * 1.0)
    weights = (frequencies(coauthors) + 1) ** -0.5
    return scale_columns(sparse.csr_array(sparse.diags_array(weights) @ together), weights)


def _spans(years: pl.Series, fragments: np.ndarray) -> np.ndarray:
    """Each fragment's first and last year, or NaN. A year is the first four digits in a row."""
    numbers = years.str.extract(r"\b([12][0-9]{3})").cast(pl.Float64).to_numpy()
    spans = np.full((2, fragments.max() + 1), np.nan)
    np.fmin.at(spans[0], fragments, numbers)
    np.fmax.at(spans[1], fragments, numbers)
    return spans.T
