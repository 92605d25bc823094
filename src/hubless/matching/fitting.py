"""From a method's name and what may be seen to a model: the one way in, for every front."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hubless.errors import InputError, warn
from hubless.mappings.recipe import NotApplicable, require_variation
from hubless.mappings.registry import MAPPINGS, entry_of_mapping
from hubless.mappings.seeders.search import MIN_AGREEMENT
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping
from hubless.matching.fitted_pairs import packed, vector_digests
from hubless.matching.magnitudes import in_ordinary_units
from hubless.matching.method import AUTO, CHOOSERS, Method
from hubless.matching.model import Model
from hubless.matching.one_space import DO_NOTHING, looks_like_one_space, safe_method
from hubless.matching.record import FitRecord
from hubless.matching.reference import REFERENCE_SIZE, reference_set
from hubless.matching.seeding import with_found_pairs
from hubless.matching.selection import saturation
from hubless.matching.selection.auto import SIMPLEST, SelectionRow, choose
from hubless.matching.selection.chance import require_better_than_chance
from hubless.matching.selection.classes import choose_for_classes
from hubless.matching.selection.folds import InnerFold, inner_folds, is_classification
from hubless.matching.selection.tuning import tune
from hubless.matching.sketch import Sketch
from hubless.search.corrections.registry import entry_of


def fit_model(
    method: Method,
    training: Training,
    reference_size: int = REFERENCE_SIZE,
    *,
    strict: bool = False,
) -> Model:
    """Tune and fit. After `auto`, a correction that is named replaces the one it chose.

    A `strict` fit refuses a model that it finds to be useless. The workflow measures such a model.
    """
    _require_enough(method, training)
    record = FitRecord(str(method), training.seed, len(training.x))
    record = replace(record, fitted_vectors=packed(vector_digests(training.x, training.y)))
    given, scaling = in_ordinary_units(training)
    try:
        method, scaled, found = with_found_pairs(method, given, strict)
        method, mapping, record = _fit(method, scaled, record)
        if strict and not (found and (found.agreement or 0) >= MIN_AGREEMENT):
            require_better_than_chance(method, record.tuned_settings, given)
    except NotApplicable as reason:
        raise InputError(
            f"{method.mapping} cannot be fitted to these {len(training.x)} pairs: {reason}. "
            "Give more varied pairs, or another method."
        ) from reason

    if found:
        record = replace(record, aligned=found.aligned, seeder=found.seeder)
        record = replace(record, agreement=found.agreement, found_pairs=len(found.x))
    same_space = scaled.same_space or entry_of_mapping(method.mapping).one_space
    are_queries = same_space or training.is_search
    return Model(
        method,
        scaling.then(mapping) if scaling else mapping,
        (training.x.shape[1], training.y.shape[1]),
        reference_set(training.sources, method.correction, reference_size, are_queries),
        dict(entry_of(method.correction).settings),
        record,
    ).with_record(
        same_space=same_space,
        scores_are_cosines=method.mapping == DO_NOTHING.mapping,
        sketches=[Sketch.of(training.sources).without_examples(), Sketch.of(training.targets)],
    )


def _fit(
    method: Method, training: Training, record: FitRecord
) -> tuple[Method, Mapping, FitRecord]:
    asked = method
    pairs, width = len(training.x), max(training.x.shape[1], training.y.shape[1])
    may_add_noise = not training.same_space  # two related models can merely look like one space
    if _in_one_space(method, training):
        training = replace(training, same_space=True)
    folds: Iterable[InnerFold] = inner_folds(training)
    if not training.same_space:
        require_variation(training)
    if method.mapping == AUTO:
        folds, by_class = list(folds), is_classification(training)
        if folds or by_class or not training.same_space:
            method, folds, selection = _select(method, training, folds, by_class, may_add_noise)
            record = replace(record, selection=selection, noise=folds[0].noise if folds else 0.0)
    if method.mapping == AUTO or not pairs:
        method, reason = safe_method(method, training)
        record = replace(record, reason=reason)
    entry = entry_of_mapping(method.mapping)
    if entry.needs_pairs:
        require_variation(training)
    if pairs < width and not entry.one_space:
        warn(f"fewer pairs ({pairs}) than dimensions ({width}): more would give a better mapping.")
    mapping, curve = tune(method.mapping, training, folds)
    if record.noise and saturation.is_worse_without_noise(method, curve, inner_folds(training)):
        method = SIMPLEST._replace(correction=asked.correction)
        row = SelectionRow(str(method), "chosen: what won with added noise did worse without it")
        others = [one | {"outcome": "compared with noise"} for one in record.selection]
        others = [one for one in others if one["method"] != row.method]
        record = replace(record, selection=[row._asdict(), *others], noise=0.0)
        training = replace(training, same_space=False)
        mapping, curve = tune(method.mapping, training, inner_folds(training))
    return method, mapping, replace(record, validation=curve)


def _select(
    asked: Method, training: Training, folds: list[InnerFold], by_class: bool, may_add_noise: bool
) -> tuple[Method, list[InnerFold], list[dict[str, Any]]]:
    """The method that `auto` chooses, the folds that it chose on, and how each candidate did."""
    only = asked.fitted.correction
    may_add_noise = may_add_noise and bool(folds) and not (by_class or only)
    # Where the baseline is near perfect all candidates tie, so their comparison is skipped.
    score = saturation.baseline_map(folds[0]) if may_add_noise else 0.0
    if score < saturation.NEAR_PERFECT:
        by_class = by_class and not only
        chosen, results = choose_for_classes(folds, training) if by_class else choose(folds, only)
        score = results[0].map or 0.0
    saturation.warn_if_saturated(score)
    if may_add_noise and score >= saturation.NEAR_PERFECT:
        folds = saturation.with_enough_noise(folds)
        chosen, results = choose(folds)
    method = Method(chosen.mapping, asked.correction or chosen.correction)
    return method, folds, [result._asdict() for result in results]


def _in_one_space(method: Method, training: Training) -> bool:
    if method.mapping == AUTO:
        return training.same_space or looks_like_one_space(training)
    return training.same_space or entry_of_mapping(method.mapping).one_space


def _require_enough(method: Method, training: Training) -> None:
    """Refuse what no tuning could fit: one space of two widths, or learning in it without pairs."""
    entry = None if method.mapping in CHOOSERS else entry_of_mapping(method.mapping)
    widths = training.x.shape[1], training.y.shape[1]
    if (training.same_space or (entry and entry.one_space)) and widths[0] != widths[1]:
        raise InputError(
            f"the queries have {widths[0]} dimensions and the labels {widths[1]}, so they are not "
            "in one space. Encode both with one model, or learn a mapping from pairs."
        )
    if training.same_space and not len(training.x) and entry and entry.needs_pairs:
        free = ", ".join(name for name, other in MAPPINGS.items() if not other.needs_pairs)
        raise InputError(f"{method.mapping} needs pairs. Without any, use auto, {free}.")
