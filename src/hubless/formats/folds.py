"""The workflow's tables of pairs, splits and scores. All numbers are rows of the two spaces."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hubless.formats.artefacts import Notes, read_table, write_table


class PairRows(NamedTuple):
    source: np.ndarray
    target: np.ndarray

    def only(self, rows: np.ndarray) -> "PairRows":
        return PairRows(self.source[rows], self.target[rows])


class Fold(NamedTuple):
    train: PairRows
    test: PairRows


class FoldScores(NamedTuple):
    """
    queries     the rows that were asked
    top         (queries, 10) the best labels of each
    right       the test pairs, sorted by query
    ranks       the rank of each of those
    candidates  how many labels were ranked
    """

    queries: np.ndarray
    top: np.ndarray
    right: PairRows
    ranks: np.ndarray
    candidates: int


def write_pairs(path: str, pairs: PairRows, test: np.ndarray | None, notes: Notes) -> None:
    """`test` marks the test pairs, where the split is fixed."""
    fixed = {} if test is None else {"test": test}
    write_table(path, pa.table({**pairs._asdict(), **fixed}), notes)


def read_pair_rows(path: str) -> tuple[PairRows, np.ndarray | None]:
    table = read_table(path)
    test = table["test"].to_numpy() if "test" in table.column_names else None
    return PairRows(table["source"].to_numpy(), table["target"].to_numpy()), test


def write_folds(path: str, folds: Sequence[Fold], notes: Notes) -> None:
    parts = []
    for number, fold in enumerate(folds):
        for is_test, pairs in ((False, fold.train), (True, fold.test)):
            numbers, tests = (np.full(len(pairs.source), value) for value in (number, is_test))
            parts.append(pa.table({"fold": numbers, **pairs._asdict(), "test": tests}))
    write_table(path, pa.concat_tables(parts), notes)


def read_folds(path: str) -> Iterator[Fold]:
    table = read_table(path)
    fold, test = table["fold"].to_numpy(), table["test"].to_numpy()
    pairs = PairRows(table["source"].to_numpy(), table["target"].to_numpy())
    for number in np.unique(fold):
        yield Fold(pairs.only((fold == number) & ~test), pairs.only((fold == number) & test))


def write_scores(path: str, folds: Sequence[FoldScores], notes: Notes) -> None:
    """One row for each query of each fold."""
    parts = []
    for number, (queries, top, right, ranks, candidates) in enumerate(folds):
        starts = np.append(np.searchsorted(right.source, queries), len(ranks))
        columns = {
            "fold": np.full(len(queries), number),
            "query": queries,
            "top": pa.ListArray.from_arrays(np.arange(len(top) + 1) * top.shape[1], top.ravel()),
            "answers": pa.ListArray.from_arrays(starts, right.target),
            "ranks": pa.ListArray.from_arrays(starts, ranks),
            "candidates": np.full(len(queries), candidates),
        }
        parts.append(pa.table(columns))
    write_table(path, pa.concat_tables(parts), notes)


def read_scores(path: str) -> Iterator[FoldScores]:
    table = read_table(path)
    counts = np.bincount(table["fold"].to_numpy())
    for start, count in zip(np.cumsum(counts) - counts, counts, strict=True):
        part = table.slice(start, count)
        queries = part["query"].to_numpy()
        top, answers, ranks = (part[name].combine_chunks() for name in ("top", "answers", "ranks"))
        asked = np.repeat(queries, np.diff(answers.offsets.to_numpy()))
        top, answers, ranks = (column.flatten().to_numpy() for column in (top, answers, ranks))
        right, candidates = PairRows(asked, answers), part["candidates"][0].as_py()
        yield FoldScores(queries, top.reshape(count, -1), right, ranks, candidates)
