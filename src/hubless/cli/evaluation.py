"""`hubless evaluate` and `hubless diagnose`."""

import json
from pathlib import Path
from typing import Annotated, Any

import hubless
from hubless.cli import arguments as args
from hubless.cli.arguments import argument, option
from hubless.cli.console import working

MEASURES = {"map": "MAP", "acc1": "Acc@1", "acc10": "Acc@10", "ndcg10": "nDCG@10"}
MEASURES |= {"mrr10": "MRR@10", "recall10": "R@10", "recall100": "R@100"}
ADVICE = {
    "slight": "Labels are retrieved about evenly, so a correction would change little.",
    "moderate": "Some labels crowd out others. A correction such as csls may well help.",
    "severe": "A few labels are near to almost everything. Use ridge-yx, or a correction.",
}


def evaluate(
    reading: args.Reading,
    model: args.ModelPath,
    source: args.Source,
    target: args.Target,
    pairs: Annotated[Path, argument("PAIRS", args.PAIRS_HELP)],
    candidates: Annotated[
        str, option("all|test", "Rank all labels of TARGET, or only those that PAIRS names.")
    ] = "all",
    limit: args.Limit = None,
    swap: args.Swap = False,
    as_json: args.AsJson = False,
) -> None:
    """Measure a model's accuracy and hubness on pairs that it was not fitted to.

    \b
    Example:
      hubless evaluate de-en.parquet de.vec en.vec test.tsv
    """
    queries, labels = reading.files(source, target, limit=limit)
    how: dict[str, Any] = {"candidates": candidates, "swap": swap, "encoding": reading.encoding}
    with working():
        figures = hubless.evaluate(model, queries, labels, pairs, **how)
    print(json.dumps(figures) if as_json else _evaluation_text(figures))


def diagnose(
    reading: args.Reading,
    vectors: Annotated[Path, argument("VECTORS", f"The vectors of the labels, as {args.FORMATS}.")],
    queries: Annotated[
        Path | None,
        argument("[QUERIES]", "Queries in the same space. With none, each label is a query."),
    ] = None,
    cosine: Annotated[bool, option(None, "Rank by cosine, not by distance.", "--cosine")] = False,
    sample: Annotated[int, option("N", "Use at most N queries, evenly spaced.", min=1)] = 50_000,
    limit: args.Limit = None,
    as_json: args.AsJson = False,
) -> None:
    """Find the hubs: the labels that are among the nearest for too many queries.

    \b
    Example:
      hubless diagnose en.vec
    """
    files = reading.files(vectors, queries, limit=limit)
    with working():
        summary = hubless.diagnose(*files, cosine=cosine, sample=sample)
    print(json.dumps(summary) if as_json else _diagnosis_text(summary))


def _evaluation_text(figures: dict[str, Any]) -> str:
    mark = " (needs all queries at once)" if figures["needs_all_queries"] else ""
    mark += " with spelling" * figures["spelling"]
    lines = [
        "{method}{mark}, ranking {candidates:,} candidates",
        "coverage  {coverage:5.1f}%  {queries:,} of {queries_in_file:,} queries, "
        "{pairs:,} of {pairs_in_file:,} pairs",
    ]
    if figures["pairs_fitted"]:
        lines.append("left out  {pairs_fitted:,} pairs that the model was fitted to")
    for name, title in MEASURES.items():
        beside = f"  cosine {figures['cosine'][name]:5.1f}%" if "cosine" in figures else ""
        lines.append(f"{title:10}{figures[name]:5.1f}%{beside}")
    lines.append("hubness   N1 skewness {n1:.2f}, N10 skewness {n10:.2f}")
    if "lead" in figures:
        lines.append(
            "lead over the cosine: {lead[ndcg10]:+.1f} nDCG@10, with a 95% interval of "
            "{lead[low]:+.1f} to {lead[high]:+.1f}"
        )
    if "map_distinct" in figures:
        lines.append(
            "without identical strings: MAP {map_distinct:.1f}%, Acc@1 {acc1_distinct:.1f}%"
        )
    return "\n".join(lines).format(mark=mark, **figures)


def _diagnosis_text(summary: dict[str, Any]) -> str:
    verdict, advice = f"Hubness is {summary['verdict']}.", ADVICE.get(summary["verdict"])
    if summary["verdict"] == "popular":
        verdict = "The labels that come up most seem to be popular answers, and not hubs."
    if summary["reason"] and summary["verdict"] != "slight":
        advice = "A correction should help" if summary["correct"] else "Keep the plain cosine"
        advice += f": {summary['reason']}."
    opening = (
        "{opening} {advice}\n"
        "Over {queries:,} queries, the skewness of N10 is {n10:.2f} ({chance_n10:.2f} by chance), "
        "and that of N1 is {n1:.2f}.\n"
        "{never_retrieved:,} of {labels:,} labels are never retrieved in a top {k} "
        "({chance_never_retrieved:,} by chance).\n"
        "The worst hubs, by how many queries retrieve each (a fair share is {fair:.1f}):"
    ).format(
        opening=verdict,
        advice=advice,
        fair=summary["queries"] * summary["k"] / summary["labels"],
        **summary,
    )
    return "\n".join([opening, *(f"{hub['count']:9,}  {hub['key']!r}" for hub in summary["hubs"])])
