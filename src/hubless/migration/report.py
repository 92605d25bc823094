"""What each route is expected to keep of the new model's top 10, and whether to switch yet."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hubless import progress
from hubless.mappings.training import row_ids
from hubless.matching.reference import reference_set
from hubless.migration.forecast import forecast
from hubless.migration.routes import ADAPT, FUSED, HALF_WAY, NEW, OLD, RERANK, SHARES
from hubless.migration.searcher import Reembedded, Searcher, by_cosine
from hubless.migration.simulation import TOP, JudgedQueries, accuracy_of, found_by
from hubless.migration.validation import Samples, Validated
from hubless.search.blocks import spans

Report = dict[str, Any]  # of plain JSON values
Row = dict[str, Any]
YES, NOT_YET, NO = "yes", "not yet", "no"
MEASURES = ("mrr10", "ndcg10")
MIN_JUDGED = 10  # queries, to compare the two models by
DEFAULT_THRESHOLD = 75.0  # overlap
# A route shares the new model's mistakes, so to agree with it as well as the old one does is not
# to be as good. It must also make up this share of the rest.
GAP_TO_CLOSE = 1 / 3
MAX_MEASURED_QUERIES = 2000
PARTS = 3


def report_on(
    searcher: Searcher, validated: Validated, samples: Samples, has_queries: bool
) -> Report:
    share = samples.paired / samples.indexed
    routes = forecast(searcher, validated, samples, sorted({*SHARES[1:], share}))
    routes.append({"route": NEW, "share": 1.0} | dict.fromkeys(("overlap10", "low", "high"), 100.0))
    report = {
        "method": str(searcher.model.method),
        "selection": searcher.model.record.selection,
        "pairs": samples.paired,
        "documents": samples.indexed,
        "queries": len(samples.queries) * has_queries,
        "share": share,
    }
    return _with_verdict(report, routes)


def with_accuracy(
    report: Report,
    searcher: Searcher,
    asked: JudgedQueries,
    old: np.ndarray,
    done: Reembedded | None,
    sample: np.ndarray,
) -> Report:
    """With MRR and nDCG on the whole index, for the routes that can be run as things stand."""
    asked, routes = asked.only(slice(MAX_MEASURED_QUERIES)), [dict(row) for row in report["routes"]]
    parts = list(_held_out_parts(searcher, asked, sample))
    for row in routes:
        route = row["route"]
        if route in (OLD, ADAPT, RERANK) or (done and row["share"] == report["share"]):
            progress.report(f"measuring {route}")
            found = np.empty((len(asked.new), min(TOP, len(old))), np.int64)
            for part, without in parts:
                found[part] = found_by(route, without, asked.only(part), old, done)
            row |= accuracy_of(found, asked.answers)
    return _with_verdict(report | {"models": _both_models(asked, old, done)}, routes)


def _both_models(asked: JudgedQueries, old: np.ndarray, done: Reembedded | None) -> Row | None:
    """Each model alone, on the documents that both have embedded and the queries about those."""
    if asked.old is None or done is None:
        return None
    places = done.places_of(asked.answers.labels)
    pairs = np.column_stack([asked.answers.queries, places])[places >= 0]
    if len(np.unique(pairs[:, 0])) < min(MIN_JUDGED, len(asked.new)):
        return None
    new, before, answers = JudgedQueries.of(asked.new, asked.old, pairs)
    sides = {OLD: (np.asarray(before), old[done.rows]), NEW: (new, done.vectors)}
    return {name: accuracy_of(by_cosine(*side, TOP), answers) for name, side in sides.items()}


def _is_as_good(row: Row, other: Row) -> bool:
    return all(row[measure] >= other[measure] for measure in MEASURES)


def _held_out_parts(
    searcher: Searcher, asked: JudgedQueries, sample: np.ndarray
) -> Iterator[tuple[slice, Searcher]]:
    """Parts of the queries, each with a correction that has not seen them, as in real use."""
    ids = row_ids(sample, asked.new.astype(sample.dtype))
    for part in spans(len(asked.new), -(-len(asked.new) // PARTS)):
        others = sample[~np.isin(ids[: len(sample)], ids[len(sample) :][part])]
        kept, correction = others if len(others) else sample, searcher.model.method.correction
        model = replace(searcher.model, reference=reference_set(kept, correction, are_queries=True))
        yield part, replace(searcher, model=model)


def _with_verdict(report: Report, routes: list[Row]) -> Report:
    old = next((row for row in routes if row["route"] == OLD), None)
    threshold = DEFAULT_THRESHOLD
    if old is not None:
        threshold = old["overlap10"] + GAP_TO_CLOSE * (100 - old["overlap10"])
    models = report.get("models")
    is_worse = bool(models and not _is_as_good(models[NEW], models[OLD]))
    measured = [row for row in routes if old is not None and "mrr10" in old and "mrr10" in row]
    behind = {row["route"]: row["share"] for row in measured if old and not _is_as_good(row, old)}
    ready: set[str] = set()  # routes that do no worse as more is done
    for row in routes:
        if row in measured:
            is_ready = row["route"] not in behind
        else:  # a forecast of agreement with the new model, which a measurement overrules
            is_ready = row["low"] >= threshold or row["route"] in ready
            is_ready = is_ready and (report["queries"] > 0 or row["route"] == NEW)
            is_ready = is_ready and row["share"] > behind.get(row["route"], -1)
        is_ready = is_ready and not is_worse  # every route ends in the new model alone
        ready |= {row["route"]} if is_ready else set()
        row["switch"] = "" if row is old else YES if is_ready else NO if is_worse else NOT_YET
    route = NEW if report["share"] == 1 else HALF_WAY if old is None else FUSED
    now, *later = (r for r in routes if r["route"] == route and r["share"] >= report["share"])
    verdict = _verdict(now, later, old, threshold)
    if not report["queries"]:
        verdict += (
            " Documents stood in for the queries, which flatters every route. Give real ones."
        )
    if models and is_worse:
        verdict += (
            f" The new model is the worse one on the documents that both have embedded: its "
            f"nDCG@10 is {models[NEW]['ndcg10']:.1f} for {models[OLD]['ndcg10']:.1f}, and its "
            f"MRR@10 {models[NEW]['mrr10']:.1f} for {models[OLD]['mrr10']:.1f}."
        )
    switch = now["switch"] == YES
    return report | {"routes": routes, "now": now, "switch": switch, "verdict": verdict}


def _verdict(now: Row, later: list[Row], old: Row | None, threshold: float) -> str:
    said = [{YES: "Switch.", NOT_YET: "Do not switch yet.", NO: "Do not switch."}[now["switch"]]]
    if now["route"] == NEW:
        said.append("All documents are embedded again.")
    else:
        said.append(
            "With {share:.1%} done, {route} search should find {overlap10:.0f}% of the new "
            "model's top 10 ({low:.0f} to {high:.0f}).".format(**now)
        )
    if old is not None and "mrr10" in old and "mrr10" in now:
        said.append(f"Its MRR@10 is {now['mrr10']:.1f}, and the old model's {old['mrr10']:.1f}.")
    else:
        if now["route"] != NEW:
            said.append(f"To match the old model, the interval must start at {threshold:.0f}%.")
        said.append(
            "That takes the new model to be the better one, which only right answers and the old "
            "model's queries can show."
        )
    if now["switch"] == NOT_YET and later:
        share = next((row["share"] for row in later if row["switch"] == YES), 1.0)
        said.append(f"Look again at {share:.0%}.")
    return " ".join(said)
