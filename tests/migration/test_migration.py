"""`Migration` on generated models, each fast path beside a plain one."""

import json
import pickle

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_models import two_models

import hubless
from hubless import HublessWarning, InputError, Matcher, Migration
from hubless.migration import blending, scoring
from hubless.migration.simulation import JudgedQueries, accuracy_of, overlaps, simulate
from hubless.search.ranks import Answers

OLD, NEW, BEFORE, AFTER, RIGHT = two_models()
SAMPLE, TEST = slice(300), slice(300, None)


@pytest.fixture(scope="module")
def migration():
    return Migration().fit(NEW[:300], OLD[:300], OLD, AFTER[SAMPLE], BEFORE[SAMPLE])


@pytest.fixture(scope="module")
def simulated(migration):
    asked = JudgedQueries.of(AFTER, BEFORE, np.column_stack([np.arange(600), RIGHT])[TEST])
    rows = simulate(migration.searcher_, asked, OLD, NEW, np.arange(len(OLD)))
    return {(row["route"], row["share"]): row for row in rows}


def best(scores, k=10):
    return np.argsort(-scores, axis=1)[:, :k]


def mrr(found, right=RIGHT[TEST]):
    return 100 * ((found == right[:, None]) / np.arange(1, 11)).sum(axis=1).mean()


@pytest.mark.parametrize("method", ["auto", "ridge-yx", "procrustes+nicdm"])
def test_reranking_the_shortlist_gives_what_mapping_the_whole_index_does(method):
    migration = Migration(method).fit(NEW[:300], OLD[:300], OLD, AFTER[SAMPLE])
    whole = hubless.Index(migration.matcher_, OLD).search(AFTER[TEST])[0]
    rows, scores = migration.search(AFTER[TEST], OLD)
    assert (rows == whole).mean() > 0.98
    assert (np.diff(scores) <= 0).all()
    assert overlaps(best(migration.adapt(AFTER[TEST]) @ OLD.T), whole).mean() > 70


def test_a_databases_hits_are_reranked_as_the_whole_index_is(migration):
    for query in AFTER[300:305, None]:
        hits = best(migration.adapt(query) @ OLD.T, 100)[0]
        rows, scores = migration.search(query, OLD[hits])
        expected = migration.search(query, OLD)
        np.testing.assert_array_equal(hits[rows], expected[0])
        np.testing.assert_allclose(scores, expected[1], atol=1e-4)


def test_half_way_rises_to_the_new_model_where_raw_scores_fall_below_the_old(simulated):
    old, new = simulated["old", 0.0]["mrr10"], simulated["new", 1.0]["mrr10"]
    assert (old, new) == pytest.approx(
        [mrr(best(q[TEST] @ d.T)) for q, d in ((BEFORE, OLD), (AFTER, NEW))]
    )
    raw = np.hstack([AFTER[TEST] @ NEW[:600].T, BEFORE[TEST] @ OLD[600:].T])
    assert mrr(best(raw)) < old - 10
    for route in ("half-way", "fused"):
        curve = [row["mrr10"] for (name, _), row in simulated.items() if name == route]
        assert np.diff(curve).min() > -1
        assert curve[3] > old
        assert curve[-1] > new - 1


def test_the_report_expects_the_true_overlap(migration, simulated):
    for row in migration.report_["routes"]:
        assert row["low"] <= simulated[row["route"], row["share"]]["overlap10"] <= row["high"]
        assert row["high"] - row["low"] < 20
    assert migration.report_["now"]["share"] == 0.25
    assert json.loads(json.dumps(migration.report_)) == migration.report_


def test_the_verdict_is_to_switch_only_where_little_is_lost():
    rng = np.random.default_rng(0)
    turned = NEW @ np.linalg.qr(rng.normal(size=(32, 32)))[0]
    close = Migration().fit(NEW[:380], turned[:380], turned[:400], AFTER[SAMPLE]).report_
    assert close["switch"]
    assert close["verdict"].startswith("Switch.")
    noise = rng.normal(size=OLD.shape)
    unrelated = Migration().fit(NEW[:300], noise[:300], noise, AFTER[SAMPLE]).report_
    assert not unrelated["switch"]
    assert unrelated["now"]["overlap10"] < 25


