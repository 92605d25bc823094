"""`disambiguate`: tell apart the authors who share a name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from hubless.arrays import as_seed
from hubless.encoding.encode import encode
from hubless.errors import InputError, unknown, warn
from hubless.names.authorships import Authorships
from hubless.names.decisions import HEADINGS, read_decisions
from hubless.names.identifiers import name_people, read_previous
from hubless.names.protocol import pooled_scores, summarise_clusters
from hubless.names.questions import as_decision, open_questions
from hubless.names.register import People, Register
from hubless.names.registry import DEFAULT_METHOD, LABEL_FREE, METHODS
from hubless.names.summary import summarise_people
from hubless.names.weighting import number_values

SCORES = ("precision", "recall", "f", "max_f")


@dataclass(frozen=True)
class Disambiguation:
    records: pl.DataFrame
    people: pl.DataFrame
    summary: dict[str, Any]
    changes: pl.DataFrame
    _authorships: Authorships = field(repr=False)
    _found: People = field(repr=False)

    def questions(self, n: int = 1) -> pl.DataFrame:
        """What to ask next, as decisions with no `same`. The first is expected to mend most."""
        pairs = islice(open_questions(self._authorships, self._found), n)
        asked = [as_decision(self._authorships, pair) for pair in pairs]
        return pl.DataFrame(asked, dict.fromkeys(HEADINGS[:4], pl.String))


def disambiguate(
    records: Any,
    decisions: Any = None,
    previous: Any = None,
    *,
    trust_ids: bool = False,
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
    decisions : path or frame, optional
        Rows of `record_a`, `name_a`, `record_b`, `name_b` and `same`, which are obeyed.
    previous : path or frame, optional
        The `records` of an earlier result, whose people keep their ids.
    trust_ids : bool
        Take records with one `author_id` for one person, unless a decision parts them.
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
        A row for each author of each paper, with `name`, `cluster`, `person` and `confidence`.
    people : polars.DataFrame
        A row for each cluster, with its spellings, years, co-authors and doubtful rows.
    summary : dict
        What `--json` prints: the counts for each name and, if there are author ids, the scores.
    changes : polars.DataFrame
        The merges and splits since `previous`.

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
    authorships = Authorships(records, encoding, columns)
    decided, earlier = read_decisions(decisions, authorships), read_previous(previous, authorships)
    register = make_register(authorships, random_state, model, trust_ids, method)
    try:
        asked_for = register.collection.rows_of([names] if isinstance(names, str) else names)
    except InputError as error:
        raise InputError(f"{authorships.source}: {error}") from error
    found = register.resolve(decided.links)
    ids, changes = name_people(authorships.keys, found.clusters, earlier)

    rows, fields = np.flatnonzero(asked_for), authorships.fields
    leaves = register.with_clusters(found).filter(pl.col("row").is_in(rows))
    results = leaves.sort("row").select(
        "row",
        "name",
        pl.Series("cluster", number_values(found.clusters[rows].tolist()) + 1),
        ids.gather(found.clusters[rows]),
        pl.Series("confidence", found.confidence[rows].round(4)),
        mention=authorships.firsts[rows],
    )
    # Scores against the ids that made the clusters would say nothing.
    truth = fields.with_columns(author_id=pl.lit(None, pl.String)) if trust_ids else fields
    by_name = summarise_clusters(truth, leaves)
    summary = {
        "method": method,
        "records": len(rows),
        "clusters": results["cluster"].n_unique(),
        **{score: by_name[score].mean() for score in SCORES if score in by_name.columns},
        **pooled_scores(truth, leaves),
        "repeated_papers": authorships.repeats,
        "decisions": decided.obeyed,
        "decisions_on_absent_records": decided.absent,
        "changes": changes.to_dicts(),
        "names": by_name.to_dicts(),
    }
    if authorships.repeats:
        warn(f"{authorships.repeats:,} entries repeat an earlier paper, and count once.")
    written = authorships.rows[rows].hstack(results.select("cluster", "person", "confidence"))
    found = found._replace(questions=found.questions[asked_for[found.questions].any(axis=1)])
    people = summarise_people(fields, results, changes)
    return Disambiguation(written, people, summary, changes, authorships, found)


def make_register(
    authorships: Authorships,
    seed: int,
    model: str | None,
    trust_ids: bool,
    method: str = DEFAULT_METHOD,
) -> Register:
    fields, links = authorships.fields, authorships.twins.copy()
    if trust_ids:
        known = fields.select("author_id").with_row_index("row").drop_nulls()
        if known.is_empty():
            raise InputError(
                f"{authorships.source}: has no author ids to trust. Give --column "
                "author_id=HEADING, or leave out --trust-ids."
            )
        links += known.select("row", first=pl.col("row").first().over("author_id")).rows()
    embed = (lambda titles: encode(titles, model, precision="float32").matrix) if model else None
    return Register(fields, method, as_seed(seed) % 2**32, embed, links)
