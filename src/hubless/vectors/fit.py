"""`fit`: a model from two sets of vectors, with pairs, with classes, or with neither."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hubless.classification.classifier import ZeroShotClassifier
from hubless.datasets.joining import require_one_model, require_queries_first, rows_correspond
from hubless.errors import InputError, warn
from hubless.formats.encoded import TEXTS
from hubless.formats.examples import class_rows
from hubless.formats.inputs import Vectors, as_space, is_path
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.formats.spaces import Space
from hubless.mappings.registry import MAPPINGS
from hubless.matcher import Matcher
from hubless.matching.fitted_pairs import key_digests, packed
from hubless.matching.inputs import origins_of
from hubless.matching.method import AUTO, Method
from hubless.matching.pairs import as_training
from hubless.matching.spelling import likely_gain

FEW_OF_NUMBERS = 4  # classes that are numbers match some ids by chance, so one in four must match


def fit(
    source: Vectors,
    target: Vectors | None = None,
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
        The queries and the labels. Or examples that carry their classes, and the classes. In the
        `same_space`, the labels alone will do, and give the plain cosine.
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
    chosen = Method.parse(method)  # a typo is found before any file is read
    check_inputs(source, target, pairs)
    if target is None:
        if not same_space or pairs is not None:
            raise InputError("TARGET is missing. Only --same-space, without pairs, takes one file.")
        source = target = as_space(source, "labels")
    options: dict[str, Any] = {"same_space": same_space, "random_state": random_state}
    if (
        pairs is None
        and source is not target
        and (examples := _examples_of_classes(source, target, same_space))
    ):
        if spelling:
            warn("spelling is for words or names, and is left out for examples of classes.")
        return ZeroShotClassifier(target, method, **options).fit(examples)

    sources, targets = as_space(source, "source"), as_space(target, "target")
    require_queries_first(sources, targets)
    if same_space or (chosen.mapping in MAPPINGS and MAPPINGS[chosen.mapping].one_space):
        require_one_model(sources, targets)
    is_numbered = sources.is_numbered or targets.is_numbered
    if spelling and is_numbered:
        raise InputError("the keys are row numbers, whose spelling is no evidence. Fit without it.")
    keys_identify = not is_numbered or (pairs is None and _has_same_rows(sources, targets))
    sources, targets = sources.without_zeros(), targets.without_zeros()
    x = y = None
    named = ""
    if pairs is not None:
        headings = sources.key_heading, targets.key_heading
        rows = pair_rows(pairs, sources.keys, targets.keys, headings, swap=swap, encoding=encoding)
        x, y = sources.matrix[rows.source], targets.matrix[rows.target]
        named = "" if sources.is_numbered else packed(key_digests(sources, targets, *rows[:2]))
    keys = (sources.keys, targets.keys) if keys_identify else ()
    training = as_training(x, y, sources.matrix, targets.matrix, *keys)
    is_search = bool(sources.origin and sources.origin.kind == TEXTS)
    matcher = Matcher(method, spelling=spelling, **options)._fit(
        replace(training, is_search=is_search)
    )
    gain = 0.0 if spelling or same_space or is_numbered else likely_gain(training)
    origins = origins_of(sources, targets)
    found = {"origins": origins, "likely_spelling_gain": gain, "fitted_keys": named}
    return matcher._set_model(matcher.model_.with_record(**found))


def _has_same_rows(source: Space, target: Space) -> bool:
    if source.keys != target.keys:
        return False
    rows = np.arange(len(source.keys))
    return rows_correspond(source.matrix, target.matrix, (rows, rows))


def _examples_of_classes(source: Vectors, target: Vectors, same_space: bool) -> Space | None:
    if is_path(source) and not (Path(source).is_file() or Path(source).is_dir()):
        return None  # a pipe can be read only once
    examples = as_space(source, "source", examples=True)
    if not any(examples.classes):
        return None
    # A column such as `category` may be mere metadata of queries, or of documents on both sides.
    labels = as_space(target, "target", examples=True)
    shared = len(set(examples.keys) & set(labels.keys))
    are_same_items = 2 * shared > (max if examples.is_numbered else min)(
        len(examples.keys), len(labels.keys)
    )
    if not (same_space or are_same_items):
        return examples
    names = list(set(filter(None, examples.classes)))
    rows = class_rows(names, labels.keys)
    are_numbers = all(map(str.isdecimal, names))
    if (rows >= 0).sum() > len(labels.keys) / FEW_OF_NUMBERS * are_numbers:
        return examples
    own = list(filter(None, labels.classes))
    has_a_row_a_class = len(set(own)) == len(labels.keys) and (class_rows(names, own) >= 0).any()
    return examples if has_a_row_a_class else None
