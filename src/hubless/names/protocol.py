"""Draw records, cluster them and score the clusters: the steps of the workflow and the command.

`fields` is always a frame with the String columns record_id, name, author_id, coauthors, title,
venue and year, and perhaps affiliation, email, orcid, keywords and abstract.
"""

import numpy as np
import polars as pl

from hubless.errors import InputError, require_choice
from hubless.formats.records.papers import FIELDS
from hubless.names.collection import Embed, rows_by_name
from hubless.names.people import Person, parse_name, parse_names
from hubless.names.register import Register
from hubless.names.registry import DEFAULT_METHOD, METHODS
from hubless.names.scores import b_cubed_scores, pairwise_scores, scores_at_every_cut


def draw_records(
    fields: pl.DataFrame,
    names: int | list[str] | None = None,
    records_per_name: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """The rows, in order, of so many random names or of those listed. None takes all.

    Random names come from those that have `records_per_name` records, or failing that the largest.
    """
    if names is None and records_per_name is None:
        return np.arange(fields.height)
    rng = np.random.default_rng(seed)
    blocks = rows_by_name(_people(fields))
    if isinstance(names, int):
        if names > len(blocks):
            raise InputError(f"{names} names are asked for, and the records have {len(blocks)}.")
        shuffled = [str(name) for name in rng.permutation(list(blocks))]
        chosen = sorted(shuffled, key=lambda name: -min(len(blocks[name]), records_per_name or 2))
        chosen = chosen[:names]
    elif names is None:
        chosen = list(blocks)
    else:
        chosen = list(dict.fromkeys(parse_name(name).block.title() for name in names))
        if missing := [name for name in chosen if name not in blocks]:
            raise InputError(f"no record has the name {', '.join(missing)}. Check `names`.")
    drawn = [rng.permutation(blocks[name])[:records_per_name] for name in chosen]
    return np.sort(np.concatenate([np.empty(0, int), *drawn]))


def abbreviate_names(fields: pl.DataFrame) -> pl.DataFrame:
    """The slides' set-up for DBLP: the full name becomes the truth, and only `J. Smith` is seen.

    Where others have an `author_id`, a record without one is of nobody known, and is left out.
    """
    if fields["author_id"].is_null().all():
        fields = fields.with_columns(author_id="name")
    fields = fields.drop_nulls("author_id").select(c for c in fields.columns if c in FIELDS)
    short = [person.block.title() for person in _people(fields)]
    return fields.with_columns(name=pl.Series(short, dtype=pl.String))


def cluster_records(
    fields: pl.DataFrame, method: str = DEFAULT_METHOD, seed: int = 0, embed: Embed | None = None
) -> pl.DataFrame:
    """Cluster each name's records. The result has a row for each record:

    row      its position in `fields`
    name     its abbreviated name, or null
    cluster  the cluster chosen without labels: from 1, in order of first appearance in `fields`
    height   where it joins the row above in its name's dendrogram; infinite where it never does

    The default method also weighs the vectors that `embed` gives the titles.
    """
    require_choice("method", method, METHODS)
    if fields.is_empty():
        return pl.DataFrame(schema={"row": int, "name": str, "cluster": int, "height": float})
    register = Register(fields, method, seed, embed)
    return register.with_clusters(register.resolve())


def _people(fields: pl.DataFrame) -> list[Person]:
    names = fields["name"].fill_null("")
    people = parse_names(names.unique(maintain_order=True))
    return [people[name] for name in names]


def score_clusters(
    fields: pl.DataFrame, clusters: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Scores [name, metric, value] and precision-recall curves [name, recall, precision].

    `precision`, `recall` and `f` are those of the clusters, and `max_f` is the best F over all cuts
    of the dendrogram. A name is scored if two or more of its records have an author_id.
    """
    labelled = clusters.with_columns(author=_author_numbers(fields)[clusters["row"]]).filter(
        pl.col("name").is_not_null() & ((pl.col("author") >= 0).sum().over("name") > 1)
    )
    authors, found, heights = (labelled[key].to_numpy() for key in ("author", "cluster", "height"))
    scores: list[tuple[str, str, float]] = []
    curves: list[tuple[str, float, float]] = []
    start = 0
    for name, size in labelled.group_by("name", maintain_order=True).len().iter_rows():
        block = slice(start, start := start + size)
        cuts = scores_at_every_cut(authors[block], heights[block])
        flat = pairwise_scores(authors[block], found[block])._asdict() | {"max_f": cuts.f.max()}
        scores += [(name, metric, float(value)) for metric, value in flat.items()]
        curves += zip([name] * len(cuts.f), cuts.recall, cuts.precision, strict=True)
    return (
        pl.DataFrame(scores, {"name": str, "metric": str, "value": float}, orient="row"),
        pl.DataFrame(curves, {"name": str, "recall": float, "precision": float}, orient="row"),
    )


def pooled_scores(fields: pl.DataFrame, clusters: pl.DataFrame) -> dict[str, dict[str, float]]:
    """Over all records at once, so that a prolific person weighs more, under whatever names."""
    authors = _author_numbers(fields)[clusters["row"]].to_numpy()
    measures = {"pooled": pairwise_scores, "b_cubed": b_cubed_scores}
    found = clusters["cluster"].to_numpy()
    return {
        name: {key: float(value) for key, value in measure(authors, found)._asdict().items()}
        for name, measure in measures.items()
        if np.count_nonzero(authors >= 0) > 1
    }


def _author_numbers(fields: pl.DataFrame) -> pl.Series:
    return fields["author_id"].rank("dense").cast(pl.Int64).fill_null(-1)


def summarise_clusters(fields: pl.DataFrame, clusters: pl.DataFrame) -> pl.DataFrame:
    """Each name's records and clusters, largest first, with its scores if any name has them."""
    by_name = clusters.drop_nulls("name").group_by("name")
    names = by_name.agg(records=pl.len(), clusters=pl.col("cluster").n_unique())
    scores, _ = score_clusters(fields, clusters)
    if scores.height:
        names = names.join(scores.pivot("metric", index="name"), on="name", how="left")
    return names.sort("records", "name", descending=[True, False])
