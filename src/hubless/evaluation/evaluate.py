"""`evaluate`: the accuracy and hubness of a fitted model on held-out pairs."""

from typing import Any

import numpy as np

from hubless.errors import InputError, require_choice
from hubless.evaluation.measures import answers_of, measure, measure_distinct
from hubless.evaluation.protocol import own_passages, score_pairs
from hubless.formats.folds import FoldScores, PairRows
from hubless.formats.inputs import Vectors, as_space
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.mappings.transforms import Mapping, Unit
from hubless.matching.fitted_pairs import were_fitted
from hubless.matching.inputs import as_model, read_labels, refuse_mixed_classes, with_spelling
from hubless.matching.model import Model
from hubless.matching.one_space import DO_NOTHING
from hubless.matching.selection.comparison import paired_interval
from hubless.matching.selection.saturation import warn_if_saturated
from hubless.search.ranks import search_accuracies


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
    """Measure accuracy and hubness on those of the pairs that the model was not fitted to.

    `swap` and `encoding` are as for `read_pairs`.

    Parameters
    ----------
    matcher : Matcher or path
        A fitted matcher, or its file.
    queries, labels : vectors in any form
    pairs : path, frame or list of pairs
        Keys of `queries`, each with the key of a right label and perhaps a grade.
    candidates : "all" or "test"
        Rank all of `labels`, or only those in `pairs`.

    Returns
    -------
    dict
        What `hubless evaluate --json` prints: `map`, `acc1`, `acc10`, `ndcg10`, `mrr10`,
        `recall10`, `recall100` and `coverage` in percent; the hubness `n1` and `n10`; and the
        numbers of `queries`, `pairs`, `candidates` and `pairs_fitted`, which were left out. In one
        space, `cosine` has the same measures for the plain cosine, and `lead` has the model's lead
        over it in `ndcg10`, with its 95% interval from `low` to `high`.

    Examples
    --------
    >>> words = [f"examples/words/{name}" for name in ("de.vec", "en.vec", "test.tsv")]
    >>> hubless.evaluate(matcher, *words)["coverage"]
    100.0
    """
    require_choice("candidates", candidates, ("all", "test"))
    check_inputs(queries, labels, pairs)
    model = as_model(matcher)
    sources = as_space(queries, "queries")
    targets, sources = read_labels(model, labels, sources), sources.without_zeros()
    headings = sources.key_heading, targets.key_heading
    known = pair_rows(pairs, sources.keys, targets.keys, headings, swap=swap, encoding=encoding)
    is_fitted = were_fitted(model.record, sources, targets, known.source, known.target)
    if is_fitted.all():
        raise InputError(
            f"the model was fitted to all {len(is_fitted):,} of these pairs, and would score too "
            "well on them. Give pairs that were kept out of the fit."
        )
    test = PairRows(known.source, known.target).only(~is_fitted)
    ranked = targets.keys if candidates == "all" else [targets.keys[row] for row in test.target]
    refuse_mixed_classes(model, targets.replace(keys=ranked))
    own = own_passages(sources, targets, test) if model.record.same_space else None
    scores = score_pairs(model, *with_spelling(model, sources, targets), test, candidates, own)
    gain_of = dict(zip(zip(*known[:2], strict=True), known.gains, strict=True))
    measures, by_query = _measured(scores, gain_of)
    if model.uses_keys:
        measures |= measure_distinct(scores, sources.keys, targets.keys)
    warn_if_saturated(measures["map"])
    figures: dict[str, Any] = measures | {
        "coverage": 100 * len(np.unique(known.source)) / known.total_queries,
        "queries": len(scores.queries),
        "queries_in_file": known.total_queries,
        "pairs": len(test.source),
        "pairs_fitted": int(is_fitted.sum()),
        "pairs_in_file": known.total,
        "candidates": scores.candidates,
        "method": str(model.method),
        "needs_all_queries": model.method.needs_all_queries,
        "spelling": model.uses_keys,
    }
    if model.record.same_space:
        cosine = Model(DO_NOTHING, Mapping(Unit(), Unit()), model.dimensions, model.reference[:0])
        scores = score_pairs(cosine, sources.matrix, targets.matrix, test, candidates, own)
        figures["cosine"], plain = _measured(scores, gain_of)
        low, high = paired_interval(by_query - plain, scores.queries, seed=0)
        figures["lead"] = {"ndcg10": float((by_query - plain).mean()), "low": low, "high": high}
    return figures


def _measured(
    scores: FoldScores, gain_of: dict[tuple[int, int], float]
) -> tuple[dict[str, float], np.ndarray]:
    """All measures, and each query's nDCG@10."""
    gains = np.array([gain_of[pair] for pair in zip(*scores.right, strict=True)])
    judged = answers_of(scores).queries, scores.ranks, gains
    found = search_accuracies(*judged, 10) | {
        "recall100": search_accuracies(*judged, 100)["recall100"]
    }
    return measure(scores) | {name: float(found[name].mean()) for name in found}, found["ndcg10"]
