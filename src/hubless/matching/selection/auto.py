"""`auto`: a race of mappings and corrections over the inner folds.

The favourite is the simplest method within one standard error of the leader. After each fold, those
clearly behind the leader drop out, and so do the others that can gain little on the favourite.
A correction that needs all queries enters only if it is asked for.

What keeps it quick: costly mappings race as drafts, a large fold's grids are climbed and not swept,
and the rarer corrections are tried only on mappings near the lead.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.mappings.recipe import NotApplicable, Settings
from hubless.mappings.registry import MAPPINGS, recipe_of
from hubless.mappings.transforms import Mapping
from hubless.matching.method import Method
from hubless.matching.one_space import DO_NOTHING, WITHOUT_PAIRS
from hubless.matching.selection.comparison import Difference
from hubless.matching.selection.folds import InnerFold, MappedFold
from hubless.matching.selection.saturation import NEAR_PERFECT
from hubless.matching.selection.tuning import climb, grid_scores

SIMPLEST = Method("ridge-yx")
CORRECTIONS = (None, "csls")
RARER_CORRECTIONS = ("nicdm", "inverted-softmax")
WORTH_MORE_CORRECTIONS = 0.96  # the share of the leader's MAP that a mapping needs for those
QUERIES_TO_CLIMB = 250  # with fewer, a grid's scores are too rough to climb
NEAR_THE_LEAD = 0.75  # the share of the leader's MAP that lets a costlier relative in
ERRORS_TO_DROP = 2.5
GAIN_WORTH_A_FOLD = 0.5  # MAP
FEWEST_GROUPS_TO_DROP = 20  # with fewer words or classes, an error is itself too unsure


class Standing(NamedTuple):
    """`map` is over the `folds` that the method ran; `lead` is over the winner on the same."""

    method: str
    outcome: str
    folds: int = 0
    map: float | None = None
    lead: float | None = None


def _complexity(method: Method) -> tuple[bool, ...]:
    """In one space, what needs no pairs comes first, and the default before all.

    Then a costly mapping counts for most, then a correction; the paper's method is the simplest.
    """
    entry = MAPPINGS[method.mapping]
    return (
        method != WITHOUT_PAIRS,
        entry.needs_pairs,
        not entry.one_space,
        bool(entry.after),
        bool(method.correction),
        method not in (SIMPLEST, DO_NOTHING),
    )


@dataclass
class _Race:
    """Every entrant's average precisions, fold by fold, for as long as it ran."""

    precisions: dict[Method, list[np.ndarray]] = field(default_factory=dict)
    groups: list[np.ndarray] = field(default_factory=list)
    grids: dict[str, np.ndarray] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    climbed: dict[str, Settings] = field(default_factory=dict)
    latest: dict[str, MappedFold] = field(default_factory=dict)
    in_full: str | None = None

    def mean(self, method: Method) -> float:
        return float(np.concatenate(self.precisions[method]).mean())

    def lead(self, method: Method, other: Method) -> Difference:
        parts = self.precisions[method], self.precisions[other], self.groups
        return Difference.of(*map(np.concatenate, parts))

    def within_noise(self, methods: list[Method]) -> list[Method]:
        """Those within a standard error of the leader, the simplest and then the best first.

        The error is at most a typical one, so that being erratic does not help a method.
        """
        methods = sorted(methods, key=lambda method: (_complexity(method), -self.mean(method)))
        leader = max(methods, key=self.mean)
        leads = [self.lead(method, leader) for method in methods]
        typical = np.median([error for _, error in leads if error] or [0])
        return [m for m, (lead, e) in zip(methods, leads, strict=True) if -lead <= min(e, typical)]

    def safest(self, methods: list[Method]) -> list[Method]:
        """In one space, those that need no pairs and those that clearly beat them all.

        Of dozens of learned methods, one is apt to lead a few pairs by luck alone.
        """
        free = [method for method in methods if not MAPPINGS[method.mapping].needs_pairs]
        if not free:
            return methods
        best = self.within_noise(free)[0]
        return [m for m in methods if m in free or self.lead(m, best).is_significant()]

    def survivors(self, methods: list[Method]) -> list[Method]:
        if len(np.unique(np.concatenate(self.groups))) < FEWEST_GROUPS_TO_DROP:
            return methods
        leader = max(methods, key=self.mean)
        running = [m for m in methods if self.lead(m, leader).upper_bound(ERRORS_TO_DROP) >= 0]
        favourite = self.within_noise(running)[0]
        return [
            method
            for method in running
            if method == favourite
            or _complexity(method) < _complexity(favourite)
            or self.lead(method, favourite).upper_bound(1.5) > GAIN_WORTH_A_FOLD
        ]

    def run(self, name: str, corrections: Sequence[str | None], fold: InnerFold) -> list[Method]:
        progress.report(f"auto: fold {len(self.groups)}, trying {name}")
        if name == self.in_full:
            fold = replace(fold, training=replace(fold.training, is_draft=False))
        try:
            self.latest[name] = MappedFold(fold, self._best_so_far(name, fold))
        except NotApplicable as reason:
            self.passed_over[name] = str(reason)
            return []
        return self.score(name, corrections)

    def score(self, name: str, corrections: Sequence[str | None]) -> list[Method]:
        methods = [Method(name, correction) for correction in corrections]
        for method in methods:
            precisions = self.latest[name].precisions(method.correction)
            self.precisions.setdefault(method, []).append(precisions)
        return methods

    def _best_so_far(self, name: str, fold: InnerFold) -> Mapping:
        recipe = recipe_of(name)
        solve = recipe.prepare(fold.training)
        if not recipe.grid:
            return solve()
        if len(fold.queries) >= QUERIES_TO_CLIMB and name not in self.climbed:
            self.climbed[name] = climb(recipe, solve, fold)
        if name in self.climbed:
            return solve(**self.climbed[name])
        self.grids[name] = self.grids.get(name, 0) + grid_scores(recipe, solve, fold)
        return solve(**recipe.points()[int(self.grids[name].argmax())])

    def open(self, only: str | None, fold: InnerFold) -> list[Method]:
        """The first fold, in which every mapping that is worth its cost runs."""
        running: list[Method] = []
        for name, entry in MAPPINGS.items():
            if not entry.in_auto or (entry.one_space and not fold.training.same_space):
                continue
            relatives = [self.mean(method) for method in running if method.mapping == entry.after]
            lead = max(map(self.mean, running), default=0)
            if entry.after and max(relatives, default=0) < NEAR_THE_LEAD * lead:
                self.passed_over[name] = f"it is costly, and {entry.after} was far behind"
            elif entry.after and (lead > NEAR_PERFECT or fold.noise):
                self.passed_over[name] = "it is costly, and little is left to gain"
            elif entry.unless and running and max(running, key=self.mean).mapping == entry.unless:
                self.passed_over[name] = f"it is costly, and {entry.unless}, which is alike, leads"
            else:
                running += self.run(name, (only,) if only else CORRECTIONS, fold)
                self.keep_the_leaders(running)
        if doubted := self.draft_in_doubt(running):
            self.in_full = doubted
            for method in (method for method in running if method.mapping == doubted):
                del self.precisions[method]
            self.run(doubted, (only,) if only else CORRECTIONS, fold)
        for name in () if only else self.latest:
            running += self.score(name, RARER_CORRECTIONS)
        return running

    def draft_in_doubt(self, running: list[Method]) -> str | None:
        """The best draft near the lead, unless one is the favourite: in full, it may yet be."""
        drafts = [m for m in running if m.mapping in self.latest and MAPPINGS[m.mapping].has_draft]
        if not drafts or self.within_noise(running)[0] in drafts:
            return None
        return max(drafts, key=self.mean).mapping

    def keep_the_leaders(self, running: list[Method]) -> None:
        enough = WORTH_MORE_CORRECTIONS * max(map(self.mean, running), default=0)
        names = [method.mapping for method in running if self.mean(method) >= enough]
        self.latest = {name: self.latest[name] for name in names}

    def continue_with(self, running: list[Method], fold: InnerFold) -> list[Method]:
        corrections: dict[str, list[str | None]] = {}
        for name, correction in running:
            corrections.setdefault(name, []).append(correction)
        return [method for item in corrections.items() for method in self.run(*item, fold)]


