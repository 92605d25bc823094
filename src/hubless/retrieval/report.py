"""What a `Retriever` compared, what it chose and why, as the rows of a table."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from hubless.arrays import evenly_spaced
from hubless.matching.one_space import DO_NOTHING
from hubless.matching.selection.comparison import paired_interval
from hubless.retrieval.choosing import DEFAULT, MAX_QUERIES, MIN_AGREEING, Choice
from hubless.retrieval.corpus import Corpus, Queries
from hubless.retrieval.fusion import PRIOR_RANGE, best
from hubless.retrieval.tables import CONTENT, ENDS

Row = dict[str, Any]
SCHEMA: dict[str, Any] = dict.fromkeys(("topic", "subject", "note"), str) | {"chosen": bool}
SCHEMA |= dict.fromkeys(("weight", "ndcg10", "low", "high", "lead", "lead_low", "lead_high"), float)
HUBS_LISTED = 5
BY_ANSWERS = "It was clearly the best on the answers."


def as_table(rows: list[Row]) -> pl.DataFrame:
    return pl.DataFrame([dict.fromkeys(SCHEMA) | row for row in rows], SCHEMA)


def report_on(choice: Choice, plain: Corpus, sample: Queries | None) -> list[Row]:
    counts = plain.documents[ENDS].list.len()
    note = f"{len(counts):,} documents, of which {(counts > 1).sum():,} are split into passages."
    rows = [{"topic": "model", "subject": plain.model.record.origins["target"].model, "note": note}]
    rows += [_on_dense(choice, sample), _on_words(choice, sample), *_on_accuracy(choice)]
    return rows + list(_on_hubs(plain, sample)) if sample else rows


def _on_dense(choice: Choice, sample: Queries | None) -> Row:
    model = choice.corpus.model
    if sample is None:
        note = "There is no sample of queries to learn the hubs from."
    elif model.record.pairs:
        note = BY_ANSWERS
    else:
        note = f"Because {model.record.reason}."
    name = "cosine" if model.method == DO_NOTHING else str(model.method)
    return {"topic": "dense", "subject": name, "chosen": True, "note": note}


def _on_words(choice: Choice, sample: Queries | None) -> Row:
    corpus, fusion, agreement = choice[:3]
    if not corpus.language:
        return {"topic": "words", "subject": "none", "weight": 0.0, "note": "They are turned off."}
    note = "A query's length sets the weight, from {} to {}.".format(*PRIOR_RANGE)
    if fusion.trust == 1:
        note = BY_ANSWERS
    elif agreement and agreement.agreeing >= MIN_AGREEING:
        better = "the embeddings" if agreement.delta > 0 else "the words"
        note = (
            f"The first hits of {better} are the ones that the other view confirms more "
            f"(δ = {agreement.delta:+.2f} ± {2 * agreement.error:.2f}). That is not accuracy."
        )
    elif agreement:
        note += " The two views agree on too few of the sample's queries to say more."
    weight = None
    if sample:
        _, lengths, known = corpus.words.ask(sample.texts[:MAX_QUERIES])
        weight = float(fusion.weights(lengths, known).mean())
        note += (
            f" The documents have {known.sum() / max(1, lengths.sum()):.0%} of the sample's words."
        )
    subject = f"BM25, {corpus.language}"
    return {"topic": "words", "subject": subject, "chosen": True, "weight": weight, "note": note}


def _on_accuracy(choice: Choice) -> Iterator[Row]:
    """`lead` is that of the choice over the row."""
    if not choice.ndcg:
        return
    own = choice.ndcg[choice.chosen]
    groups = np.arange(len(own))
    rivals = [name for name in choice.ndcg if isinstance(name, str) and name != choice.chosen]
    for name in (*rivals, choice.chosen):
        values, is_chosen = choice.ndcg[name], name == choice.chosen
        low, high = paired_interval(values, groups, seed=0)
        row = {
            "topic": "accuracy",
            "subject": "hubless" if is_chosen else name,
            "chosen": is_chosen,
        }
        row |= {"ndcg10": float(values.mean()), "low": low, "high": high}
        if not is_chosen:
            low, high = paired_interval(own - values, groups, seed=0)
            yield row | {"lead": float((own - values).mean()), "lead_low": low, "lead_high": high}
        else:
            tuned = " They also chose the settings, which flatters a little." * (name != DEFAULT)
            yield row | {"note": f"On {len(own):,} queries, each held out of the fit.{tuned}"}


def _on_hubs(plain: Corpus, sample: Queries) -> Iterator[Row]:
    some = sample.only(evenly_spaced(len(sample.texts), MAX_QUERIES))
    top = np.vstack([best(views.dense, 10) for _, views in plain.views(some)])
    counts = np.bincount(top.ravel(), minlength=len(plain.documents))
    for row in np.argsort(-counts, kind="stable")[:HUBS_LISTED].tolist():
        text = textwrap.shorten(plain.documents[CONTENT][row][:400], 100, placeholder=" …")
        note = f"In the cosine's top 10 for {counts[row]:,} of {len(top):,} queries: {text}"
        yield {"topic": "hub", "subject": plain.documents["key"][row], "note": note}
