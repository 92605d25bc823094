"""`disambiguate`: tell apart the authors who share a name."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from hubless.arrays import as_seed
from hubless.encoding.encode import encode
from hubless.errors import InputError, unknown, warn
from hubless.formats.inputs import as_file, is_frame, is_path
from hubless.formats.paths import check_inputs
from hubless.formats.records import join_records, read_records
from hubless.names.profiles import DOUBTFUL_HEIGHT
from hubless.names.protocol import cluster_records, summarise_clusters
from hubless.names.registry import DEFAULT_METHOD, LABEL_FREE, METHODS
from hubless.names.summary import doubtful_rows, summarise_people

SCORES = ("precision", "recall", "f", "max_f")


class Disambiguation(NamedTuple):
    records: pl.DataFrame
    people: pl.DataFrame
    summary: dict[str, Any]


def disambiguate(
    records: Any,
    *,
    method: str = DEFAULT_METHOD,
    random_state: int = 0,
    names: Sequence[str] | str = (),
    columns: Mapping[str, str] | None = None,
    model: str | None = None,
    encoding: str | None = None,
) -> Disambiguation:
    """Give each author of each paper a cluster, one for each person found. It needs no labels.

    Parameters
    ----------
    records : path or frame, or a list of them
        A table, a database's export, RIS, MEDLINE, BibTeX or DBLP's XML, in `encoding`.
    method : str
        How to cluster. `random_state` seeds its random choices.
    names : list of str, optional
        Report only on these names, such as "W. Wang". The other records are still evidence.
    columns : dict, optional
        The heading of each field whose heading is unusual, as in {"authors": "Writers"}.
    model : str, optional
        Also compare the titles by this pretrained text model.

    Returns
    -------
    records : polars.DataFrame
        A row for each author of each paper, with `name` and `cluster`.
    people : polars.DataFrame
        A row for each cluster, with its spellings, years, co-authors and doubtful rows.
    summary : dict
        What `--json` prints: the counts for each name and, if there are author ids, the scores.

    Examples
    --------
    >>> result = hubless.disambiguate("examples/records.csv")
    >>> result.people.height == result.records["cluster"].n_unique()
    True
    """
    if method not in LABEL_FREE:
        reason = f"{method} learns from author_id, so only the workflow runs it: "
        raise InputError(reason * (method in METHODS) + unknown("method", method, LABEL_FREE))
    if model and method != DEFAULT_METHOD:
        raise InputError(f"only the method {DEFAULT_METHOD} uses a model. Leave out one of them.")
    tables = list(records) if isinstance(records, list | tuple) else [records]
    if not tables or not all(is_path(table) or is_frame(table) for table in tables):
        raise InputError("records must be a path or a frame, or a list of them.")
    check_inputs(*tables)

    sources, parts = [], []
    for number, table in enumerate(tables):
        with as_file(table, f"records[{number}]") as file:
            sources.append(str(file))
            parts.append(read_records(file, encoding=encoding, columns=columns))
    rows, fields = join_records(sources, parts)
    embed = (lambda titles: encode(titles, model).matrix) if model else None
    only, source = [names] if isinstance(names, str) else names, ", ".join(sources)
    try:
        clusters = cluster_records(fields, method, as_seed(random_state) % 2**32, only, embed)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error

    # Only the default method's heights are probabilities.
    doubtful = doubtful_rows(clusters, DOUBTFUL_HEIGHT) if method == DEFAULT_METHOD else None
    in_order, by_name = clusters.sort("row"), summarise_clusters(fields, clusters)
    summary = {
        "method": method,
        "records": clusters.height,
        "clusters": clusters["cluster"].n_unique(),
        **{score: by_name[score].mean() for score in SCORES if score in by_name.columns},
        "names": by_name.to_dicts(),
    }
    rows = _without_cluster_column(rows, source)[in_order["row"]].with_columns(in_order["cluster"])
    return Disambiguation(rows, summarise_people(fields, clusters, doubtful), summary)


def _without_cluster_column(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """Spreadsheets and databases take `Cluster` and `cluster` for one column."""
    for old in [heading for heading in rows.columns if heading.lower() == "cluster"]:
        kept = f"previous_{old}"
        while kept in rows.columns:
            kept = f"previous_{kept}"
        warn(f"{source} already has a column {old}, which is kept as {kept}.")
        rows = rows.rename({old: kept})
    return rows
