"""The model and the vectors that a public call is given, checked against each other."""

from typing import Any

from hubless.encoding.queries import encode_if_needed
from hubless.errors import InputError, warn
from hubless.formats.encoded import Origin
from hubless.formats.inputs import Vectors, as_file, as_space, is_path
from hubless.formats.spaces import Space
from hubless.matching.model import Model
from hubless.matching.storage import load_model

SIDES = ("source", "target")


def as_model(matcher: Any) -> Model:
    """The model of a fitted estimator, or of the file that one was saved to."""
    model = load_model(matcher) if is_path(matcher) else getattr(matcher, "model_", matcher)
    if not isinstance(model, Model):
        raise InputError("matcher must be a fitted hubless.Matcher. Call its `fit` first.")
    if model.record.calibration and (is_path(matcher) or hasattr(matcher, "classes_")):
        warn(
            "this is a model of classes, and matching ignores its calibration, which favours the "
            "seen classes. Use `hubless classify`, or hubless.ZeroShotClassifier."
        )
    return model


def read_queries(model: Model, queries: Vectors, *, examples: bool = False) -> Space:
    """Vectors as they are, or texts or photos encoded as the model's source was."""
    with as_file(queries, "queries", keep_index=True) as given:
        encoded = encode_if_needed(given, model.record.origins.get("source"))
        if encoded is None:
            return as_space(given, "queries", examples=examples)
    return encoded.replace(classes=encoded.classes or [None] * len(encoded.keys))


def origins_of(source: Space, target: Space) -> dict[str, Origin]:
    found = zip(SIDES, (source.origin, target.origin), strict=True)
    return {side: origin for side, origin in found if origin}


def with_spelling(model: Model, source: Space, target: Space) -> tuple[Any, Any]:
    """The two matrices as the model takes them: with their keys' spelling, if it uses that."""
    queries = model.with_keys(source.matrix, source.keys, 0)
    return queries, model.with_keys(target.matrix, target.keys, 1)


def warn_if_transductive(model: Model) -> None:
    if model.method.needs_all_queries:
        warn(f"{model.method} needs all queries at once: each answer depends on the others.")


def check_spaces(model: Model, source: Space | None = None, target: Space | None = None) -> None:
    """Refuse vectors of the wrong width, and warn of those that seem to come from another model."""
    given = {side: space for side, space in enumerate((source, target)) if space is not None}
    for side, space in given.items():
        _check_origin(model, space, SIDES[side])
        if (found := space.matrix.shape[1]) != model.dimensions[side]:
            both = "EXAMPLES and CLASSES" if model.record.seen else "SOURCE and TARGET"
            remedy = f"Swap {both}" if found in model.dimensions else "Fit a new model"
            raise InputError(
                f"{space.name}: has {found} dimensions, but the model was fitted to a "
                f"{SIDES[side]} of {model.dimensions[side]}. {remedy}, or give the vectors that it "
                "was fitted to."
            )
    if model.record.sketches:
        _compare_with_sketches(model, given)


def _check_origin(model: Model, space: Space, side: str) -> None:
    fitted_to, found = model.record.origins.get(side), space.origin
    if found is None or fitted_to is None:
        return
    if found.revision != fitted_to.revision:
        warn(
            f"{space.name}: was encoded by another model, {found}, than the {side} that the "
            f"matcher was fitted to, {fitted_to}. For right answers, encode it with that one."
        )
    elif found.prompt != fitted_to.prompt:
        warn(
            f"{space.name}: was encoded with the prompt {found.prompt!r}, but the {side} that the "
            f"matcher was fitted to with {fitted_to.prompt!r}. Encode it with that one."
        )


def _compare_with_sketches(model: Model, given: dict[int, Space]) -> None:
    sketches = model.record.sketches
    swapped = [s for s in given if sketches[1 - s].is_far_nearer(given[s].matrix, sketches[s])]
    if len(swapped) == len(SIDES):
        warn(
            f"{given[0].name} looks like the target that the model was fitted to, and "
            f"{given[1].name} like its source. Check that SOURCE and TARGET are not swapped."
        )
        return
    for side, space in given.items():
        if side in swapped and not model.record.same_space:  # there, passages may be queries
            warn(
                f"{space.name}: looks like the {SIDES[1 - side]} that the model was fitted to, not "
                f"like its {SIDES[side]}. Check that the two are not swapped."
            )
        elif sketches[side].looks_like_another_model(space.matrix):
            warn(
                f"{space.name}: does not look like the {SIDES[side]} that the model was fitted to. "
                "If it comes from another model or the two are swapped, the answers mean nothing."
            )
