"""Try the seeders in turn, until two independent runs reach the same alignment."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.mappings.seeders import evidence
from hubless.mappings.seeders.centres import matched_centres
from hubless.mappings.seeders.growing import FINISH, SEARCH, Run, grow, rotation, weighted
from hubless.mappings.seeders.keys import shared_keys
from hubless.mappings.seeders.profiles import equal_profiles, similar_profiles
from hubless.mappings.seeders.refining import refine
from hubless.mappings.seeders.sides import LONG_LIST, MAX_ROWS, Side
from hubless.mappings.self_learning import mutual_neighbours
from hubless.mappings.training import Training

KEYS = "shared keys"
EQUAL_PROFILES = "equal profiles"
PROFILES = "profiles"
CENTRES = "cluster centres"
MIN_AGREEMENT = 0.25
MIN_SHARED_KEYS = 10
MIN_ITEMS = 100
ENOUGH_KEYED = 0.5  # shared keys are not grown if they cover this share of the items
START_WEIGHT = 2000  # the known links count as this many, beside about 4,000 noisy ones
ALREADY_GOOD = 0.8  # given pairs are not grown if this share of them, held out, ranks first
NO_LINKS = np.empty((0, 2), np.int64)

Sides = tuple[Side, Side]


class Found(NamedTuple):
    """The pairs of vectors that a seeder found, and whether they passed the tests (`aligned`).

    `agreement` is the largest share of predictions that two runs had in common, or None if no runs
    were needed. Pairs that are not `guessed` can be treated as if the user had given them.
    """

    x: np.ndarray
    y: np.ndarray
    seeder: str
    aligned: bool = True
    agreement: float | None = None
    guessed: bool = True


class _Seeder(NamedTuple):
    name: str
    sides: Sides
    starts: Callable[[Side, Side, np.random.Generator], np.ndarray]
    restarts: int


class _Outcome(NamedTuple):
    """`runs` are the two that agree, or else all, best first. Each has its held-out anchors."""

    seeder: _Seeder
    runs: list[tuple[Run, np.ndarray]]
    agreement: float
    aligned: bool = False


def find_pairs(training: Training) -> Found | None:
    """Align two vocabularies. A failure returns its best guess, or None if they are too small."""
    rng = np.random.default_rng(training.seed)
    rows = NO_LINKS
    if training.source_keys is not None and training.target_keys is not None:
        rows = shared_keys(training.source_keys, training.target_keys)[:MAX_ROWS]
    keyed = training.sources[rows[:, 0]], training.targets[rows[:, 1]]
    sides = _sides(training, *keyed, by_frequency=True)
    if evidence.predict_each_other(*sides, _known(sides)):
        items = min(map(len, sides))
        if len(rows) >= ENOUGH_KEYED * items or items < MIN_ITEMS:
            return Found(*keyed, KEYS, guessed=False)
        # A few shared keys are names and numbers, and too unlike the rest to choose a method by.
        return _found(sides, _finish(sides, _known(sides), _known(sides), rng), KEYS)
    if _may_be_same_items(*sides):
        progress.report("looking for the same items on both sides")
        links = equal_profiles(*sides)
        if evidence.predict_each_other(*sides, links):
            return _found(sides, links, EQUAL_PROFILES)
    if min(map(len, sides)) < MIN_ITEMS:
        return None

    seeders = list(_by_structure(training, sides, *keyed))
    if len(rows) >= MIN_SHARED_KEYS:
        halves = iter(evidence.folds_of(_known(seeders[0].sides), 2))
        by_keys = _Seeder(KEYS, seeders[0].sides, lambda *at: _known(at[:2])[next(halves)], 2)
        seeders.append(by_keys)  # last, so that poor keys never replace a start that works
    outcome = _first_to_agree(seeders, rng, anchored=False)
    sides, links = outcome.seeder.sides, np.vstack([run.links for run, _ in outcome.runs[:2]])
    found = _found(sides, _finish(sides, links, NO_LINKS, rng), outcome.seeder.name)
    return found._replace(aligned=outcome.aligned, agreement=outcome.agreement)


def add_pairs(training: Training) -> Found | None:
    """Grow a few given pairs into many, or return None if the few do better alone.

    Each run is anchored to half of the given pairs, and is validated on the other half.
    """
    rng = np.random.default_rng(training.seed)
    sides = _sides(training, training.x, training.y, by_frequency=True)
    alone = evidence.held_out_ranks(*sides, _known(sides))
    if (alone == 1).mean() >= ALREADY_GOOD or min(map(len, sides)) < MIN_ITEMS:
        return None
    outcome = _first_to_agree(
        list(_by_structure(training, sides, training.x, training.y)), rng, anchored=True
    )
    sides, best = outcome.seeder.sides, outcome.runs[:2]
    grown = [evidence.ranks_of(*sides, run.links, unseen, SEARCH[-1].width) for run, unseen in best]
    if np.log(np.concatenate(grown)).mean() >= np.log(alone).mean():
        return None
    links, given = np.vstack([run.links for run, _ in best]), _known(sides)
    links = grow(*sides, links, SEARCH, rng, given).links
    found = _found(sides, _finish(sides, links, given, rng), outcome.seeder.name)
    return found._replace(agreement=outcome.agreement)


def _sides(training: Training, x: np.ndarray, y: np.ndarray, by_frequency: bool) -> Sides:
    return Side.of(training.sources, x, by_frequency), Side.of(training.targets, y, by_frequency)


def _may_be_same_items(source: Side, target: Side) -> bool:
    """Word lists are excluded to save time, since `similar_profiles` aligns equal ones too."""
    alike = abs(len(source) - len(target)) <= len(source) // 20
    return alike and len(source) < MAX_ROWS and not (source.looks_sorted and target.looks_sorted)


def _known(sides: tuple[Side, ...]) -> np.ndarray:
    return np.column_stack([side.known for side in sides])


def _by_structure(
    training: Training, heads: Sides, x: np.ndarray, y: np.ndarray
) -> Iterator[_Seeder]:
    """The seeders that need no keys. They use the most frequent words, or else random samples."""
    if max(len(training.sources), len(training.targets)) > MAX_ROWS:
        samples = _sides(training, x, y, by_frequency=False)
    else:
        samples = replace(heads[0], by_frequency=False), replace(heads[1], by_frequency=False)
    if heads[0].looks_sorted and heads[1].looks_sorted:
        yield _Seeder(PROFILES, heads, similar_profiles, 8)
        yield _Seeder(CENTRES, samples, matched_centres, 4)
    else:
        yield _Seeder(PROFILES, samples, similar_profiles, 4)
        yield _Seeder(CENTRES, samples, matched_centres, 6)


def _first_to_agree(seeders: list[_Seeder], rng: np.random.Generator, anchored: bool) -> _Outcome:
    """The outcome of the first seeder that succeeds, or else of the one whose runs agree most."""
    outcomes = []
    for seeder in seeders:
        outcomes.append(_restart(seeder, rng, anchored))
        if outcomes[-1].aligned:
            return outcomes[-1]
    return max(outcomes, key=lambda outcome: outcome.agreement)


def _restart(seeder: _Seeder, rng: np.random.Generator, anchored: bool) -> _Outcome:
    given = _known(seeder.sides) if anchored else NO_LINKS
    halves = evidence.folds_of(given, 2)
    runs: list[tuple[Run, np.ndarray]] = []
    predictions: list[np.ndarray] = []
    most = 0.0
    for number in range(seeder.restarts):
        progress.report(f"aligning by {seeder.name}", number, seeder.restarts)
        anchors, unseen = given[halves[number % 2]], given[~halves[number % 2]]
        source, target = (side.for_restart(number) for side in seeder.sides)
        start = np.vstack([seeder.starts(source, target, rng), weighted(anchors, START_WEIGHT)])
        run = grow(source, target, start, SEARCH, rng, anchors)
        own = evidence.predictions(*seeder.sides, run.links)
        agreements = [
            float((own == other).mean()) if source.half is None or (number - earlier) % 2 else 0.0
            for earlier, other in enumerate(predictions)
        ]
        most = max([most, *agreements])
        if most >= MIN_AGREEMENT:
            both = [runs[agreements.index(most)], (run, unseen)]
            links = np.vstack([run.links for run, _ in both])
            aligned = evidence.beats_random_starts(*seeder.sides, links, rng)
            return _Outcome(seeder, both, most, aligned)
        runs.append((run, unseen))
        predictions.append(own)
    return _Outcome(seeder, sorted(runs, key=lambda tried: -tried[0].objective), most)


def _finish(
    sides: Sides, links: np.ndarray, anchors: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Run the last stages of self-learning, and return the anchors and the induced pairs."""
    progress.report("inducing the dictionary")
    stage = FINISH[-1]
    links = grow(*sides, links, FINISH, rng, anchors).links
    if all(side.by_frequency and len(side) >= LONG_LIST and side.looks_sorted for side in sides):
        return refine(*sides, links, anchors)
    x, y = (side.view(stage.width) for side in sides)
    sources, targets = (side.pick(stage.items, rng) for side in sides)
    mutual = mutual_neighbours(x @ rotation(x, y, links), y, sources, targets)
    return np.unique(np.vstack([anchors, mutual]), axis=0)


def _found(sides: Sides, links: np.ndarray, seeder: str) -> Found:
    return Found(sides[0].vectors[links[:, 0]], sides[1].vectors[links[:, 1]], seeder)
