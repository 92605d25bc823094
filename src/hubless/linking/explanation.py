"""Links as a table that a person can check: both rows, the evidence, and the runner-up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from hubless.formats.cells import Table
from hubless.lexical.tfidf import ranks_within
from hubless.linking.comparison import View
from hubless.linking.weights import Evidence


def shares_by_name(views: Sequence[View], parts: np.ndarray) -> dict[str, np.ndarray]:
    """By name, the columns of `parts`, scaled so that each row's absolute values add up to 1."""
    names = np.array([view.name for view in views])
    sums = {name: np.nansum(parts[:, names == name], axis=1) for name in map(str, names)}
    total = sum(map(np.abs, sums.values()))
    return {name: part / total for name, part in sums.items()}


def describe(
    tables: tuple[Table, Table],
    evidence: Evidence,
    views: Sequence[View],
    chosen: np.ndarray,
    confidence: np.ndarray,
) -> pl.DataFrame:
    def cells(values: list[str], rows: np.ndarray) -> pl.Series:
        return pl.Series(values, dtype=pl.String).gather(rows)

    (left, right), links = tables, evidence.links
    made = links.only(chosen)
    frame: dict[str, Any] = {
        "left": cells(left.keys, made.queries),
        "right": cells(right.keys, made.labels),
        "confidence": confidence,
    }
    for heading in left.columns | right.columns:
        for side, table, rows in (("left", left, made.queries), ("right", right, made.labels)):
            if heading in table.columns:
                frame[f"{side}_{heading}"] = cells(table.columns[heading], rows)
    shares = shares_by_name(views, (evidence.corrected[chosen] * evidence.weights).astype(float))
    frame |= {f"share_{name}": share.round(3) + 0.0 for name, share in shares.items()}
    frame["score"] = made.scores.round(3)

    others = links.only(np.setdiff1d(np.arange(len(links.scores)), chosen, assume_unique=True))
    best = others.only(ranks_within(others.queries, others.scores) == 0)
    runners_up = {
        "left": cells(left.keys, best.queries),
        "runner_up": cells(right.keys, best.labels),
        "runner_up_score": best.scores.round(3),
    }
    return pl.DataFrame(frame).join(pl.DataFrame(runners_up), "left", "left", maintain_order="left")