def test_answers_add_accuracy_like_that_of_later_queries(simulated):
    answers = np.column_stack([np.arange(600), RIGHT])[TEST]
    report = (
        Migration()
        .fit(NEW[:300], OLD[:300], OLD, AFTER, BEFORE, rows=np.arange(300), answers=answers)
        .report_
    )
    measured = {(row["route"], row["share"]): row for row in report["routes"] if "mrr10" in row}
    assert {share for _, share in measured} == {0.0, 0.25}
    assert measured["old", 0.0]["ndcg10"] == pytest.approx(simulated["old", 0.0]["ndcg10"])
    for run, row in measured.items():
        assert row["mrr10"] == pytest.approx(simulated[run]["mrr10"], abs=4)
    assert report["switch"] == (report["now"]["mrr10"] >= measured["old", 0.0]["mrr10"])


def test_the_suggested_order_beats_a_random_one_where_some_documents_are_popular():
    sample = AFTER[:40]
    later = sample + 0.02 * np.random.default_rng(0).normal(size=sample.shape)
    migration = Migration().fit(NEW[:100], OLD[:100], OLD, sample)
    order = migration.order(OLD, done=np.arange(100))
    np.testing.assert_array_equal(np.sort(order), np.arange(100, len(OLD)))
    found = [
        overlaps(migration.search(later, OLD, done=(rows, NEW[rows]))[0], best(later @ NEW.T))
        for rows in (order[:400], np.arange(100, 500))
    ]
    assert found[0].mean() > found[1].mean() + 5


def test_no_answer_depends_on_blocks_on_the_order_of_done_or_on_lengths(migration, monkeypatch):
    rows = np.random.default_rng(0).permutation(len(OLD))[:500]
    expected = migration.search(AFTER[:40], OLD, 10, (rows, NEW[rows]), BEFORE[:40])
    monkeypatch.setattr(scoring, "DOCUMENTS_AT_ONCE", 37)
    monkeypatch.setattr("hubless.migration.searcher.QUERIES_AT_ONCE", 7)
    mask = np.isin(np.arange(len(OLD)), rows)
    found = migration.search(AFTER[:40] * 3, OLD * 5, 10, (mask, NEW[mask] * 7), BEFORE[:40] / 2)
    np.testing.assert_array_equal(found[0], expected[0])
    np.testing.assert_allclose(found[1], expected[1], atol=1e-3)


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(1, 40), st.floats(0, 1))
def test_surprises_are_passed_on_as_by_a_plain_gaussian_process(seed, count, share):
    rng = np.random.default_rng(seed)
    scores, old = rng.normal(3, 1, (1, count)), rng.normal(size=(count, 5))
    new = np.where(rng.random(count) < share, rng.normal(3, 1, (1, count)), np.nan)
    found = blending.Shortlist.of(scores, np.arange(count)[None], old, np.zeros(5)).blended(new)[0]

    top = best(scores, blending.TOP_CANDIDATES)[0]
    m, n, directions = scores[0, top], new[0, top], reference.unit(old[top])
    kernel = blending.COMMON + blending.BY_SCORE * np.outer(m, m)
    kernel += blending.BY_DIRECTION * np.exp(blending.SHARPNESS * (directions @ directions.T - 1))
    done = ~np.isnan(n)
    inverse = np.linalg.inv(kernel[np.ix_(done, done)] + np.eye(done.sum()))
    residual = np.where(
        done, n - m - blending.SELECTION_BIAS, kernel[:, done] @ inverse @ (n - m)[done]
    )
    weight = np.interp(done.mean() ** 2, (0, 1), (blending.MIN_WEIGHT, blending.MAX_WEIGHT))
    np.testing.assert_allclose(found[top], m + weight * residual, atol=1e-8)
    assert np.isfinite(found).all()


def test_accuracy_counts_every_right_answer():
    answers = Answers(np.array([0, 0, 0, 1]), np.array([1, 98, 99, 97]))
    ideal = 1 + 1 / np.log2(3) + 1 / 2
    found = accuracy_of(np.arange(20).reshape(2, 10), answers)
    assert found == pytest.approx({"mrr10": 25, "ndcg10": 50 / np.log2(3) / ideal})


@pytest.mark.filterwarnings("ignore:fewer pairs")
@pytest.mark.parametrize("widths", [(64, 24), (24, 64), (64, 64)])
def test_few_pairs_any_widths_and_low_rank(widths):
    old, new, _, queries, right = two_models(300, 200, widths)
    old[:, -3:], new[:, -1], queries[:, -1] = 0, new[:, 0], queries[:, 0]
    migration = Migration().fit(new[:50], old[:50], old, queries[:100])
    assert migration.adapt(queries).shape == (200, widths[0])
    assert mrr(migration.search(queries[100:], old)[0], right[100:]) > 55


