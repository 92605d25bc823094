"""`hubless fit EXAMPLES CLASSES`: the route of `fit` for examples that carry their classes."""

from pathlib import Path
from typing import Any

from hubless.classification.fitting import Labelled, fit_classes
from hubless.cli.arguments import readings_of  # noqa: F401
from hubless.errors import InputError, warn
from hubless.formats.examples import class_rows, read_classes, read_examples, report_strays
from hubless.matching.method import Method
from hubless.matching.model import Model


def fit_to_classes(
    method: Method,
    source: Path,
    target: Path,
    readings: list[dict[str, Any]],
    limit: int | None,
    seed: int,
    same_space: bool,
) -> Model | None:
    """None unless `source` has examples of the classes in `target`."""
    if not (source.is_file() or source.is_dir()):  # a pipe could not be read again by another route
        return None
    examples = read_examples(source, limit, **readings[0])
    named = list(dict.fromkeys(filter(None, examples.classes)))
    if not named:
        return None
    names, labels = read_classes(target, named, **readings[1])
    right = class_rows(examples.classes, names)
    known = right >= 0
    if not known.any():
        if same_space:
            return None
        raise InputError(
            f"{target}: has none of the classes of {source}, as {named[0]!r}; its first key is "
            f"{names[0]!r}. Key its vectors by class, as `hubless encode --key-column` does, or "
            "give PAIRS."
        )
    report_strays(examples, right, names, target, "are left out")
    if unlabelled := sum(name is None for name in examples.classes):
        warn(
            f"{source}: {unlabelled:,} of {len(right):,} examples have no class, and are left out."
        )
    labelled = Labelled(examples.matrix, right, labels).only(known)
    return fit_classes(method, labelled, names, seed, same_space)
