"""The summary at the top of the report. The measured figures decide every sentence."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from hubless.matching.method import AUTO, Method
from hubless.migration.routes import HALF_WAY, OLD, RERANK
from hubless.reporting.experiments import IDENTITY, RIDGE_XY, RIDGE_YX, Experiment
from hubless.reporting.leads import Leads
from hubless.reporting.measures import METRICS, Measures

TFIDF = ("tfidf-single", "tfidf-average")


class Finding(NamedTuple):
    headline: str
    sentences: list[str]
    cards: list[dict[str, Any]]  # a small bar chart for each experiment


def find(experiments: Sequence[Experiment], measures: Measures, leads: Leads) -> Finding:
    scored = [e for e in experiments if measures.values(e.name, e.methods[0], e.main_metric)]
    if not scored:
        return Finding("Nothing could be scored", ["No name has two records with an author."], [])
    mapped = [one for one in scored if one.has_two_spaces and one.baseline == RIDGE_YX]
    searches = [one for one in scored if one.task == "retrieval"]
    headline, sentences = _on_the_best(scored[0], measures), []
    if both_ways := [one for one in mapped if {RIDGE_XY, RIDGE_YX} <= set(one.methods)]:
        headline, *sentences = _on_direction(both_ways, measures, leads)
    if auto := [leads[one.name, AUTO] for one in mapped if (one.name, AUTO) in leads]:
        ahead, behind = sum(lead.low > 0 for lead in auto), sum(lead.high < 0 for lead in auto)
        sentences.append(
            "The method auto, which chooses a mapping by cross-validation on the training pairs, "
            f"is ahead of {Method(RIDGE_YX).title} in {_share(ahead, len(auto))}, behind in "
            f"{behind or 'none'}, and within noise in {len(auto) - ahead - behind or 'none'}."
        )
    if gains := _gains(searches, measures, AUTO, IDENTITY, "mrr10"):
        sentences.append(
            "In retrieval, auto has a higher MRR@10 than the unchanged vectors in "
            f"{_share(sum(gain > 0 for gain in gains), len(gains))} ({_range(gains)} points)."
        )
    if gains := _gains(scored, measures, "learned", "idf", "max_f"):
        sentences.append(_on_names(scored, measures, gains))
    sentences += [_on_migration(one, measures) for one in scored if one.task == "migration"]
    return Finding(headline, sentences, [_card(one, measures) for one in scored])


def best_method(experiment: Experiment, measures: Measures) -> str:
    metric = experiment.main_metric
    return max(experiment.methods, key=lambda one: measures.mean(experiment.name, one, metric))


def _gains(
    experiments: Sequence[Experiment], measures: Measures, method: str, other: str, metric: str
) -> list[float]:
    """Return `method`'s score minus `other`'s, for each experiment that ran both."""
    return [
        measures.mean(one.name, method, metric) - measures.mean(one.name, other, metric)
        for one in experiments
        if {method, other} <= set(one.methods)
    ]


def _on_direction(experiments: Sequence[Experiment], measures: Measures, leads: Leads) -> list[str]:
    gains = _gains(experiments, measures, RIDGE_YX, RIDGE_XY, "map")
    total, wins = len(experiments), sum(gain > 0 for gain in gains)
    fewer_hubs = sum(gain < 0 for gain in _gains(experiments, measures, RIDGE_YX, RIDGE_XY, "n1"))
    clear = sum(leads[one.name, RIDGE_XY].high < 0 for one in experiments)
    if not wins:
        headline = "Mapping the labels does not beat mapping the queries here"
    elif not clear:
        headline = "Mapping the labels is not clearly better than mapping the queries here"
    elif wins < total:
        headline = f"Mapping the labels beats mapping the queries in {wins} of {total} experiments"
    else:
        headline = "Mapping the labels beats mapping the queries"
        headline += ", with fewer hubs" if fewer_hubs == total else ""
    return [
        headline,
        f"{Method(RIDGE_YX).title} maps the labels into the space of the queries, and "
        f"{Method(RIDGE_XY).title} does the reverse. The first has the higher MAP in "
        f"{_share(wins, total)} ({_range(gains)} points), with a 95% interval above zero in "
        f"{clear or 'none'}. It has the lower N₁ skewness, and so fewer hubs, "
        f"in {fewer_hubs or 'none'}.",
    ]


def _on_the_best(experiment: Experiment, measures: Measures) -> str:
    best, metric = best_method(experiment, measures), experiment.main_metric
    figure = f"{measures.mean(experiment.name, best, metric):.{METRICS[metric].decimals}f}"
    verb = "leads with" if experiment.methods[1:] else "reaches"
    named = {"map": "a MAP", "mrr10": "an MRR@10", "link_f1": "an F1", "f": "a pairwise F"}[metric]
    return f"{experiment.row_title(best)} {verb} {named} of {figure} on {experiment.name}"


def _on_migration(experiment: Experiment, measures: Measures) -> str:
    first, half = (_gains([experiment], measures, r, OLD, "mrr10")[0] for r in (RERANK, HALF_WAY))
    return (
        f"In {experiment.name}, moving to the new model changes MRR@10 by {first:+z.1f} points on "
        f"the old index, and by {half:+z.1f} once half of the documents are embedded again."
    )


def _on_names(experiments: Sequence[Experiment], measures: Measures, gains: list[float]) -> str:
    def is_beaten(one: Experiment) -> bool:
        leads = (_gains([one], measures, "learned", baseline, "max_f") for baseline in TFIDF)
        return min(chain(*leads), default=1) <= 0

    sentence = (
        "For authors who share a name, the distance learned from cannot-link pairs has a higher "
        f"maximum F than IDF in {_share(sum(gain > 0 for gain in gains), len(gains))}."
    )
    if beaten := sum(map(is_beaten, experiments)):
        sentence += f" Plain TF-IDF ties or beats it {f'in {beaten}' if gains[1:] else 'there'}."
    return sentence


def _card(experiment: Experiment, measures: Measures) -> dict[str, Any]:
    """Show the two methods that the task compares, if they ran, and the best of all."""
    metric, bars = experiment.main_metric, []
    pairs = {
        "names": ("idf", "learned"),
        "migration": (OLD, HALF_WAY),
        "linkage": ("tfidf", "link"),
    }
    compared = pairs.get(experiment.task, (RIDGE_XY, experiment.baseline))
    for method in dict.fromkeys([*compared, best_method(experiment, measures)]):
        if method in experiment.methods:
            mean = measures.mean(experiment.name, method, metric)
            bar = {"method": method, "share": mean if metric == "f" else mean / 100}
            figure = f"{mean:.{METRICS[metric].decimals}f}"
            bars.append(bar | {"title": experiment.row_title(method), "figure": figure})
    title = "Pairwise F" if metric == "f" else METRICS[metric].title
    return {"experiment": experiment.name, "metric": title, "bars": bars}


def _share(part: int, whole: int) -> str:
    if whole == 1:
        return "the one experiment" if part else "no experiment"
    return f"{'all' if part == whole else f'{part} of' if part else 'none of'} {whole} experiments"


def _range(gains: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{gain:+z.1f}" for gain in (min(gains), max(gains))))