def test_a_model_of_the_same_lineage_needs_hardly_any_pairs():
    rng = np.random.default_rng(0)
    old = rng.normal(size=(400, 100))
    new, queries = (old + noise * rng.normal(size=old.shape) for noise in (0.3, 1.5))
    with pytest.warns(HublessWarning, match="fewer pairs"):
        matcher = Matcher("document-procrustes").fit(new[:20], old[:20], queries, old)
    assert matcher.score(queries, old) > 0.95


def test_auto_leaves_the_default_where_another_is_clearly_better():
    rng = np.random.default_rng(0)
    old = rng.normal(size=(200, 30))
    new = old + 2.5 * rng.normal(size=old.shape)  # no turn at all, so to fit one only adds noise
    queries = np.tile(new, (5, 1)) + 0.5 * rng.normal(size=(1000, 30))
    migration = Migration().fit(new, old, old, queries)
    assert migration.method_ == "centre+csls"


def test_saved_and_pickled_it_answers_the_same(migration, tmp_path):
    migration.save(tmp_path / "move")
    np.save(tmp_path / "old.npy", OLD)
    mapped = np.load(tmp_path / "old.npy", mmap_mode="r")
    arguments = 10, (np.arange(400), NEW[:400]), BEFORE[:20]
    for other in (Migration.load(tmp_path / "move"), pickle.loads(pickle.dumps(migration))):
        assert (other.report_, other.get_params()) == (migration.report_, migration.get_params())
        np.testing.assert_array_equal(other.adapt(AFTER), migration.adapt(AFTER))
        np.testing.assert_array_equal(
            other.search(AFTER[:20], mapped, *arguments),
            migration.search(AFTER[:20], OLD, *arguments),
        )
    assert Matcher.load(tmp_path / "move").method_ == migration.method_
    migration.matcher_.save(tmp_path / "plain")
    with pytest.raises(InputError, match="is not a migration"):
        Migration.load(tmp_path / "plain")


def test_the_edges_of_a_search(migration):
    assert migration.search(AFTER[:0], OLD)[0].shape == (0, 10)
    assert migration.search(AFTER[:2], OLD[:0])[0].shape == (2, 0)
    rows = migration.search(AFTER[:2], OLD[:130], 500, ([7], NEW[7:8]), BEFORE[:2])[0]
    np.testing.assert_array_equal(np.sort(rows), [np.arange(130)] * 2)
    np.testing.assert_array_equal(
        migration.search(AFTER[:5], OLD, done=([], [])), migration.search(AFTER[:5], OLD)
    )


def test_without_queries_it_warns():
    with pytest.warns(HublessWarning, match="too hopeful"):
        Migration().fit(NEW[:100], OLD[:100])


def spoiled(matrix):
    return np.where(np.arange(len(matrix))[:, None] == 3, np.nan, matrix)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"new_sample": NEW[:99]}, "99 rows and old_sample has 100"),
        ({"new_sample": NEW[:5], "old_sample": OLD[:5]}, "only 5 documents"),
        ({"new_sample": np.ones((100, 32))}, "cannot be validated"),
        ({"old_index": NEW}, "old_index has 32 dimensions"),
        ({"old_index": spoiled(OLD)}, "row 3 of old_index"),
        ({"queries": BEFORE}, "queries has 24 dimensions"),
        ({"queries": AFTER[:3]}, "only 3 sample queries"),
        ({"old_queries": BEFORE[:9]}, "old_queries has 9 rows"),
        ({"answers": [[0, 5000]]}, "names row 5000"),
        ({"method": "no-pairs"}, "a migration has them"),
        ({"method": "procrustes+sinkhorn"}, "one document at a time"),
    ],
)
def test_a_fit_refuses_bad_input(changed, message):
    given = {"new_sample": NEW[:100], "old_sample": OLD[:100], "old_index": OLD, "queries": AFTER}
    given |= changed
    with pytest.raises(InputError, match=message):
        Migration(given.pop("method", "auto")).fit(**given)


