"""What a dry run says of the time, memory and disk that its jobs will need."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hubless.pipeline.resources import TIME_MARGIN, Need, request

COSTLY = ("download", "tokenise", "word2vec", "encode", "fit")
_ROW = "{:<12}{:>6}{:>11}{:>16}{:>17}{:>10}"


class Planned(NamedTuple):
    rule: str
    need: Need
    threads: int
    disk: float | None  # the megabytes of its outputs; None for a download of unknown size


def show_estimate(jobs: Sequence[Planned], substitutes: Mapping[str, str]) -> None:
    """`substitutes` are the sources in use, by the first choice that each one replaces."""
    if not jobs:
        return
    by_rule = defaultdict(list)
    for job in jobs:
        by_rule[job.rule if job.rule in COSTLY else "all others"].append(job)
    header = ("Expected", "jobs", "CPU hours", "longest, hours", "most memory, GB", "disk, GB")
    rows = [_row(rule, by_rule[rule]) for rule in [*COSTLY, "all others"] if rule in by_rule]
    lines = [_ROW.format(*row) for row in [header, *rows, _row("total", jobs)]]
    if unknown := sum(job.disk is None for job in jobs):
        lines.append(f"Downloads of unknown size, left out with the work on them: {unknown}.")
    lines += [f"Substitute for {first}: {used}" for first, used in substitutes.items()]
    print("", *lines, sep="\n", file=sys.stderr)


def _row(name: str, jobs: Sequence[Planned]) -> tuple[str, ...]:
    hours = [job.need.minutes / TIME_MARGIN / 60 for job in jobs]
    cpu = sum(each * job.threads for each, job in zip(hours, jobs, strict=True))
    memory = max(request(job.need)[0] for job in jobs)
    figures = cpu, max(hours), memory / 1000, sum(job.disk or 0 for job in jobs) / 1000
    return name, str(len(jobs)), *(f"{figure:,.1f}" for figure in figures)
