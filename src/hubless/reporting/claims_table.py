"""The verdicts as tables, one for each paper."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from hubless.reporting.claims import CLAIMS, OYAMA, SHIGETO, Verdict
from hubless.reporting.measures import METRICS
from hubless.reporting.table import OTHER_DATA, OTHER_DATA_NOTE, Row, Table

PAPERS = {
    SHIGETO: "Shigeto, Suzuki, Hara, Shimbo and Matsumoto (2015), on ridge regression and hubs",
    OYAMA: "Oyama and Tanaka, on learning a distance from cannot-link pairs",
}
HEADER = ["Experiment", "Verdict", "Closest comparison", "Ours", "Published"]


def claims_tables(verdicts: Sequence[Verdict]) -> Iterator[Table]:
    for paper, title in PAPERS.items():
        own = [one for one in verdicts if CLAIMS[one.claim].paper == paper]
        rows, notes = [], []
        for claim, group in groupby(own, lambda one: one.claim):
            rows += [Row(claim), *map(_row, group)]
            notes.append(f"{claim}: {CLAIMS[claim].says}.")
        if any(one.other_data and one.published is not None for one in own):
            notes.append(OTHER_DATA_NOTE)
        yield Table(title, HEADER, rows, notes, [one._asdict() for one in own])


def _row(one: Verdict) -> Row:
    metric = METRICS.get(one.metric or "")

    def both(*figures: float | None) -> str:
        decimals = metric.decimals if metric else 3
        return " vs ".join(f"{figure:z.{decimals}f}" for figure in figures if figure is not None)

    compared = f"{metric.title}, {one.method} vs {one.rival}" if metric else one.metric or ""
    published = "" if one.published is None else both(one.published, one.published_rival)
    mark = OTHER_DATA * bool(published and one.other_data)
    cells = [one.verdict, compared, both(one.ours, one.ours_rival), published + mark]
    return Row(one.experiment or "none in this run", cells)