@pytest.mark.parametrize(
    ("done", "message"),
    [
        (NEW, "two arrays"),
        (([1, 1], NEW[:2]), "row 1 twice"),
        (([-1], NEW[:1]), "names row -1"),
        (([0.5], NEW[:1]), "row numbers"),
        (([1, 2], NEW[:3]), "2 rows and 3 vectors"),
        (([1], OLD[:1]), "24 dimensions"),
        ((range(5), spoiled(NEW[:5])), "vector 3 holds NaN"),
    ],
)
def test_a_search_refuses_a_bad_done(migration, done, message):
    with pytest.raises(InputError, match=message):
        migration.search(AFTER[:2], OLD, done=done)


def test_vecmap_takes_vectors_of_less_than_full_rank():
    padded = [np.hstack([side, side[:, :2], 0 * side[:, :1]]) for side in (NEW, OLD)]
    assert (
        Matcher("vecmap")
        .fit(*(side[:400] for side in padded))
        .score(*(side[400:] for side in padded))
        > 0.85
    )


@pytest.mark.parametrize("backend", ["exact", "faiss"])
def test_an_index_of_the_old_vectors_gives_what_the_array_does(migration, backend):
    keys = np.array([f"d{row}" for row in range(len(OLD))], object)
    cosine = Matcher("identity").fit(source_vocabulary=BEFORE, target_vocabulary=OLD)
    index = hubless.Index(cosine, OLD, keys, backend)
    done = np.arange(len(OLD))[::-3]
    for rows, before in ((None, None), (done, None), (done, BEFORE[TEST])):
        by_row, by_key = (
            (None,) * 2 if rows is None else ((rows, NEW[rows]), (keys[rows], NEW[rows]))
        )
        expected = migration.search(AFTER[TEST], OLD, 10, by_row, before)
        found = migration.search(AFTER[TEST], index, 10, by_key, before)
        assert (found[0] == keys[expected[0]]).mean() > 0.999
        np.testing.assert_allclose(found[1], expected[1], atol=1e-3)
    assert migration.search(AFTER[:0], index)[0].shape == (0, 10)


def test_an_index_of_its_own_matcher_is_searched_as_well_as_the_array(migration):
    index, done = hubless.Index(migration.matcher_, OLD), (np.arange(600), NEW[:600])
    rows, scores = migration.search(AFTER[TEST], index)
    assert (rows == index.search(AFTER[TEST])[0]).mean() > 0.999
    np.testing.assert_allclose(scores[:, 0], migration.search(AFTER[TEST], OLD)[1][:, 0], atol=1e-3)
    found, expected = (migration.search(AFTER[TEST], old, done=done)[0] for old in (index, OLD))
    assert overlaps(found, expected).mean() > 95
    assert mrr(found) > max(mrr(rows), mrr(expected) - 1)


def test_an_index_that_cannot_serve_a_migration_is_refused(migration):
    whitened = Matcher("whiten").fit(source_vocabulary=BEFORE, target_vocabulary=OLD)
    with pytest.raises(InputError, match=r"as another model \(whiten\) maps them"):
        migration.search(AFTER, hubless.Index(whitened, OLD))
    index = hubless.Index(migration.matcher_, OLD[:100])
    with pytest.raises(InputError, match="old_queries need the old vectors"):
        migration.search(AFTER, index, old_queries=BEFORE)
    with pytest.raises(InputError, match="key 100, which the index does not have"):
        migration.search(AFTER, index, done=([99, 100], NEW[99:101]))


@pytest.mark.parametrize("done", [400, 1200])
def test_no_row_says_yes_to_a_new_model_that_measures_worse(done):
    answers, rows = np.column_stack([np.arange(600), RIGHT]), np.arange(done)
    # The two models change places, so the new one is the worse.
    fitted = Migration().fit(OLD[rows], NEW[rows], NEW, BEFORE, AFTER, rows=rows, answers=answers)
    old, *others = fitted.report_["routes"]
    assert fitted.report_["models"]["new"]["ndcg10"] < fitted.report_["models"]["old"]["ndcg10"]
    for row in others:
        assert (row["switch"] == "yes") == all(
            row.get(m, -1) >= old[m] for m in ("ndcg10", "mrr10")
        )
    assert "The new model is the worse one" in fitted.report_["verdict"]


def test_documents_that_stand_in_for_queries_never_say_to_switch():
    with pytest.warns(HublessWarning, match="stand in"):
        report = Migration().fit(NEW[:380], NEW[:380], NEW[:400]).report_
    assert report["now"]["low"] > 75  # which would do with real queries
    assert not report["switch"]
