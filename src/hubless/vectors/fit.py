"""`fit`: a model from two sets of vectors, with pairs, with classes, or with neither."""

from pathlib import Path
from typing import Any

from hubless.classification.classifier import ZeroShotClassifier
from hubless.errors import warn
from hubless.formats.examples import class_rows
from hubless.formats.inputs import Vectors, as_space, is_path
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.formats.spaces import Space
from hubless.matcher import Matcher
from hubless.matching.inputs import origins_of
from hubless.matching.method import AUTO, Method
from hubless.matching.pairs import as_training
from hubless.matching.spelling import likely_gain


def fit(
    source: Vectors,
    target: Vectors,
    pairs: Any = None,
    *,
    method: str = AUTO,
    same_space: bool = False,
    spelling: bool = False,
    random_state: int = 0,
    swap: bool = False,
    encoding: str | None = None,
) -> Matcher | ZeroShotClassifier:
    """Learn to match `source` with `target`, as `hubless fit` does.

    `method`, `same_space`, `spelling` and `random_state` are as for `Matcher`, and `swap` and
    `encoding` as for `read_pairs`.

    Parameters
    ----------
    source, target : vectors in any form
        The queries and the labels. Or examples that carry their classes, and the classes.
    pairs : path, frame or list of pairs, optional
        Keys of `source` with their keys of `target`. With two spaces and no pairs, the fit searches
        for an alignment, and raises `InputError` if it finds none.

    Returns
    -------
    Matcher or ZeroShotClassifier
        It is a classifier if `source` has classes and there are no `pairs`.

    Examples
    --------
    >>> words = [f"examples/words/{name}" for name in ("de.vec", "en.vec", "train.tsv")]
    >>> hubless.fit(*words, method="procrustes+csls").method_
    'procrustes+csls'
    """
    Method.parse(method)  # a typo is found before any file is read
    check_inputs(source, target, pairs)
    options: dict[str, Any] = {"same_space": same_space, "random_state": random_state}
    if pairs is None and (examples := _examples_of_classes(source, target, same_space)):
        if spelling:
            warn("spelling is for words or names, and is left out for examples of classes.")
        return ZeroShotClassifier(target, method, **options).fit(examples)

    sources, targets = as_space(source, "source"), as_space(target, "target")
    x = y = None
    if pairs is not None:
        headings = sources.key_heading, targets.key_heading
        rows = pair_rows(pairs, sources.keys, targets.keys, headings, swap=swap, encoding=encoding)
        x, y = sources.matrix[rows.source], targets.matrix[rows.target]
    training = as_training(x, y, sources.matrix, targets.matrix, sources.keys, targets.keys)
    matcher = Matcher(method, spelling=spelling, **options)._fit(training, must_align=True)
    gain = 0.0 if spelling or same_space else likely_gain(training)
    origins = origins_of(sources, targets)
    model = matcher.model_.with_record(origins=origins, likely_spelling_gain=gain)
    return matcher._set_model(model)


def _examples_of_classes(source: Vectors, target: Vectors, same_space: bool) -> Space | None:
    if is_path(source) and not (Path(source).is_file() or Path(source).is_dir()):
        return None  # a pipe can be read only once
    examples = as_space(source, "source", examples=True)
    if not any(examples.classes):
        return None
    if same_space:  # where the classes may be mere metadata of the queries
        classes = as_space(target, "target", examples=True)
        names = [*classes.keys, *filter(None, classes.classes)]
        return examples if (class_rows(examples.classes, names) >= 0).any() else None
    return examples
