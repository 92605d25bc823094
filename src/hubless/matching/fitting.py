"""From a method's name and what may be seen to a model: the one way in, for every front."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hubless.errors import InputError, warn
from hubless.mappings.recipe import NotApplicable
from hubless.mappings.registry import MAPPINGS
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping
from hubless.matching.magnitudes import in_ordinary_units
from hubless.matching.method import AUTO, Method
from hubless.matching.model import REFERENCE_SIZE, Model, reference_set
from hubless.matching.one_space import looks_like_one_space, safe_method
from hubless.matching.seeding import seeded
from hubless.matching.selection.auto import choose
from hubless.matching.selection.classes import choose_for_classes
from hubless.matching.selection.folds import (
    InnerFold,
    inner_folds,
    is_classification,
    require_variation,
)
from hubless.matching.selection.saturation import (
    NEAR_PERFECT,
    hardened,
    plain_score,
    warn_if_saturated,
)
from hubless.matching.selection.tuning import tune
from hubless.matching.sketch import sketch_notes
from hubless.search.corrections.registry import entry_of


def fit_model(
    method: Method,
    training: Training,
    reference_size: int = REFERENCE_SIZE,
    *,
    must_align: bool = False,
) -> Model:
    """Tune and fit. After `auto`, a correction that is named replaces the one it chose.

    To find no alignment without pairs is an error if it `must_align`, and else a warning.
    """
    dimensions = training.x.shape[1], training.y.shape[1]
    notes: dict[str, Any] = {"asked": str(method), "pairs": len(training.x), "seed": training.seed}
    _require_enough(method, training)
    scaled, scaling = in_ordinary_units(training)
    try:
        method, scaled, seeding = seeded(method, scaled, must_align)
        method, mapping, tuning = _fit(method, scaled)
    except NotApplicable as reason:
        raise InputError(
            f"{method.mapping} cannot be fitted to these {len(training.x)} pairs: {reason}. "
            "Give more varied pairs, or another method."
        ) from reason

    if scaled.same_space or MAPPINGS[method.mapping].one_space:
        notes["same_space"] = True
    mapping = scaling.then(mapping) if scaling else mapping
    reference = reference_set(training.sources, method.correction, reference_size)
    settings = dict(entry_of(method.correction).settings)
    notes |= sketch_notes(training.sources, training.targets)
    return Model(method, mapping, dimensions, reference, settings, notes | seeding | tuning)


def _fit(method: Method, training: Training) -> tuple[Method, Mapping, dict[str, Any]]:
    pairs, width = len(training.x), max(training.x.shape[1], training.y.shape[1])
    is_said_to_be_one = training.same_space  # two models of one lineage can merely look so
    if _in_one_space(method, training):
        training = replace(training, same_space=True)
    folds: Iterable[InnerFold] = inner_folds(training)
    notes: dict[str, Any] = {}
    if not training.same_space:
        require_variation(training)
    if method.mapping == AUTO:
        folds, by_class = list(folds), is_classification(training)
        if folds or by_class or not training.same_space:
            method, folds, notes = _race(
                method, training, folds, by_class, may_blur=not is_said_to_be_one
            )
    if method.mapping == AUTO or not pairs:
        method = safe_method(method, training)
    entry = MAPPINGS[method.mapping]
    if entry.needs_pairs:
        require_variation(training)
    if pairs < width and not entry.one_space:
        warn(
            f"fewer pairs ({pairs}) than dimensions ({width}): "
            "more pairs would give a better mapping."
        )
    mapping, tuning = tune(method.mapping, training, folds)
    return method, mapping, notes | tuning


def _race(
    asked: Method, training: Training, folds: list[InnerFold], by_class: bool, may_blur: bool
) -> tuple[Method, list[InnerFold], dict[str, Any]]:
    """What `auto` chooses, the folds that it chose on, and notes on why."""
    only = asked.fitted.correction
    may_blur = may_blur and bool(folds) and not (by_class or only)
    score = plain_score(folds[0]) if may_blur else 0.0  # it spares a race that all would win
    if score < NEAR_PERFECT:
        by_class = by_class and not only
        chosen, standings = choose_for_classes(folds, training) if by_class else choose(folds, only)
        score = standings[0].map or 0.0
    warn_if_saturated(score)
    notes: dict[str, Any] = {}
    if may_blur and score >= NEAR_PERFECT:
        folds = hardened(folds)
        chosen, standings = choose(folds)
        notes["noise"] = folds[0].noise
    notes["selection"] = [standing._asdict() for standing in standings]
    return Method(chosen.mapping, asked.correction or chosen.correction), folds, notes


def _in_one_space(method: Method, training: Training) -> bool:
    if method.mapping == AUTO:
        return training.same_space or looks_like_one_space(training)
    return training.same_space or MAPPINGS[method.mapping].one_space


def _require_enough(method: Method, training: Training) -> None:
    """Refuse what no tuning could fit: one space of two widths, or learning in it without pairs."""
    entry = MAPPINGS.get(method.mapping)
    widths = training.x.shape[1], training.y.shape[1]
    if (training.same_space or (entry and entry.one_space)) and widths[0] != widths[1]:
        raise InputError(
            f"the queries have {widths[0]} dimensions and the labels {widths[1]}, so they are not "
            "in one space. Encode both with one model, or learn a mapping from pairs."
        )
    if training.same_space and not len(training.x) and entry and entry.needs_pairs:
        free = ", ".join(name for name, other in MAPPINGS.items() if not other.needs_pairs)
        raise InputError(f"{method.mapping} needs pairs. Without any, use auto, {free}.")