def choose(folds: Sequence[InnerFold], only: str | None = None) -> tuple[Method, list[Standing]]:
    """The winner, and how each entrant fared, best first. `only` is the one correction to try."""
    if not folds:
        return SIMPLEST, [Standing(str(SIMPLEST), "chosen: too few pairs to compare methods")]
    race, running = _Race(), list[Method]()
    outcomes: dict[Method, str] = {}
    for fold in folds:
        race.groups.append(fold.groups)
        entrants = race.continue_with(running, fold) if running else race.open(only, fold)
        if not entrants:
            race.groups.pop()
            break
        running = race.survivors(entrants)
        outcomes |= dict.fromkeys(entrants, "dropped")
        if len({method.mapping for method in running}) == 1:
            break

    winner, *peers = race.within_noise(race.safest(running))
    outcomes |= dict.fromkeys(running, "behind") | dict.fromkeys(peers, "as good, but less simple")
    outcomes[winner] = "chosen"
    standings = []
    for method, outcome in outcomes.items():
        ran = len(race.precisions[method])
        lead = race.mean(method) - float(np.concatenate(race.precisions[winner][:ran]).mean())
        standings.append(Standing(str(method), outcome, ran, race.mean(method), lead))
    standings.sort(key=lambda row: (row.outcome != "chosen", -row.folds, -(row.lead or 0)))
    skipped = [Standing(name, f"passed over: {why}") for name, why in race.passed_over.items()]
    return winner, standings + skipped
