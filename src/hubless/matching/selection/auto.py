"""`auto`: choose a mapping and a correction by cross-validation inside the training pairs.

The preferred method is the simplest one within a standard error of the best (the one-standard-error
rule). After each fold, the methods that are unlikely to replace it are dropped, and the comparison
ends early once a single mapping is left.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.mappings.recipe import NotApplicable, Settings
from hubless.mappings.registry import MAPPINGS, recipe_of
from hubless.matching.method import Method
from hubless.matching.one_space import DO_NOTHING
from hubless.matching.selection.comparison import Difference
from hubless.matching.selection.folds import InnerFold, MappedFold
from hubless.matching.selection.saturation import NEAR_PERFECT
from hubless.matching.selection.tuning import hill_climb

SIMPLEST = Method("ridge-yx")
APPROXIMATED = "contrastive"  # to save time, the folds fit a cheaper version of this mapping
CORRECTIONS = (None, "csls")
EXTRA_CORRECTIONS = ("nicdm", "inverted-softmax")  # tried only on mappings close to the best
CLOSE_TO_BEST = 0.96  # as a share of the best MAP
FAR_BEHIND = 0.6
MIN_GAIN = 0.5  # the MAP that a more complex method must be able to gain, to be worth another fold
ERRORS_TO_DROP = 2.5  # more than the usual two, because the best of many methods is often lucky
MIN_GROUPS_TO_DROP = 20  # with fewer words or classes, a standard error is itself unreliable


class SelectionRow(NamedTuple):
    """A row of `selection_`: the `map` over the `folds` that ran, and the `lead` on the winner."""

    method: str
    outcome: str
    folds: int = 0
    map: float | None = None
    lead: float | None = None


def _complexity(method: Method) -> tuple[bool, ...]:
    """A sort key that puts simpler methods first. An earlier criterion outweighs all later ones."""
    entry = MAPPINGS[method.mapping]
    return (
        entry.needs_pairs,
        not entry.one_space,
        entry.is_costly,
        bool(method.correction),
        method not in (SIMPLEST, DO_NOTHING),
    )


@dataclass
class _CrossValidation:
    """Each method's average precisions on the folds that it has run, and the queries' groups."""

    precisions: dict[Method, list[np.ndarray]] = field(default_factory=dict)
    groups: list[np.ndarray] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # for each mapping, the reason
    settings: dict[str, Settings] = field(default_factory=dict)  # for each mapping, as first tuned
    approximate: bool = True

    def mean(self, method: Method) -> float:
        return float(np.concatenate(self.precisions[method]).mean())

    def difference(self, method: Method, baseline: Method) -> Difference:
        parts = self.precisions[method], self.precisions[baseline], self.groups
        return Difference.of(*map(np.concatenate, parts))

    def within_one_error(self, methods: list[Method]) -> list[Method]:
        """The methods within a standard error of the best, by complexity and then by MAP."""
        best = max(methods, key=self.mean)
        close = [method for method in methods if self.difference(method, best).upper_bound(1) >= 0]
        return sorted(close, key=lambda method: (_complexity(method), -self.mean(method)))

    def eligible(self, methods: list[Method]) -> list[Method]:
        """In one space, a learned method must significantly beat those that need no pairs.

        Among dozens of learned methods, one is likely to do best on a few pairs by luck alone.
        For the same reason, those must significantly beat the plain cosine.
        """
        unpaired = [method for method in methods if not MAPPINGS[method.mapping].needs_pairs]
        if not unpaired:
            return methods
        default = self.within_one_error(unpaired)[0]
        if DO_NOTHING in methods and not self.difference(default, DO_NOTHING).is_significant():
            default, unpaired = DO_NOTHING, [DO_NOTHING]
        return [m for m in methods if m in unpaired or self.difference(m, default).is_significant()]

    def worth_another_fold(self, methods: list[Method]) -> list[Method]:
        if len(np.unique(np.concatenate(self.groups))) < MIN_GROUPS_TO_DROP:
            return methods
        best = max(methods, key=self.mean)
        methods = [m for m in methods if self.difference(m, best).upper_bound(ERRORS_TO_DROP) >= 0]
        preferred = self.within_one_error(methods)[0]
        return [
            method
            for method in methods
            if method == preferred
            or _complexity(method) < _complexity(preferred)
            or self.difference(method, preferred).upper_bound(1.5) > MIN_GAIN
        ]

    def first_fold(self, fold: InnerFold, only: str | None) -> list[Method]:
        """Score every mapping that applies, and return the methods that were scored."""
        corrections = (only,) if only else CORRECTIONS
        methods: list[Method] = []
        close: dict[str, MappedFold] = {}  # only these are kept, to save memory
        best = 0.0
        for name, entry in MAPPINGS.items():
            if not entry.in_auto or (entry.one_space and not fold.training.same_space):
                continue
            if entry.is_costly and (best > NEAR_PERFECT or fold.noise):
                self.skipped[name] = "it is costly, and little is left to gain"
            elif entry.is_costly and self.learning_is_futile(methods):
                self.skipped[name] = "it is costly, and every simpler learned mapping is far behind"
            elif mapped := self.fit(name, fold):
                close[name] = mapped
                methods += [self.score(Method(name, one), mapped) for one in corrections]
                best = max(map(self.mean, methods))
                names = {m.mapping for m in methods if self.mean(m) >= CLOSE_TO_BEST * best}
                close = {kept: close[kept] for kept in close if kept in names}

        if APPROXIMATED in close and self.within_one_error(methods)[0].mapping != APPROXIMATED:
            self.approximate = False  # it may have lost only because of the approximation
            close[APPROXIMATED] = self.fit(APPROXIMATED, fold) or close[APPROXIMATED]
            for method in (Method(APPROXIMATED, one) for one in corrections):
                del self.precisions[method]
                self.score(method, close[APPROXIMATED])
        # Noise stands for queries unlike the pairs', on which the inverted softmax fails.
        extra = () if only else ("nicdm",) if fold.noise else EXTRA_CORRECTIONS
        return methods + [self.score(Method(m, one), close[m]) for m in close for one in extra]

    def learning_is_futile(self, methods: list[Method]) -> bool:
        """Whether the methods that need no pairs are far ahead of those that learn from them."""
        unpaired, learned = (
            max(
                (self.mean(m) for m in methods if MAPPINGS[m.mapping].needs_pairs == kind),
                default=0,
            )
            for kind in (False, True)
        )
        return learned < FAR_BEHIND * unpaired

    def next_fold(self, fold: InnerFold, methods: list[Method]) -> list[Method]:
        scored = []
        for name in dict.fromkeys(method.mapping for method in methods):
            if mapped := self.fit(name, fold):
                scored += [self.score(m, mapped) for m in methods if m.mapping == name]
        return scored

    def score(self, method: Method, mapped: MappedFold) -> Method:
        self.precisions.setdefault(method, []).append(mapped.precisions(method.correction))
        return method

    def fit(self, name: str, fold: InnerFold) -> MappedFold | None:
        """The fold under this mapping, or None if the mapping cannot be fitted to it.

        To save time, a mapping is tuned only on the first fold, and by hill climbing.
        """
        progress.report(f"auto: fold {len(self.groups)}, trying {name}")
        if name == APPROXIMATED and not self.approximate:
            fold = replace(fold, training=replace(fold.training, for_validation=False))
        recipe = recipe_of(name, fold.training.grids)
        try:
            solve = recipe.prepare(fold.training)
            if name not in self.settings:
                self.settings[name] = hill_climb(recipe, solve, fold)
            return MappedFold(fold, solve(**self.settings[name]))
        except NotApplicable as reason:
            self.skipped[name] = str(reason)
            return None


def choose(
    folds: Sequence[InnerFold], only: str | None = None
) -> tuple[Method, list[SelectionRow]]:
    """The chosen method, and how each method did, best first. `only` fixes the correction."""
    if not folds:
        return SIMPLEST, [SelectionRow(str(SIMPLEST), "chosen: too few pairs to compare methods")]
    results, left = _CrossValidation(), list[Method]()
    for fold in folds:
        results.groups.append(fold.groups)
        scored = results.next_fold(fold, left) if left else results.first_fold(fold, only)
        if not scored:
            results.groups.pop()
            break
        left = results.worth_another_fold(scored)
        if len({method.mapping for method in left}) == 1:
            break

    winner, *tied = results.within_one_error(results.eligible(left))
    outcomes = dict.fromkeys(left, "behind") | dict.fromkeys(tied, "as good, but less simple")
    outcomes[winner] = "chosen"
    rows = []
    for method, precisions in results.precisions.items():
        ran, mean = len(precisions), results.mean(method)
        lead = mean - float(np.concatenate(results.precisions[winner][:ran]).mean())
        rows.append(SelectionRow(str(method), outcomes.get(method, "dropped"), ran, mean, lead))
    rows.sort(key=lambda row: (row.outcome != "chosen", -row.folds, -(row.lead or 0)))
    rows += [SelectionRow(name, f"passed over: {why}") for name, why in results.skipped.items()]
    return winner, rows
