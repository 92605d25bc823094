"""The register on two real collections, and the wait for a question on a generated one.

python -m benchmarks.author_register FOLDER [accuracy] [waiting]

FOLDER holds university-scopus.csv and pubmed.csv. Answers are simulated from their author ids.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import hubless
from tests.toy_exports import generate_export


def wrong_rows(records: pl.DataFrame) -> np.ndarray:
    """Those whose author is not their person's main one, or whose person is not their author's."""
    sized = records.with_columns(size=pl.len().over("author_id", "person"))
    author, person = (
        pl.col(one) != pl.col(one).sort_by("size", one).last().over(other)
        for one, other in (("author_id", "person"), ("person", "author_id"))
    )
    return sized.select(author | person).to_series().to_numpy()


def kept_ids(path: Path) -> float:
    """The share of the old rows whose `person` stays, when the last year's papers are added."""
    table = pl.read_csv(path, infer_schema=False)
    year = pl.col("^[Yy]ear$")
    old = hubless.disambiguate(table.filter(year < year.max())).records
    new = hubless.disambiguate(table, previous=old).records
    return len(old.join(new, ["record_id", "name", "person"], "semi")) / len(old)


def accuracy(folder: Path, scratch: Path) -> None:
    print("file | F | 25 answers | 50 | B-cubed F | ids kept | right | mean confidence | in tenth")
    for path in (folder / "university-scopus.csv", folder / "pubmed.csv"):
        result, decisions = hubless.disambiguate(path), scratch / path.name
        records, figures = result.records, [result.summary["pooled"]["f"]]
        authors = {row[:2]: row[2] for row in records["record_id", "name", "author_id"].rows()}
        review = hubless.Review(path, decisions)
        for count in range(1, 51):
            question = review.question()
            keys = tuple(question.decision.values())
            review.answer(question, authors[keys[:2]] == authors[keys[2:]])
            if count % 25 == 0:
                figures.append(hubless.disambiguate(path, decisions).summary["pooled"]["f"])
        wrong, confidence = wrong_rows(records), records["confidence"].to_numpy()
        lowest = np.argsort(confidence, kind="stable")[: len(wrong) // 10]
        figures += [result.summary["b_cubed"]["f"], kept_ids(path), 1 - wrong.mean()]
        figures += [confidence.mean(), wrong[lowest].sum() / wrong.sum()]
        print(path.name, *(f"{figure:.3f}" for figure in figures), sep=" | ", flush=True)


def waiting(_: Path, scratch: Path) -> None:
    start = time.process_time()
    review = hubless.Review(generate_export(5000), scratch / "decisions.csv")
    question, first, waits = review.question(), time.process_time() - start, []
    for count in range(10):
        start = time.process_time()
        review.answer(question, count % 2 == 0)
        question = review.question()
        waits.append(time.process_time() - start)
    print(f"5,000 papers: at most {max(waits):.2f} CPU s, {max(waits) / first:.1%} of the start")


if __name__ == "__main__":
    warnings.simplefilter("ignore", hubless.HublessWarning)
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[2:] or ("accuracy", "waiting"):
            {"accuracy": accuracy, "waiting": waiting}[part](Path(sys.argv[1]), Path(temporary))
