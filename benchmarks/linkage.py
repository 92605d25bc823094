"""`hubless link` beside TF-IDF and Splink, and how its time grows.

python -m benchmarks.linkage accuracy|splink|calibrate|scale [../shared/data/linkage]
"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import hubless
from benchmarks.harness import in_fresh_process
from benchmarks.link_tables import REAL, Tables, parts, people, read_real
from hubless.linking.baseline import tfidf_links
from hubless.linking.calibration import COEFFICIENTS, choose, confidences, signs_of
from hubless.linking.columns import row_texts
from hubless.linking.tables import find_evidence, read_tables
from hubless.linking.truth import is_true, score_links, true_links


def accuracy(real: dict[str, Tables]) -> None:
    for name, (left, right, truth) in real.items():
        linkage, tables = hubless.Linkage(left, right, truth=truth), read_tables(left, right, None)
        sure = linkage.links.filter(pl.col("confidence") > 0.9)["correct"]
        print(f"{name}: F1 {linkage.scores['f1']:.1f}; {sure.mean():.1%} of {len(sure)} over 0.9")
        for columns in (None, ["title"]):
            f1 = score_links(tfidf_links(*row_texts(tables, columns)), true_links(truth, tables))
            print(f"  TF-IDF and Hungarian on {columns or 'all columns'}: {f1['f1']:.1f}")
    for one, other in zip(REAL, REAL[1:] + REAL[:1], strict=True):
        links = hubless.link(real[one].left, real[other].right)
        print(f"unrelated, {one} and {other}: {len(links)} links")


def splink(real: dict[str, Tables]) -> None:
    """Unsupervised, on pairs that share a rare word of the title. It needs `splink` 5.

    Texts are compared by their first 20 words. Links are kept one to one, the likeliest first.
    """
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    for name, (left, right, truth) in real.items():
        columns, database = left.columns[1:], DuckDBAPI()
        numbers = pl.col({"price", "year"} & set(columns))
        words = pl.exclude("id", "price", "year").str.to_lowercase().str.extract_all(r"\w+")
        sides = [
            side.with_columns(
                numbers.cast(pl.Float64, strict=False), words.list.head(20).list.unique()
            )
            for side in (left, right)
        ]
        counts = Counter(word for side in sides for title in side["title"] for word in title)
        is_rare = pl.element().is_in([word for word in counts if counts[word] <= 100])
        sides = [side.with_columns(rare=pl.col("title").list.filter(is_rare)) for side in sides]
        block = block_on("rare", arrays_to_explode=["rare"])
        settings = SettingsCreator(
            "link_only",
            [_splink_comparison(one, sides[0][one].dtype.is_numeric()) for one in columns],
            [block],
            unique_id_column_name="id",
            probability_two_random_records_match=0.8 / max(len(left), len(right)),
        )
        tables = [
            database.register(side.to_arrow(), dataset_display_name=label)
            for side, label in zip(sides, "ab", strict=True)
        ]
        linker = Linker(tables, settings, log_level="ERROR")
        linker.training.estimate_u_using_random_sampling(1e6, seed=1)
        shared = "len(list_intersect(l.rare, r.rare)) > 0"
        linker.training.estimate_parameters_using_expectation_maximisation(shared)
        found = pl.DataFrame(linker.inference.predict(0.001).as_pyarrow_table())
        found = found.sort("match_probability", "id_l", "id_r", descending=True)
        taken, chances, hits, truth = set(), [], [], set(truth)
        for one, other, chance in found.select("id_l", "id_r", "match_probability").rows():
            if taken.isdisjoint(ends := {(0, one), (1, other)}):
                taken |= ends
                chances.append(chance)
                hits.append((one, other) in truth)
        f1 = 200 * np.cumsum(hits) / (np.arange(1, len(hits) + 1) + len(truth))
        at_half = f1[np.count_nonzero(np.array(chances) >= 0.5) - 1]
        print(f"{name}: F1 {at_half:.1f} at 0.5, {f1.max():.1f} at the threshold that is best")


def _splink_comparison(column: str, is_numeric: bool) -> dict[str, Any]:
    one, other = f"{column}_l", f"{column}_r"
    shared = f"len(list_intersect({one}, {other}))"
    steps = [
        f"{shared} >= {x} * (len({one}) + len({other}) - {shared})"
        for x in (0.8, 0.6, 0.4, 0.25, 0.1)
    ]
    if is_numeric:
        steps = [f"abs({one} - {other}) <= {x} * greatest({one}, {other})" for x in (0, 0.1, 0.3)]
    levels = [{"sql_condition": f"{one} IS NULL OR {other} IS NULL", "is_null_level": True}]
    levels += [{"sql_condition": step} for step in [*steps, "ELSE"]]
    return {"output_column_name": column, "comparison_levels": levels}


def calibrate(real: dict[str, Tables]) -> None:
    """Fit the coefficients, and score each source with those that the others give."""
    clean = people(1500, 0.1)
    clean = Tables(clean.left.drop("born"), clean.right.drop("born"), clean.truth)
    sources = real | {"clean people": clean, "noisy people": people(1500, 0.4, seed=1)}
    cases = [(name, *part) for name in sources for part in parts(sources[name])]
    for one, other in zip(REAL, REAL[1:] + REAL[:1], strict=True):
        cases.append((one, "unrelated", Tables(real[one].left, real[other].right, [])))
    seen = []
    for name, part, (left, right, truth) in cases:
        tables = read_tables(left, right, None)
        evidence, views = find_evidence(tables, None, None, many=False)
        chosen, answers = choose(evidence, False), true_links(truth, tables) if truth else []
        right = is_true(evidence.links.only(chosen), answers)
        seen.append((name, part, signs_of(evidence, views, chosen, False), right, len(answers)))

    def fit(left_out: str | None) -> dict[str, float]:
        # Amazon-Google lacks some 200 true links, which in its thinned parts would be most links.
        thinned = [("amazon-google", part) for part in ("third", "twentieth", "none")]
        used = [case[1:4] for case in seen if case[0] != left_out and case[:2] not in thinned]
        x = np.vstack(
            [np.column_stack([signs[key] for key in COEFFICIENTS]) for _, signs, _ in used]
        )
        weights = [
            np.full(len(y), (3000 if part == "whole" else 1000) / (len(y) + 200))
            for part, _, y in used
        ]
        model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
        model.fit(x, np.concatenate([y for *_, y in used]), np.concatenate(weights))
        return dict(zip(COEFFICIENTS, model.coef_[0].round(2).tolist(), strict=True))

    print(fit(None))
    held_out = {name: fit(name) for name in sources}
    for name, part, signs, right, count in seen:
        figures = []
        for label, by in (("shipped", COEFFICIENTS), ("held out", held_out[name])):
            kept, sure = (confidences(signs, by) >= level for level in (0.5, 0.9))
            f1 = 200 * right[kept].sum() / max(kept.sum() + count, 1)
            figures.append(
                f"{label}: {kept.sum():4} links, F1 {f1:5.1f}, "
                f"{right[sure].sum():4} right of {sure.sum():4} over 0.9"
            )
        print(f"{name:14}{part:10}", *figures, sep="  ")


def _link_people(left: pl.DataFrame, right: pl.DataFrame) -> float:
    links = hubless.link(left, right)
    return (links["left"] == links["right"]).sum()


def scale(_: dict[str, Tables]) -> None:
    _link_people(*people(100, 0.3)[:2])  # so that numba's cache is filled
    runs = []
    for count in (10_000, 100_000):
        runs.append(run := in_fresh_process(_link_people, *people(count, 0.3)[:2]))
        print(
            f"{count:,} generated people a side: {run.seconds:.1f} s, "
            f"{run.peak_bytes / 1e9:.2f} GB, {run.result / count:.1%} found"
        )
    print(f"ratio {runs[1].seconds / runs[0].seconds:.1f}")


if __name__ == "__main__":
    folder = Path(sys.argv[2] if sys.argv[2:] else "../shared/data/linkage")
    work = {one.__name__: one for one in (accuracy, splink, calibrate, scale)}[sys.argv[1]]
    work({name: read_real(folder / name) for name in REAL if work is not scale})
