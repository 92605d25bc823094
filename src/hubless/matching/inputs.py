"""The model and the vectors that a public call is given, checked against each other."""

from typing import Any

from hubless.datasets.joining import require_queries_first
from hubless.encoding.queries import OWN_PROMPT, encode_if_needed
from hubless.errors import InputError, warn
from hubless.formats.encoded import TEXTS, Origin
from hubless.formats.examples import class_rows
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
    return model


def query_origin(model: Model) -> Origin | None:
    """How to encode a text or a photo for the model: a text as a query, unless it is an example."""
    origin = model.record.origins.get("source")
    if origin is None or origin.kind != TEXTS or model.record.seen or origin.side == "query":
        return origin
    is_users_own = origin.prompt and not origin.side
    return origin._replace(role="query", prompt=origin.prompt if is_users_own else OWN_PROMPT)


def read_queries(model: Model, queries: Vectors, *, examples: bool = False) -> Space:
    """Vectors as they are, or texts or photos encoded by the model that made the source."""
    with as_file(queries, "queries", keep_index=True) as given:
        encoded = encode_if_needed(given, query_origin(model))
        if encoded is None:
            return as_space(given, "queries", examples=examples)
    return encoded.replace(classes=encoded.classes or [None] * len(encoded.keys))


def read_labels(model: Model, labels: Vectors, queries: Space | None = None) -> Space:
    """The labels that can be answers, checked against the model, as are any `queries`."""
    check_spaces(model, queries, space := as_space(labels, "labels"))
    return space.without_zeros()


def refuse_mixed_classes(model: Model, labels: Space) -> None:
    seen = model.record.seen or []
    if model.record.calibration and len(set(class_rows(labels.keys, seen) < 0)) > 1:
        raise InputError(
            f"this is a model of classes, and {labels.name} has seen and unseen ones. Matching "
            "ignores its calibration, so the seen ones would win. Use `hubless classify`, or "
            "hubless.ZeroShotClassifier."
        )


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
    """Refuse vectors that are not of the spaces that the model was fitted to, or are swapped."""
    if source and target:
        require_queries_first(source, target)
    given = {side: space for side, space in enumerate((source, target)) if space is not None}
    for side, space in given.items():
        if (found := space.matrix.shape[1]) != model.dimensions[side]:
            both = "EXAMPLES and CLASSES" if model.record.seen else "SOURCE and TARGET"
            remedy = f"Swap {both}" if found in model.dimensions else "Fit a new model"
            raise InputError(
                f"{space.name}: has {found} dimensions, but the model was fitted to a "
                f"{SIDES[side]} of {model.dimensions[side]}. {remedy}, or give the vectors that it "
                "was fitted to."
            )
        check_origin(model, space, SIDES[side])
    if model.record.sketches:
        _compare_with_sketches(model, given)


def check_origin(model: Model, space: Space, side: str) -> None:
    fitted_to, found = model.record.origins.get(side), space.origin
    if found is None or fitted_to is None:
        return
    if found.revision != fitted_to.revision:
        other = model.record.origins.get("target" if side == "source" else "source")
        is_swapped = other and other.revision == found.revision
        raise InputError(
            f"{space.name}: was encoded by another model, {found}, than the {side} that the "
            f"matcher was fitted to, {fitted_to}. "
            + ("Swap the two files." if is_swapped else "Encode it with that one, or fit again.")
        )
    # Real queries are right even where the documents stood in for them in the fit.
    are_queries = side == "source" and found.side == "query" != fitted_to.side
    if found.prompt != fitted_to.prompt and not are_queries:
        raise InputError(
            f"{space.name}: was encoded with the prompt {found.prompt!r}, but the {side} that the "
            f"matcher was fitted to with {fitted_to.prompt!r}. Encode it with that one."
        )


def _compare_with_sketches(model: Model, given: dict[int, Space]) -> None:
    sketches, origins = model.record.sketches, model.record.origins
    swapped = [s for s in given if sketches[1 - s].is_far_nearer(given[s].matrix, sketches[s])]
    if len(swapped) == len(SIDES):
        raise InputError(
            f"{given[0].name} looks like the target that the model was fitted to, and "
            f"{given[1].name} like its source. They are swapped: give the queries first."
        )
    for side, space in given.items():
        if space.origin and SIDES[side] in origins:  # which is better evidence
            continue
        if side in swapped and not model.record.same_space:  # there, passages may be queries
            raise InputError(
                f"{space.name}: looks like the {SIDES[1 - side]} that the model was fitted to, not "
                f"like its {SIDES[side]}. They are swapped: give the other, or fit the other way."
            )
        if sketches[side].looks_like_another_model(space.matrix):
            raise InputError(
                f"{space.name}: does not look like the {SIDES[side]} that the model was fitted to, "
                "and seems to come from another model. Give vectors of that model, or fit again "
                "to vectors like these."
            )
