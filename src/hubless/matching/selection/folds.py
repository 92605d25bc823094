"""Cross-validation folds inside the training pairs, which hold out whole words or classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hubless.arrays import evenly_spaced, unit_length
from hubless.datasets.splits import Split, disjoint_splits
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.mappings.transforms import Mapping
from hubless.matching.reference import reference_set
from hubless.search.blocks import MappedRows, gather
from hubless.search.corrections.registry import entry_of, make_correction
from hubless.search.engine import search
from hubless.search.ranks import Answers, RankingTask, average_precisions

FOLDS = 4
MAX_HELD_GROUPS = 1000
MAX_HELD_EXAMPLES = 3000
MAX_CLASSES = 500
MAX_DISTRACTORS = 10_000
MAX_LABELS_TO_TUNE = 2000
REFERENCE_SIZE = 10_000
SMALL_REFERENCE_SIZE = 3000


@dataclass(frozen=True, eq=False)
class InnerFold:
    """Pairs to fit on, and unseen queries and labels. `groups` names each query's word or class.

    `noise` is how much noise was added to the queries, if they were too easy without it.
    """

    training: Training
    queries: np.ndarray
    labels: np.ndarray
    answers: Answers
    groups: np.ndarray
    noise: float = 0.0

    def precisions(self, mapping: Mapping) -> np.ndarray:
        """Each query's average precision by plain distance, in percent."""
        most = max(MAX_LABELS_TO_TUNE, self.answers.labels.max() + 1)
        queries, labels = mapping.queries(self.queries), mapping.labels(self.labels[:most])
        ranks = search(queries, labels, 0, answers=self.answers).ranks
        return 100 * average_precisions(self.answers.queries, ranks)


class MappedFold:
    """A fold's queries and labels under one mapping, computed once for all corrections."""

    def __init__(self, fold: InnerFold, mapping: Mapping) -> None:
        self.fold, self.mapping = fold, mapping
        self.queries = gather(MappedRows(fold.queries, mapping.queries))
        self.labels = gather(MappedRows(fold.labels, mapping.labels))

    @cached_property
    def reference(self) -> np.ndarray:
        return gather(MappedRows(self.fold.training.shared(_reference), self.mapping.queries))

    def precisions(self, name: str | None) -> np.ndarray:
        """Each query's average precision among all the labels, under this correction."""
        correction, answers = make_correction(name, {}), self.fold.answers
        has_reference = name and not entry_of(name).needs_all_queries
        given = self.queries, self.labels, self.reference if has_reference else self.queries
        finish = unit_length if correction.on_unit_vectors else np.asarray
        queries, labels, reference = (finish(rows).astype("f4", copy=False) for rows in given)
        terms = correction.label_terms(reference, labels)
        ranks = correction.rank(queries, labels, terms, 0, answers).ranks
        return 100 * average_precisions(answers.queries, ranks)


def _reference(training: Training) -> np.ndarray:
    size = SMALL_REFERENCE_SIZE if training.for_validation else REFERENCE_SIZE
    return reference_set(training.sources, "csls", size, training.same_space or training.is_search)


def is_classification(training: Training) -> bool:
    """Whether labels are classes. Many passages with several questions each are not."""
    is_search = training.same_space and len(training.targets) > MAX_CLASSES
    return training.has_classes and not is_search


def inner_folds(training: Training) -> Iterator[InnerFold]:
    """Yield up to `FOLDS` folds, or none if the pairs are too few."""
    groups = training.label_ids if training.has_classes else training.query_ids
    count = min(FOLDS, len(np.unique(groups)) // 2)
    for split in disjoint_splits(groups, training.label_ids, count, training.seed, MAX_HELD_GROUPS):
        parts = (ids[mask] for ids in (training.query_ids, training.label_ids) for mask in split)
        if all(len(np.unique(part)) >= 2 for part in parts):
            fold = _fold(training, split, groups)
            yield _for_retrieval(fold, training) if training.same_space else fold


def _fold(training: Training, split: Split, groups: np.ndarray) -> InnerFold:
    held = np.flatnonzero(split.test)
    if training.has_classes:
        held = held[evenly_spaced(len(held), MAX_HELD_EXAMPLES)]
    query_ids, label_ids = training.query_ids[held], training.label_ids[held]
    queries, labels = held[first_rows(query_ids)], held[first_rows(label_ids)]
    kept = replace(training.only(split.train), for_validation=True)
    answers = RankingTask.of(query_ids, label_ids).answers
    return InnerFold(kept, training.x[queries], training.y[labels], answers, groups[queries])


def _for_retrieval(fold: InnerFold, whole: Training) -> InnerFold:
    """Remove the held-out queries from the sample, and rank other labels beside the held-out ones.

    Among the held-out labels alone, most of the hubs that a correction removes would be absent.
    """
    training = fold.training
    if training.source_vocabulary is not None:
        sample = _other_than(fold.queries, training.source_vocabulary)
        vocabulary = sample if len(sample) > 1 else None
        training = replace(training, source_vocabulary=vocabulary, source_keys=None, spellings=None)
    if is_classification(whole):
        return replace(fold, training=training)
    labels = np.vstack([fold.labels, _other_than(fold.labels, whole.targets)])
    return replace(fold, training=training, labels=labels)


def _other_than(held: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    sample = vocabulary[evenly_spaced(len(vocabulary), MAX_DISTRACTORS)].astype(held.dtype)
    ids = row_ids(held, sample)
    return sample[~np.isin(ids[len(held) :], ids[: len(held)])]
