"""Draw records, cluster them and score the clusters: the steps of the workflow and the command.

`fields` is always a frame with the String columns record_id, name, author_id, coauthors, title,
venue and year, and perhaps affiliation, email, orcid, keywords and abstract.
"""

from collections.abc import Sequence
from importlib import import_module

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hubless.errors import InputError, require_choice, warn
from hubless.formats.records.papers import FIELDS
from hubless.names.collection import Collection, Embed, rows_by_name
from hubless.names.people import Person, parse_name, parse_names
from hubless.names.registry import DEFAULT_METHOD, METHODS
from hubless.names.scores import pairwise_scores, scores_at_every_cut
from hubless.names.weighting import number_values
from hubless.progress import report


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
    fields: pl.DataFrame,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    only: Sequence[str] = (),
    embed: Embed | None = None,
) -> pl.DataFrame:
    """Cluster each name's records, or those of the names in `only`. A row for each such record:

    row      its position in `fields`
    name     its abbreviated name, or null
    cluster  the cluster chosen without labels: from 1, in order of first appearance in `fields`
    height   where it joins the row above in its name's dendrogram; infinite where it never does

    The default method also weighs the vectors that `embed` gives the titles.
    """
    require_choice("method", method, METHODS)
    if not METHODS[method].uses_labels:
        fields = fields.drop("author_id")
    report("Reading names and words")
    collection = Collection(fields, METHODS[method].max_records, only, embed)
    module, function = METHODS[method].function.split(":")
    trees = getattr(import_module(f"hubless.names.{module}"), function)(collection, seed)

    n = fields.height
    # Until a tree says otherwise a record is alone, at the end of its name.
    labels, position, height = n + np.arange(n), np.full(n, n), np.full(n, np.inf)
    done, total = 0, sum(map(len, collection.blocks.values()))
    for name, tree in trees:
        rows = collection.blocks[name][tree.order]
        labels[rows], height[rows] = done + tree.clusters, tree.heights
        position[rows] = np.arange(done, done := done + len(rows))
        report("Clustering records", done, total)

    titles = [person.block.title() or None for person in collection.persons]
    names = pl.Series(titles, dtype=pl.String).gather(collection.authors)
    nameless = names.null_count()
    for count, lack in ((nameless, "name"), (n - total - nameless, "co-author, title or venue")):
        if count and not only:
            warn(f"{count:,} of {n:,} records have no {lack}; each is a cluster of its own.")
    rows = np.flatnonzero(collection.asked_for)
    numbers = number_values(_join_identities(collection, labels)[rows].tolist()) + 1
    columns = {"row": rows, "name": names[rows], "cluster": numbers, "height": height[rows]}
    clusters = pl.DataFrame(columns)
    return clusters.sort("name", pl.Series(position[rows]), "row", nulls_last=True)


def _join_identities(collection: Collection, labels: np.ndarray) -> np.ndarray:
    """One ORCID is one person, under whatever name, and an organisation's name is one author."""
    organisations = np.array([person.is_organisation for person in collection.persons], bool)
    by_name = np.where(organisations[collection.authors], collection.authors + 1, 0)
    for keys in (collection.orcids, by_name):
        known = np.flatnonzero(keys)
        if len(known):
            size = labels.max() + 1
            ends = (labels[known], size + keys[known])
            shape = (size + keys.max() + 1,) * 2
            links = sparse.coo_array((np.ones(len(known)), ends), shape)
            labels = connected_components(links, directed=False)[1][labels]
    return labels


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
    codes = fields["author_id"].rank("dense").cast(pl.Int64).fill_null(-1)
    labelled = clusters.with_columns(author=codes.gather(clusters["row"])).filter(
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


def summarise_clusters(fields: pl.DataFrame, clusters: pl.DataFrame) -> pl.DataFrame:
    """Each name's records and clusters, largest first, with its scores if any name has them."""
    by_name = clusters.drop_nulls("name").group_by("name")
    names = by_name.agg(records=pl.len(), clusters=pl.col("cluster").n_unique())
    scores, _ = score_clusters(fields, clusters)
    if scores.height:
        names = names.join(scores.pivot("metric", index="name"), on="name", how="left")
    return names.sort("records", "name", descending=[True, False])
