"""What the default method computes for a whole collection, before it compares any records."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from hubless.names import weighting
from hubless.names.ambiguity import expected_namesakes, searched_share
from hubless.names.collection import Collection, words
from hubless.names.fragments import join_equal, merge_records
from hubless.names.pairs import runs
from hubless.names.people import Person
from hubless.names.topics import Topics
from hubless.names.weighting import count_matrix, frequencies, membership

STEM_LETTERS = 6
# Log odds for each round of merging. The early rounds are seldom wrong, and give the fragments.
# The later ones are often wrong, but are good enough to learn topics from.
PRECISE_ROUNDS = (14, 10, 8)
ROUGH_ROUNDS = (6, 5, 4, 3, 2)
MAX_REFERENCES = 2000
MAX_CIRCLE = 100
SUBJECT_WORDS = 25
BATCH_ENTRIES = 1 << 22


class Evidence:
    """The tokens of each record, and the collection's fragments, topics and name frequencies.

    The arrays have a row for each of `rows`, the records of `collection.blocks` in order. `names`
    gives each record's block, and `fragments` its group of records that very likely share an
    author. `references` is a random sample of authors, against which hubness is measured.
    """

    def __init__(self, collection: Collection, seed: int) -> None:
        blocks = list(collection.blocks.values())
        self.rows = rows = np.concatenate(blocks)
        self.names = names = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
        self.signatures = collection.signatures[rows]
        self.coauthors = collection.coauthors(lambda person: [person.block])[rows].sign()
        stems = {field: _stems(collection, field, rows) for field in ("title", "venue")}
        titles, venues = (count_matrix(texts)[of].sign() for texts, of in stems.values())
        fields = [self.coauthors[:, np.union1d(self.coauthors.indices, 0)], titles, venues]
        self.tokens = sparse.hstack(fields, format="csr")

        papers = collection.papers[rows]
        emails = collection.codes("email", lambda text: text.lower() if "@" in text else "")
        keys = [collection.orcids[rows], emails[rows], papers + 1]
        sure = join_equal(keys, names, self.signatures)
        thresholds = PRECISE_ROUNDS + ROUGH_ROUNDS
        rounds = list(merge_records(fields, names, self.signatures, thresholds, papers, sure))
        self.fragments = rounds[len(PRECISE_ROUNDS) - 1]
        self.topics = Topics(self.tokens, rounds[len(PRECISE_ROUNDS) :: 2], seed)
        documents = self.topics.documents

        (title_stems, of_title), (venue_stems, of_venue) = stems.values()
        either = count_matrix(title_stems + venue_stems)
        subjects = [_subjects(collection, field)[rows] for field in ("keywords", "abstract")]
        bags = {
            "words": either[of_title] + either[len(title_stems) + of_venue],
            "phrases": count_matrix(map(pairwise, title_stems))[of_title],
            "venue": collection.tokens("venue", lambda text: [text.lower()] if text else [])[rows],
            "co-authors": self.coauthors,
            "full co-author names": collection.coauthors(_full_name)[rows],
            "affiliation": collection.tokens("affiliation")[rows],
            "keywords and abstract": sparse.hstack(subjects, format="csr"),
        }
        # Each kind of token, and how rare each token is among the authors.
        self.bags = {k: (X.sign(), weighting.smooth_idf(documents @ X)) for k, X in bags.items()}
        self.circles = _coauthor_neighbourhoods(membership(papers) @ self.coauthors)
        self.years = years(collection.fields["year"].gather(rows))

        self.title_vectors = collection.title_vectors
        if self.title_vectors is not None:
            self.titles = membership(collection.distinct("title")[1]).T.tocsr()[rows]

        self.searched = searched_share(collection)
        self.shares = collection.shares[rows]
        self.namesakes = expected_namesakes(collection, rows)

        rng = np.random.default_rng(seed)
        references = documents[rng.permutation(documents.shape[0])[:MAX_REFERENCES]]
        one_each = references.indices[references.indptr[:-1]]
        self.references = self.topics.profiles(references @ self.tokens).astype(np.float32)
        self.reference_names = names[one_each]
        self.reference_columns = collection.person_blocks[collection.authors[rows[one_each]]]


def years(texts: pl.Series) -> np.ndarray:
    """The first four digits in a row, or NaN."""
    return texts.str.extract(r"\b([12][0-9]{3})").cast(pl.Float64).to_numpy()


def _stems(
    collection: Collection, field: str, rows: np.ndarray
) -> tuple[list[list[str]], np.ndarray]:
    """The stems of each distinct text, and which text each of `rows` has."""
    texts, numbers = collection.distinct(field)
    used, numbers = np.unique(numbers[rows], return_inverse=True)
    return [[word[:STEM_LETTERS] for word in words(text)] for text in texts.gather(used)], numbers


def _full_name(person: Person) -> list[tuple[str, str]]:
    return [(name, person.surname) for name in person.given[:1] if len(name) > 1]


def _subjects(collection: Collection, field: str) -> sparse.csr_array:
    """Keep only each text's rarest stems that another text shares, to bound the memory."""
    texts, numbers = collection.distinct(field)
    X = count_matrix(sorted({word[:STEM_LETTERS] for word in words(text)}) for text in texts)
    holders = frequencies(X)
    X.data[holders[X.indices] < 2] = 0
    X.eliminate_zeros()
    for start, stop in pairwise(X.indptr.tolist()):
        if stop - start > SUBJECT_WORDS:
            X.data[start + np.argsort(holders[X.indices[start:stop]])[SUBJECT_WORDS:]] = 0
    X.eliminate_zeros()
    return X[numbers]


def _coauthor_neighbourhoods(bylines: sparse.csr_array) -> sparse.csr_array:
    """Return a matrix whose row p holds p and p's co-authors. Prolific people weigh less."""
    # So wide a circle is that of a common name or a collaboration, not of a person.
    bylines = bylines.sign()
    weights = (frequencies(bylines) + 1) ** -0.5
    bylines = bylines[np.diff(bylines.indptr) <= MAX_CIRCLE]
    papers, parts = bylines.T.tocsr(), []
    for people in runs(papers @ bylines.sum(axis=1), BATCH_ENTRIES):
        together = papers[people] @ bylines
        parts.append(sparse.diags_array(1.0 * (np.diff(together.indptr) <= MAX_CIRCLE)) @ together)
    circles = (sparse.vstack(parts, format="csr") + sparse.eye_array(len(weights))).sign()
    return weighting.scale_columns(sparse.csr_array(sparse.diags_array(weights) @ circles), weights)
