"""What a run found, in words. Every claim here is decided by the measured figures."""

from collections.abc import Sequence
from typing import NamedTuple

from hubless.matching.method import AUTO, Method
from hubless.migration.routes import HALF_WAY, OLD, RERANK
from hubless.reporting.experiments import BASELINE, UNTOUCHED, Experiment
from hubless.reporting.leads import Leads
from hubless.reporting.measures import METRICS, Measures

USUAL = "ridge-xy"


class Bar(NamedTuple):
    """`share` is of the metric's whole range, from 0 to 1."""

    method: str
    title: str
    figure: str
    share: float


class Glance(NamedTuple):
    experiment: str
    metric: str
    bars: list[Bar]


class Finding(NamedTuple):
    headline: str
    sentences: list[str]
    glances: list[Glance]


def find(experiments: Sequence[Experiment], measures: Measures, leads: Leads) -> Finding:
    scored = [
        one for one in experiments if measures.values(one.name, one.methods[0], one.main_metric)
    ]
    if not scored:
        return Finding("Nothing could be scored", ["No name has two records with an author."], [])
    mapped = [one for one in scored if one.baseline == BASELINE]
    both_ways = [one for one in mapped if {USUAL, BASELINE} <= set(one.methods)]
    if both_ways:
        headline, sentences = _on_direction(both_ways, measures, leads)
    else:
        headline, sentences = _on_the_best(scored[0], measures), []
    sentences += (
        _on_auto(mapped, leads) + _on_search(scored, measures) + _on_names(scored, measures)
    )
    sentences += [_on_migration(one, measures) for one in scored if one.task == "migration"]
    return Finding(headline, sentences, [_glance(one, measures) for one in scored])


def best_method(experiment: Experiment, measures: Measures) -> str:
    metric = experiment.main_metric
    return max(experiment.methods, key=lambda one: measures.mean(experiment.name, one, metric))


def _so_many(part: int, whole: int) -> str:
    if whole == 1:
        return "the one experiment" if part else "no experiment"
    return f"{'all' if part == whole else f'{part} of' if part else 'none of'} {whole} experiments"


def _on_direction(
    experiments: Sequence[Experiment], measures: Measures, leads: Leads
) -> tuple[str, list[str]]:
    def gains(metric: str) -> list[float]:
        return [
            measures.mean(one.name, BASELINE, metric) - measures.mean(one.name, USUAL, metric)
            for one in experiments
        ]

    total, gained = len(experiments), gains("map")
    wins, fewer_hubs = sum(gain > 0 for gain in gained), sum(gain < 0 for gain in gains("n1"))
    clear = sum(leads[one.name, USUAL].high < 0 for one in experiments)
    if not wins:
        headline = "Mapping the labels does not beat mapping the queries here"
    elif not clear:
        headline = "Mapping the labels is not clearly better than mapping the queries here"
    elif wins < total:
        headline = f"Mapping the labels beats mapping the queries in {wins} of {total} experiments"
    else:
        headline = "Mapping the labels beats mapping the queries"
        headline += ", with fewer hubs" if fewer_hubs == total else ""
    return headline, [
        f"{Method(BASELINE).title} maps the labels into the space of the queries, and "
        f"{Method(USUAL).title} does the reverse. The first has the higher MAP in "
        f"{_so_many(wins, total)} ({_span(gained)} points), with a 95% interval above zero in "
        f"{clear or 'none'}. It has the lower N₁ skewness, and so fewer hubs, "
        f"in {fewer_hubs or 'none'}."
    ]


def _on_the_best(experiment: Experiment, measures: Measures) -> str:
    best, metric = best_method(experiment, measures), experiment.main_metric
    figure = f"{measures.mean(experiment.name, best, metric):.{METRICS[metric].decimals}f}"
    verb = "leads with" if experiment.methods[1:] else "reaches"
    named = {"map": "a MAP", "mrr10": "an MRR@10", "f": "a pairwise F"}[metric]
    return f"{experiment.marked(best)} {verb} {named} of {figure} on {experiment.name}"


def _on_auto(experiments: Sequence[Experiment], leads: Leads) -> list[str]:
    ran = [leads[one.name, AUTO] for one in experiments if (one.name, AUTO) in leads]
    ahead, behind = sum(lead.low > 0 for lead in ran), sum(lead.high < 0 for lead in ran)
    sentence = (
        f"The method auto, which picks a mapping inside the training pairs, is ahead of "
        f"{Method(BASELINE).title} in {_so_many(ahead, len(ran))}, behind in "
        f"{behind or 'none'}, and within noise in {len(ran) - ahead - behind or 'none'}."
    )
    return [sentence] if ran else []


def _on_search(experiments: Sequence[Experiment], measures: Measures) -> list[str]:
    gains = [
        measures.mean(one.name, AUTO, "mrr10") - measures.mean(one.name, UNTOUCHED, "mrr10")
        for one in experiments
        if one.task == "retrieval" and {AUTO, UNTOUCHED} <= set(one.methods)
    ]
    if not gains:
        return []
    return [
        f"In search, auto has a higher MRR@10 than the vectors as they come in "
        f"{_so_many(sum(gain > 0 for gain in gains), len(gains))} ({_span(gains)} points)."
    ]


def _on_migration(experiment: Experiment, measures: Measures) -> str:
    old, first, half = (measures.mean(experiment.name, r, "mrr10") for r in (OLD, RERANK, HALF_WAY))
    return (
        f"In {experiment.name}, the new model's queries differ from the old model in MRR@10 by "
        f"{first - old:+z.1f} points on the old index, and by {half - old:+z.1f} half-way."
    )


def _span(gains: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{gain:+z.1f}" for gain in (min(gains), max(gains))))


def _on_names(experiments: Sequence[Experiment], measures: Measures) -> list[str]:
    gains = [
        measures.mean(one.name, "learned", "max_f") - measures.mean(one.name, "idf", "max_f")
        for one in experiments
        if {"learned", "idf"} <= set(one.methods)
    ]
    beaten = sum(
        any(
            measures.mean(one.name, rival, "max_f") >= measures.mean(one.name, "learned", "max_f")
            for rival in one.methods
            if rival.startswith("tfidf")
        )
        for one in experiments
        if "learned" in one.methods
    )
    sentence = (
        "For authors who share a name, the distance learned from cannot-link pairs has a higher "
        f"maximum F than IDF in {_so_many(sum(gain > 0 for gain in gains), len(gains))}."
    ) + (
        f" Plain TF-IDF ties or beats it {f'in {beaten}' if gains[1:] else 'there'}."
        if beaten
        else ""
    )
    return [sentence] if gains else []


def _glance(experiment: Experiment, measures: Measures) -> Glance:
    """The paper's two rivals, if they ran, and the best of all."""
    metric = experiment.main_metric
    rivals = (USUAL, experiment.baseline) if experiment.is_matching else ("idf", "learned")
    rivals = (OLD, HALF_WAY) if experiment.task == "migration" else rivals
    bars = []
    for method in dict.fromkeys([*rivals, best_method(experiment, measures)]):
        if method in experiment.methods:
            mean = measures.mean(experiment.name, method, metric)
            figure, top = f"{mean:.{METRICS[metric].decimals}f}", 1 if metric == "f" else 100
            bars.append(Bar(method, experiment.marked(method), figure, mean / top))
    return Glance(experiment.name, "Pairwise F" if metric == "f" else METRICS[metric].title, bars)
