"""Two spaces with no pairs or few: when the seeders run, and what is fitted to what they find."""

from dataclasses import replace

import numpy as np

from hubless.errors import InputError, warn
from hubless.mappings.registry import MAPPINGS
from hubless.mappings.seeders.search import MIN_AGREEMENT, MIN_ITEMS, Found, add_pairs, find_pairs
from hubless.mappings.training import Training, row_ids
from hubless.matching.method import AUTO, NO_KEYS, UNPAIRED, Method
from hubless.matching.one_space import looks_like_one_space

# Methods cannot be compared on guessed pairs: the mapping that guessed them would win.
ON_GUESSES = Method("self-learning", "csls")
FEW_PAIRS = range(4, 300)
ITEMS_FOR_A_PAIR = 4
ITEMS_WORTH_A_SEARCH = 500
IF_ONE_SPACE = "If one model made both sides, say so with --same-space (same_space=True)."


def with_found_pairs(
    method: Method, training: Training, strict: bool
) -> tuple[Method, Training, Found | None]:
    """The method and the pairs to fit, and the search that found them, if there was one."""
    if method.mapping in UNPAIRED:
        training = without_pairs(training, keep_keys=method.mapping != NO_KEYS)
        method = method._replace(mapping=AUTO)
    if training.same_space or (method.mapping in MAPPINGS and MAPPINGS[method.mapping].one_space):
        return method, training, None
    found = None
    if not len(training.x):
        found = _checked_search(training, strict)
        training = _with_pairs(training, found.x, found.y)
        if found.guessed:
            return _for_guesses(method), training, found
    if method.mapping == AUTO and _has_few_pairs(training) and (more := add_pairs(training)):
        return _for_guesses(method), _with_pairs(training, more.x, more.y), more
    return method, training, found


def without_pairs(training: Training, keep_keys: bool) -> Training:
    bare = Training.unpaired(training.sources, training.targets, training.seed)
    bare = replace(bare, grids=training.grids)
    keyed = replace(bare, source_keys=training.source_keys, target_keys=training.target_keys)
    return keyed if keep_keys else bare


def _checked_search(training: Training, strict: bool) -> Found:
    found = None if training.sources is training.targets else find_pairs(training)
    if found is None:
        raise InputError(
            "two spaces cannot be matched without pairs unless both are given, each with "
            f"{MIN_ITEMS} different vectors or more. Give pairs. {IF_ONE_SPACE}"
        )
    if not found.aligned:
        reason = "independent runs agreed only on one that fits little better than its rivals"
        if (found.agreement or 0) < MIN_AGREEMENT:
            reason = f"independent runs agreed on at most {found.agreement:.0%} of their answers"
        message = (
            f"no alignment was found without pairs: {reason}. The spaces may be unrelated, or "
            "made from unlike texts. As few as 25 pairs of frequent words often do; distant "
            "languages and small corpora need some hundreds."
        )
        if training.source_keys is None:
            message += " Row numbers pair nothing, unless both files have the same items in order."
        if training.x.shape[1] == training.y.shape[1]:
            message += f" {IF_ONE_SPACE}"
        if strict:
            raise InputError(message)
        warn(message)
    return found


def _has_few_pairs(training: Training) -> bool:
    queries = len(np.unique(training.query_ids))
    items = min(len(training.sources), len(training.targets))
    return (
        queries in FEW_PAIRS
        and items >= max(ITEMS_WORTH_A_SEARCH, ITEMS_FOR_A_PAIR * queries)
        and not (training.has_classes or looks_like_one_space(training))
    )


def _with_pairs(training: Training, x: np.ndarray, y: np.ndarray) -> Training:
    return replace(training, x=x, y=y, query_ids=row_ids(x), label_ids=row_ids(y), part_of=None)


def _for_guesses(method: Method) -> Method:
    if method.mapping != AUTO:
        return method
    return Method(ON_GUESSES.mapping, method.correction or ON_GUESSES.correction)
