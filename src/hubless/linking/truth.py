"""Scoring links against the right ones."""

from typing import Any

import numpy as np

from hubless.formats.cells import Table
from hubless.formats.pairs import pair_rows
from hubless.formats.paths import check_inputs
from hubless.linking.assignment import Links


def true_links(truth: Any, tables: tuple[Table, Table], encoding: str | None = None) -> np.ndarray:
    """Each as its left row times the length of the right table, plus its right row."""
    check_inputs(truth)
    headings = [table.key_heading for table in tables]
    pairs = pair_rows(truth, tables[0].keys, tables[1].keys, headings, encoding=encoding)
    return pairs.source * len(tables[1].keys) + pairs.target


def is_true(links: Links, answers: np.ndarray) -> np.ndarray:
    return np.isin(links.queries.astype(np.int64) * links.shape[1] + links.labels, answers)


def score_links(links: Links, answers: np.ndarray) -> dict[str, float]:
    right, made = 100 * int(is_true(links, answers).sum()), len(links.queries)
    return {
        "precision": right / max(made, 1),
        "recall": right / len(answers),
        "f1": 2 * right / (made + len(answers)),
    }
