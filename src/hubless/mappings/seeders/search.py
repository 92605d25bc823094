"""Trying the seeders, the cheapest first, until two independent runs reach one alignment."""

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
from hubless.mappings.seeders.sides import MOST_ROWS, Side
from hubless.mappings.self_learning import mutual_neighbours
from hubless.mappings.training import Training

KEYS, TWINS, PROFILES, CENTRES = "shared keys", "equal profiles", "profiles", "cluster centres"
LEAST_AGREEMENT = 0.2
FEWEST_KEYS = 10
FEWEST_ITEMS = 100
MOST_ITEMS_KEYED = 0.5
START_WEIGHT = 2000  # of known links, against about 4,000 rough ones
ALREADY_GOOD = 0.8  # the share of held-out pairs that come first
NO_LINKS = np.empty((0, 2), np.int64)

Sides = tuple[Side, Side]


class Found(NamedTuple):
    """Pairs of vectors, and whether to believe them.

    `agreement` is the largest share of answers that two runs had in common; None if the pairs
    proved themselves and no run was needed. Pairs that are not `guessed` are as good as given.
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
    """`runs` are the two that agree or else all, best first, each with the anchors it never saw."""

    seeder: _Seeder
    runs: list[tuple[Run, np.ndarray]]
    agreement: float
    aligned: bool = False


def find_pairs(training: Training) -> Found | None:
    """For two vocabularies with no pairs. A failure has its best guess, unless they are tiny."""
    rng = np.random.default_rng(training.seed)
    rows = NO_LINKS
    if training.source_keys is not None and training.target_keys is not None:
        rows = shared_keys(training.source_keys, training.target_keys)[:MOST_ROWS]
    keyed = training.sources[rows[:, 0]], training.targets[rows[:, 1]]
    sides = _sides(training, *keyed, ranked=True)
    if evidence.prove_themselves(*sides, _known(sides)):
        items = min(map(len, sides))
        if len(rows) >= MOST_ITEMS_KEYED * items or items < FEWEST_ITEMS:
            return Found(*keyed, KEYS, guessed=False)
        # A few shared keys are names and numbers, and too unlike the rest to choose a method by.
        return _found(sides, _finish(sides, _known(sides), _known(sides), rng), KEYS)
    if _may_be_twins(*sides):
        progress.report("looking for the same items on both sides")
        twins = equal_profiles(*sides)
        if evidence.prove_themselves(*sides, twins):
            return _found(sides, twins, TWINS)
    if min(map(len, sides)) < FEWEST_ITEMS:
        return None

    seeders = list(_by_structure(training, sides, *keyed))
    if len(rows) >= FEWEST_KEYS:
        halves = iter(evidence.folds_of(_known(seeders[0].sides), 2))
        seeders.insert(
            0, _Seeder(KEYS, seeders[0].sides, lambda *at: _known(at[:2])[next(halves)], 2)
        )
    outcome = _first_to_agree(seeders, rng, anchored=False)
    sides, links = outcome.seeder.sides, np.vstack([run.links for run, _ in outcome.runs[:2]])
    found = _found(sides, _finish(sides, links, NO_LINKS, rng), outcome.seeder.name)
    return found._replace(aligned=outcome.aligned, agreement=outcome.agreement)


def add_pairs(training: Training) -> Found | None:
    """A few given pairs and many more, or None if the few do better alone.

    Each run holds on to half of the given pairs, and the other half judges it.
    """
    rng = np.random.default_rng(training.seed)
    sides = _sides(training, training.x, training.y, ranked=True)
    alone = evidence.held_out_ranks(*sides, _known(sides))
    if (alone == 1).mean() >= ALREADY_GOOD or min(map(len, sides)) < FEWEST_ITEMS:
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


def _sides(training: Training, x: np.ndarray, y: np.ndarray, ranked: bool) -> Sides:
    return Side.of(training.sources, x, ranked), Side.of(training.targets, y, ranked)


def _may_be_twins(source: Side, target: Side) -> bool:
    """Words are spared the look: if they are the same, their rough profiles will do."""
    alike = abs(len(source) - len(target)) <= len(source) // 20
    return alike and len(source) < MOST_ROWS and not (source.looks_ranked and target.looks_ranked)


def _known(sides: tuple[Side, ...]) -> np.ndarray:
    return np.column_stack([side.known for side in sides])


def _by_structure(
    training: Training, heads: Sides, x: np.ndarray, y: np.ndarray
) -> Iterator[_Seeder]:
    """What looks like words is searched by its most frequent, and all else by samples."""
    if max(len(training.sources), len(training.targets)) > MOST_ROWS:
        samples = _sides(training, x, y, ranked=False)
    else:
        samples = replace(heads[0], ranked=False), replace(heads[1], ranked=False)
    if heads[0].looks_ranked and heads[1].looks_ranked:
        yield _Seeder(PROFILES, heads, similar_profiles, 8)
        yield _Seeder(CENTRES, samples, matched_centres, 4)
    else:
        yield _Seeder(PROFILES, samples, similar_profiles, 4)
        yield _Seeder(CENTRES, samples, matched_centres, 6)


def _first_to_agree(seeders: list[_Seeder], rng: np.random.Generator, anchored: bool) -> _Outcome:
    """The outcome of the first seeder whose runs agree or, with none, of the nearest to it."""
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
    answers: list[np.ndarray] = []
    most = 0.0
    for number in range(seeder.restarts):
        progress.report(f"aligning by {seeder.name}", number, seeder.restarts)
        anchors, unseen = given[halves[number % 2]], given[~halves[number % 2]]
        source, target = (side.for_restart(number) for side in seeder.sides)
        start = np.vstack([seeder.starts(source, target, rng), weighted(anchors, START_WEIGHT)])
        run = grow(source, target, start, SEARCH, rng, anchors)
        own = evidence.answers(*seeder.sides, run.links)
        agreements = [
            float((own == other).mean()) if source.half is None or (number - earlier) % 2 else 0.0
            for earlier, other in enumerate(answers)
        ]
        most = max([most, *agreements])
        if most >= LEAST_AGREEMENT:
            both = [runs[agreements.index(most)], (run, unseen)]
            links = np.vstack([run.links for run, _ in both])
            return _Outcome(seeder, both, most, evidence.stands_out(*seeder.sides, links, rng))
        runs.append((run, unseen))
        answers.append(own)
    return _Outcome(seeder, sorted(runs, key=lambda tried: -tried[0].objective), most)


def _finish(
    sides: Sides, links: np.ndarray, anchors: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The anchors, and the mutual neighbours after a last growth."""
    progress.report("inducing the dictionary")
    stage = FINISH[-1]
    links = grow(*sides, links, FINISH, rng, anchors).links
    x, y = (side.view(stage.width) for side in sides)
    sources, targets = (side.pick(stage.items, rng) for side in sides)
    mutual = mutual_neighbours(x @ rotation(x, y, links), y, sources, targets)
    return np.unique(np.vstack([anchors, mutual]), axis=0)


def _found(sides: Sides, links: np.ndarray, seeder: str) -> Found:
    return Found(sides[0].vectors[links[:, 0]], sides[1].vectors[links[:, 1]], seeder)
