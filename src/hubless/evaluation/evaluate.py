"""`evaluate`: the accuracy and hubness of a fitted model on held-out pairs."""

from typing import Any

from hubless.errors import require_choice
from hubless.evaluation.measures import measure, measure_distinct
from hubless.evaluation.protocol import own_passages, score_pairs
from hubless.formats.folds import PairRows
from hubless.formats.inputs import Vectors, as_space
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.matching.inputs import as_model, check_spaces, with_spelling
from hubless.matching.selection.saturation import warn_if_saturated


def evaluate(
    matcher: Any,
    queries: Vectors,
    labels: Vectors,
    pairs: Any,
    *,
    candidates: str = "all",
    swap: bool = False,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Measure accuracy and hubness on pairs that the model was not fitted to.

    `swap` and `encoding` are as for `read_pairs`.

    Parameters
    ----------
    matcher : Matcher or path
        A fitted matcher, or its file.
    queries, labels : vectors in any form
    pairs : path, frame or list of pairs
        Keys of `queries`, each with the key of a right label.
    candidates : "all" or "test"
        Rank all of `labels`, or only those in `pairs`.

    Returns
    -------
    dict
        What `hubless evaluate --json` prints: `map`, `acc1`, `acc10` and `coverage` in percent,
        the hubness `n1` and `n10`, and the numbers of `queries`, `pairs` and `candidates`.

    Examples
    --------
    >>> words = [f"examples/words/{name}" for name in ("de.vec", "en.vec", "test.tsv")]
    >>> hubless.evaluate(matcher, *words)["coverage"]
    100.0
    """
    require_choice("candidates", candidates, ("all", "test"))
    check_inputs(queries, labels, pairs)
    model = as_model(matcher)
    sources, targets = as_space(queries, "queries"), as_space(labels, "labels")
    check_spaces(model, sources, targets)
    headings = sources.key_heading, targets.key_heading
    known = pair_rows(pairs, sources.keys, targets.keys, headings, swap=swap, encoding=encoding)
    test = PairRows(known.source, known.target)
    own = own_passages(sources, targets, test) if model.record.same_space else None
    scores = score_pairs(model, *with_spelling(model, sources, targets), test, candidates, own)
    measures = measure(scores)
    if model.uses_keys:
        measures |= measure_distinct(scores, sources.keys, targets.keys)
    warn_if_saturated(measures["map"])
    return measures | {
        "coverage": 100 * len(scores.queries) / known.total_queries,
        "queries": len(scores.queries),
        "queries_in_file": known.total_queries,
        "pairs": len(known.source),
        "pairs_in_file": known.total,
        "candidates": scores.candidates,
        "method": str(model.method),
        "needs_all_queries": model.method.needs_all_queries,
        "spelling": model.uses_keys,
    }
