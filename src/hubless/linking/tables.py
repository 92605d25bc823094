"""`link`: the rows of two tables that describe the same thing."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from hubless import progress
from hubless.arrays import unit_length
from hubless.encoding.encode import encode
from hubless.errors import InputError
from hubless.formats.cells import Table, read_cells
from hubless.formats.paths import check_output
from hubless.formats.spreadsheets import check_ending, write_rows
from hubless.formats.streams import StrPath
from hubless.linking.calibration import choose, confidences, signs_of
from hubless.linking.columns import Pairing, joined_column, pair_headings, row_texts
from hubless.linking.comparison import View, compare
from hubless.linking.explanation import describe, shares_by_name
from hubless.linking.one_to_one import check_min_confidence
from hubless.linking.truth import is_true, score_links, true_links
from hubless.linking.weights import Evidence, weigh


def link(left: Any, right: Any, model: StrPath | None = None, **options: Any) -> pl.DataFrame:
    """Find the rows of two tables that describe the same thing, with no labelled examples.

    Parameters
    ----------
    left, right, model, **options
        As for `Linkage`, which also gives the weights that were learned.

    Returns
    -------
    polars.DataFrame
        A row for each link: the keys `left` and `right`, the `confidence`, the cells of both rows,
        each column's share of the evidence, and the runner-up. A row with no partner is left out.

    Examples
    --------
    >>> links = hubless.link("examples/shops/north.csv", "examples/shops/south.csv")
    >>> links.columns[:3]
    ['left', 'right', 'confidence']
    """
    return Linkage(left, right, model, **options).links


class Linkage:
    """The links between two tables, and what was learned on the way.

    Parameters
    ----------
    left, right : path or frame
        Tables with a header. A column such as `id` gives the keys, which are otherwise row numbers.
    model : str or path, optional
        A pretrained text model, to compare the rows by meaning too. It needs the extra `encode`.
    columns : list of str or dict, optional
        The columns to compare, each as a heading or as "LEFT=RIGHT". By default all are used.
    many : bool
        Let several left rows share a right row.
    min_confidence : float
        Leave out the links whose confidence is below this.
    truth : path, frame or list of pairs, optional
        The right links, as pairs of keys. They are used only for `scores`.
    key_column : str or (str, str), optional
        The column of keys in both tables or in each, or "none" for row numbers.
    encoding : str, optional
        The encoding of files that are not UTF-8.
    output : str or path, optional
        Write `links` to this .csv, .tsv or .parquet file.

    Attributes
    ----------
    links : polars.DataFrame
        What `link` returns. With `truth`, its column `correct` says which links are in it.
    weights : dict
        Each column's share of the weight.
    shape : (int, int)
        How many rows the two tables have.
    scores : dict or None
        With `truth`: `precision`, `recall` and `f1`, in percent.

    Examples
    --------
    >>> shops = "examples/shops/north.csv", "examples/shops/south.csv"
    >>> hubless.Linkage(*shops, truth="examples/shops/truth.tsv").scores["f1"] > 90
    True
    """

    links: pl.DataFrame
    weights: dict[str, float]
    shape: tuple[int, int]
    scores: dict[str, float] | None

    def __init__(
        self,
        left: Any,
        right: Any,
        model: StrPath | None = None,
        *,
        columns: Pairing | None = None,
        many: bool = False,
        min_confidence: float = 0.5,
        truth: Any = None,
        key_column: str | Sequence[str] | None = None,
        encoding: str | None = None,
        output: StrPath | None = None,
    ) -> None:
        check_min_confidence(min_confidence)
        if output is not None:
            check_ending(output)
            check_output(Path(output), left, right, truth, kind="a table")
        tables = read_tables(left, right, key_column, encoding)
        answers = None if truth is None else true_links(truth, tables, encoding)
        evidence, views = find_evidence(tables, columns, model, many)
        chosen = choose(evidence, many)
        confidence = confidences(signs_of(evidence, views, chosen, many))
        chosen, confidence = (part[confidence >= min_confidence] for part in (chosen, confidence))

        self.shape = evidence.links.shape
        shares = shares_by_name(views, evidence.weights[None])
        self.weights = {name: float(share[0]) for name, share in shares.items()}
        self.links = describe(tables, evidence, views, chosen, confidence)
        self.scores = None
        if answers is not None:
            made = evidence.links.only(chosen)
            self.scores = score_links(made, answers)
            self.links = self.links.insert_column(3, pl.Series("correct", is_true(made, answers)))
        if output is not None:
            write_rows(output, self.links)


def read_tables(
    left: Any, right: Any, key_column: str | Sequence[str] | None, encoding: str | None = None
) -> tuple[Table, Table]:
    keys = [key_column] if isinstance(key_column, str) else list(key_column or [""])
    if len(keys) > 2:
        raise InputError(f"--key-column is given {len(keys)} times. Give it once, or twice.")
    return (
        read_cells(left, "left", keys[0] or None, encoding),
        read_cells(right, "right", keys[-1] or None, encoding),
    )


def find_evidence(
    tables: tuple[Table, Table], pairing: Pairing | None, model: StrPath | None, many: bool
) -> tuple[Evidence, list[View]]:
    left, right = tables
    headings = pair_headings(left, right, pairing)
    columns = [joined_column(one, left.columns[one], right.columns[two]) for one, two in headings]
    rows = list(chain(*row_texts(tables, pairing)))
    # The vector of a row with no text is never used.
    embedded = None if model is None else unit_length(encode([t or "-" for t in rows], model)[1])
    links, views = compare(columns, rows, len(left.keys), embedded)
    progress.report("learning the columns' weights")
    return weigh(links, views, many), views
