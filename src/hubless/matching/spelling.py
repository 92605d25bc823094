"""A method with the keys' spelling added to its score, at weights tuned inside the training pairs.

The spelling becomes further coordinates of the shared space, so ranking is still one search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from hubless import progress
from hubless.arrays import evenly_spaced, unit_length
from hubless.datasets.splits import disjoint_splits
from hubless.errors import InputError, warn
from hubless.lexical.grams import GRAM_COLUMNS, gram_codes, with_grams
from hubless.lexical.spelling import COGNATE, FOLDING, Spelling, Weights, tf_idf
from hubless.mappings import transforms
from hubless.mappings.registry import recipe_of
from hubless.mappings.self_learning import MAX_VOCABULARY, mutual_neighbours
from hubless.mappings.training import Training, first_rows, row_ids
from hubless.mappings.transforms import Mapping, Scale, Shift, Transform, Unit
from hubless.matching.fitting import fit_model
from hubless.matching.method import UNPAIRED, Method
from hubless.matching.model import Model
from hubless.matching.reference import REFERENCE_SIZE
from hubless.matching.selection.comparison import best_or_default
from hubless.matching.selection.folds import FOLDS, MAX_HELD_GROUPS, is_classification
from hubless.matching.selection.tuning import refit
from hubless.search.blocks import MappedRows, gather
from hubless.search.both_ways import both_ways
from hubless.search.corrections.registry import make_correction
from hubless.search.ranks import RankingTask, average_precisions

GRID = [Weights(*w) for w in product((0, 0.1, 0.2, 0.3, 0.45, 0.7, 1, 2), (0, 0.3, 0.6, 1, 1.5))]
PROBE = Method("procrustes", "csls")  # quick, and near enough to self-learning's own score
# Pairs that the vectors found cannot tune a weight, as the vectors alone get them all right.
UNTUNED = Weights(alike=0.3)
MIN_COGNATES = 0.05  # their share of such pairs, above that of chance
ENOUGH_QUERIES = 1000
MIN_QUERIES = 20
SAMPLE = 3000


class Gain(NamedTuple):
    """The best weights, and the MAP that they add on held-out pairs; zero unless that is clear."""

    weights: Weights = Weights()
    map: float = 0.0


def fit_with_spelling(
    method: Method, training: Training, reference_size: int = REFERENCE_SIZE, **options: Any
) -> Model:
    """As `fit_model`. The model takes keys with its vectors, unless their spelling is no help."""
    _keys_of(training)
    if is_classification(training):
        raise InputError(
            "spelling is for keys that are words or names, but here many examples share each "
            "label, and their keys may give it away. Fit without spelling."
        )
    rows = _paired_rows(training)
    keyed = _KeyedPairs(training, rows[:0] if method.mapping in UNPAIRED else rows)
    alike = keyed.gain(PROBE).weights.alike
    model = fit_model(method, keyed.guiding(alike), reference_size, **options)
    if model.record.seeder and model.record.aligned:
        keyed = _KeyedPairs(training, _guessed_rows(model, training))
        gain = Gain(UNTUNED if keyed.are_alike() else Weights())
    else:
        gain = keyed.gain(model.method, model.record.tuned_settings)
    model = model.with_record(spelling_gain=gain.map)
    if not any(gain.weights):
        warn("the keys' spelling did not clearly help on the pairs, so its weight is zero.")
        return model

    vectors = _in_units_of_a_cosine(model.mapping, model.method, training)
    letters = keyed.spelling().mapping(gain.weights)
    mapping = Mapping(
        _side_by_side(vectors.queries, letters.queries, model.dimensions[0]),
        _side_by_side(vectors.labels, letters.labels, model.dimensions[1]),
        model.mapping.settings
        | {f"spelling_{k}": float(v) for k, v in gain.weights._asdict().items()},
    )
    kept = evenly_spaced(len(training.sources), len(model.reference))
    are_means = model.record.same_space or training.is_search  # which have no keys
    keys = [""] * len(model.reference) if are_means else [keyed.keys[0][row] for row in kept]
    reference = with_grams(model.reference, keys)
    return replace(model, mapping=mapping, reference=reference, uses_keys=True)


def likely_gain(training: Training) -> float:
    """The MAP that spelling adds to a quick method, where the keys are words; else 0."""
    if training.same_space or training.has_classes or not len(training.x):
        return 0.0
    rows, keys = _paired_rows(training), _keys_of(training)
    pairs = [(keys[0][a], keys[1][b]) for a, b in rows[evenly_spaced(len(rows), ENOUGH_QUERIES)]]
    # Numbered items and shared keys are alike by design, and nobody needs telling.
    words = [a != b and not any(map(str.isdigit, a + b)) for a, b in pairs]
    if np.mean(words) < 0.5:
        return 0.0
    return _KeyedPairs(training, rows).gain(PROBE, most_folds=1).map


class _KeyedPairs:
    """Pairs as `rows` of the two vocabularies, with the gram `codes` of their keys."""

    def __init__(self, training: Training, rows: np.ndarray) -> None:
        self.training, self.rows, self.keys = training, rows, _keys_of(training)
        self.heads = [gram_codes(keys[:MAX_VOCABULARY]) for keys in self.keys]
        self.codes = [
            gram_codes([self.keys[side][row] for row in rows[:, side]]) for side in (0, 1)
        ]
        self.grams = tf_idf(*self.heads)
        self._learned: dict[int, Spelling] = {}

    def spelling(self, kept: np.ndarray | slice = slice(None)) -> Spelling:
        return Spelling.learn(self.grams, self.codes[0][kept], self.codes[1][kept])

    def are_alike(self) -> bool:
        sources, targets = (FOLDING(self.grams(codes)) for codes in self.codes)
        paired, by_chance = (
            np.mean(np.einsum("ij,ij->i", sources, other) > COGNATE)
            for other in (targets, np.random.default_rng(0).permutation(targets))
        )
        return bool(paired - by_chance > MIN_COGNATES)

    def guiding(self, weight: float) -> Training:
        """The training, with keys that are alike drawn together when self-learning guesses."""
        if not weight:
            return self.training
        step = self.grams.then(FOLDING, Scale(weight**0.5))
        return replace(self.training, spellings=(step(self.heads[0]), step(self.heads[1])))

    def gain(
        self, method: Method, settings: dict[str, Any] | None = None, most_folds: int = FOLDS
    ) -> Gain:
        by_fold, groups = [], []
        for number, (kept, trial, held) in enumerate(self._folds()):
            progress.report("weighing the spelling")
            try:
                scores = self._vector_scores(method, settings or {}, kept, trial)
            except InputError:  # a fold may lack the variety that the whole has
                continue
            if number not in self._learned:
                self._learned[number] = self.spelling(kept)
            parts = []
            for weights in (Weights(alike=1), Weights(learned=1)):
                letters = self._learned[number].mapping(weights)
                labels = letters.labels(self.codes[1][held[1]])
                parts.append(letters.queries(self.codes[0][held[0]]) @ labels.T)
            mixed = (scores + a * parts[0] + b * parts[1] for a, b in GRID)
            by_fold.append([_precisions(one, trial) for one in mixed])
            groups.append(trial.queries)
            if sum(map(len, groups)) >= ENOUGH_QUERIES or len(groups) == most_folds:
                break
        if sum(map(len, groups)) < MIN_QUERIES:
            return Gain()
        precisions = dict(zip(GRID, np.hstack(by_fold), strict=True))
        best = best_or_default(precisions, np.hstack(groups))
        return Gain(best, float((precisions[best] - precisions[Weights()]).mean()))

    def _folds(self) -> Iterator[tuple[np.ndarray, RankingTask, list[np.ndarray]]]:
        """The pairs to fit, the trial, and a pair for each of its queries and of its candidates."""
        sources, targets = self.rows.T
        splits = disjoint_splits(sources, targets, FOLDS, self.training.seed, MAX_HELD_GROUPS)
        for kept, test in splits:
            if all(len(np.unique(side[part])) > 1 for side in self.rows.T for part in (kept, test)):
                held = [np.flatnonzero(test)[first_rows(side[test])] for side in self.rows.T]
                yield kept, RankingTask.of(sources[test], targets[test]), held

    def _vector_scores(
        self, method: Method, settings: dict[str, Any], kept: np.ndarray, trial: RankingTask
    ) -> np.ndarray:
        """Of a draft of the method, on the scale of a cosine. CSLS stands for any correction."""
        sources, targets = self.training.sources, self.training.targets
        x, y = sources[self.rows[kept, 0]], targets[self.rows[kept, 1]]
        fold = Training.of(x, y, sources, targets, same_space=self.training.same_space)
        recipe = recipe_of(method.mapping, self.training.grids)
        mapping = refit(recipe, settings, replace(fold, for_validation=True))
        mapping = _in_units_of_a_cosine(mapping, method, fold)
        queries = _mapped(sources[trial.queries], mapping.queries)
        labels = _mapped(targets[trial.candidates], mapping.labels)
        if not method.correction:
            return queries @ labels.T - (labels**2).sum(axis=1) / 2
        queries, labels = unit_length(queries), unit_length(labels)
        reference = _mapped(sources[evenly_spaced(len(sources), SAMPLE)], mapping.queries)
        hubness = both_ways(labels, unit_length(reference), 10)[0].products.mean(axis=1)
        return queries @ labels.T - hubness / 2


def _precisions(scores: np.ndarray, trial: RankingTask) -> np.ndarray:
    ranks = (scores[trial.answers.queries] >= scores[trial.answers][:, None]).sum(axis=1)
    return 100 * average_precisions(trial.answers.queries, ranks)


def _in_units_of_a_cosine(mapping: Mapping, method: Method, training: Training) -> Mapping:
    """The same ranking, from vectors of about unit length, so that one grid suits every mapping."""
    if make_correction(method.correction, {}).on_unit_vectors:
        return mapping.then(Mapping(Unit(), Unit()))
    sample = training.sources[evenly_spaced(len(training.sources), SAMPLE // 10)]
    queries = mapping.queries(sample).astype(np.float64)
    labels = mapping.labels(training.targets[evenly_spaced(len(training.targets), SAMPLE // 10)])
    spread = (queries.var(axis=0).sum() * labels.var(axis=0, dtype=np.float64).sum()) ** 0.25
    step = Shift(-queries.mean(axis=0)).then(Scale(1 / (float(spread) or 1)))
    return mapping.then(Mapping(step, step))


def _side_by_side(vectors: Transform, letters: Transform, width: int) -> Transform:
    left, right = transforms.Columns(0, width), transforms.Columns(width, width + GRAM_COLUMNS)
    return transforms.Concatenation([left.then(vectors), right.then(letters)])


def _mapped(vectors: np.ndarray, transform: Transform) -> np.ndarray:
    return gather(MappedRows(vectors, transform)).astype(np.float32, copy=False)


def _guessed_rows(model: Model, training: Training) -> np.ndarray:
    x = unit_length(_mapped(training.sources[:MAX_VOCABULARY], model.mapping.queries))
    y = unit_length(_mapped(training.targets[:MAX_VOCABULARY], model.mapping.labels))
    return mutual_neighbours(x, y, np.arange(len(x)), np.arange(len(y)))


def _keys_of(training: Training) -> tuple[Sequence[str], Sequence[str]]:
    if training.source_keys is None or training.target_keys is None:
        raise InputError(
            "spelling needs keys. Give both vocabularies, and their keys as source_keys and "
            "target_keys."
        )
    return training.source_keys, training.target_keys


def _paired_rows(training: Training) -> np.ndarray:
    sides = (training.x, training.sources), (training.y, training.targets)
    return np.column_stack([_rows_of(*side) for side in sides])


def _rows_of(paired: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """Where each paired vector first stands in the vocabulary, and so which key it has."""
    paired = paired.astype(vocabulary.dtype)
    alike = np.flatnonzero(np.isin(vocabulary[:, 0], paired[:, 0]))
    ids = row_ids(vocabulary[alike], paired)
    places = first_rows(ids)[ids[len(alike) :]]
    if (places >= len(alike)).any():
        raise InputError(
            f"pair {np.argmax(places >= len(alike))} has a vector that is not in its vocabulary, "
            "so its key is not known. For spelling, take X and Y from the vocabularies' rows."
        )
    return alike[places]
