"""Two spaces with no pairs or few: the seeders, the verdict, and the command."""

import itertools

import numpy as np
import pytest
from toy_spaces import two_views, write_vectors
from typer.testing import CliRunner

from hubless import InputError, Matcher
from hubless.cli.app import app
from hubless.mappings.seeders import centres, search
from hubless.mappings.seeders.growing import best_in_blocks
from hubless.mappings.seeders.keys import shared_keys
from hubless.mappings.seeders.refining import refine
from hubless.mappings.seeders.sides import Side
from hubless.mappings.training import Training
from hubless.pipeline.checking import check_config


def topics(count, width=24, clusters=30, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(clusters, width))[rng.integers(clusters, size=count)]
    return (means + 0.5 * rng.normal(size=means.shape)) / np.sqrt(1 + np.arange(width))


def embedded(hidden, width, seed, noise=0.2):
    rng = np.random.default_rng(seed)
    frame = np.linalg.qr(rng.normal(size=(width, hidden.shape[1])))[0].T
    return hidden @ frame + noise * hidden.std() * rng.normal(size=(len(hidden), width))


def two_models(hidden, noise=0.2):
    return embedded(hidden, 28, 1, noise), embedded(hidden, 32, 2, noise)


def top_1(matcher, x, y):
    return (matcher.top_k(x, y, 1)[0][:, 0] == np.arange(len(x))).mean()


def keys(prefix, count):
    return [f"{prefix}{row}" for row in range(count)]


def test_different_items_of_the_same_topics_are_aligned():
    x, y = two_models(topics(1600))
    # Row numbers as keys are shared, and mean nothing.
    numbers = dict.fromkeys(("source_keys", "target_keys"), range(700))
    matcher = Matcher().fit(source_vocabulary=x[:700], target_vocabulary=y[700:1400], **numbers)
    assert matcher.aligned_ is True
    assert matcher.model_.record.seeder != search.KEYS
    assert top_1(matcher, x[1400:], y[1400:]) > 0.9


def test_matched_centres_link_items_of_one_topic(monkeypatch):
    monkeypatch.setattr(centres, "profiles", lambda vectors: vectors[:, :0])
    hidden = topics(1200, clusters=20)
    x, y = two_models(hidden)
    sides = Side.of(x[:600], x[:0], by_frequency=False), Side.of(y[600:], y[:0], by_frequency=False)
    links = centres.matched_centres(*sides, np.random.default_rng(0))
    assert np.corrcoef(hidden[links[:, 0]].ravel(), hidden[600 + links[:, 1]].ravel())[0, 1] > 0.6


def test_vocabularies_in_order_of_frequency_are_aligned_by_profiles():
    rng, hidden = np.random.default_rng(0), topics(700)
    hidden = hidden[np.argsort(hidden[:, 0] + 0.5 * rng.normal(size=700))]
    x, y = two_models(hidden, noise=0.3)
    order = np.argsort(np.arange(700) + 50 * rng.normal(size=700))[:600]
    matcher = Matcher().fit(source_vocabulary=x, target_vocabulary=y[order])
    assert (matcher.aligned_, matcher.model_.record.seeder) == (True, search.PROFILES)
    assert top_1(matcher, x, y) > 0.8


def word_lists(count=2500, noise=0.9):
    """Most frequent first. As with real words, the rarer have the noisier vectors."""
    rng, hidden = np.random.default_rng(0), topics(count)
    hidden = hidden[np.argsort(hidden[:, 0] + 0.5 * rng.normal(size=count))]
    return two_models(hidden, noise * np.linspace(0.2, 1, count)[:, None])


def test_refining_recovers_the_dictionary_from_a_start_that_is_mostly_wrong():
    rng, sides = np.random.default_rng(0), [Side.of(v, v[:0], True) for v in word_lists()]
    start = np.c_[np.arange(500), np.r_[:100, rng.integers(2500, size=400)]]
    anchors = np.array([[2400, 7]])
    links = refine(*sides, start, anchors)
    assert [2400, 7] in links.tolist()
    assert np.mean([[row, row] in links.tolist() for row in range(0, 300, 10)]) > 0.9


def test_misleading_shared_keys_change_nothing():
    x, y = word_lists(700, 0.4)
    shared = keys("word", 700), [*keys("other", 640), *keys("word", 60)]
    plain, keyed = (
        Matcher().fit(source_vocabulary=x, target_vocabulary=y, **named).transform(x)
        for named in ({}, dict(zip(("source_keys", "target_keys"), shared, strict=True)))
    )
    np.testing.assert_array_equal(keyed, plain)


def test_the_same_items_are_found_even_with_no_shape_to_go_by():
    x, y = two_models(np.random.default_rng(0).normal(size=(400, 24)), noise=0.05)
    matcher = Matcher().fit(source_vocabulary=x, target_vocabulary=y[::-1])
    assert (matcher.aligned_, matcher.model_.record.seeder) == (True, search.EQUAL_PROFILES)
    assert top_1(matcher, x, y) > 0.99


def test_shared_keys_align_what_structure_cannot():
    x, y = two_views(300, (24, 24), noise=0.5)
    named = {"source_keys": keys("a", 300), "target_keys": keys("A", 100) + keys("b", 200)}
    matcher = Matcher("ridge-yx").fit(None, None, x, y, **named)
    assert (matcher.method_, matcher.model_.record.seeder) == ("ridge-yx", search.KEYS)
    assert top_1(matcher, x, y) > 0.8
    with pytest.raises(InputError, match="no alignment"):
        Matcher("no-pairs-no-keys").fit(x, y, x, y, **named)


@pytest.mark.parametrize(("shared", "is_grown"), [(100, True), (200, False)])
def test_a_minority_of_shared_keys_is_grown_and_a_majority_is_taken_as_given(shared, is_grown):
    x, y = two_views(300, (24, 24), noise=0.5)
    targets = keys("a", shared) + keys("b", 300 - shared)
    matcher = Matcher().fit(None, None, x, y, source_keys=keys("a", 300), target_keys=targets)
    record = matcher.record_
    assert record.seeder == search.KEYS
    assert record.found_pairs > 250 if is_grown else record.found_pairs == shared
    assert top_1(matcher, x[shared:], y[shared:]) > 0.8


@pytest.mark.parametrize("shape", [(300, 8, 6), (300, 32, 300)], ids=["clusters", "one cloud"])
def test_no_success_is_claimed_for_unrelated_spaces(shape):
    x, y = topics(*shape, seed=1), topics(*shape, seed=2)
    with pytest.raises(InputError, match=r"no alignment was found.*25 pairs"):
        Matcher().fit(source_vocabulary=x, target_vocabulary=y)


def test_every_other_fit_is_aligned(tmp_path):
    x, y = two_views(60)
    assert not hasattr(Matcher(), "aligned_")
    for matcher in (Matcher("ridge-yx").fit(x, y), Matcher("centre").fit(None, None, x, y)):
        matcher.save(tmp_path / "model.parquet")
        assert matcher.aligned_ is Matcher.load(tmp_path / "model.parquet").aligned_ is True


@pytest.mark.filterwarnings("ignore:fewer pairs")
def test_a_few_pairs_are_grown_into_many():
    x, y = two_models(topics(1400))
    given = x[:6], y[:6], x[:600], y[600:1200]
    grown, alone = Matcher().fit(*given), Matcher("procrustes+csls").fit(*given)
    assert top_1(grown, x[1200:], y[1200:]) > 0.95 > 0.8 > top_1(alone, x[1200:], y[1200:])


def test_a_few_pairs_are_left_alone_where_the_vocabularies_mislead():
    x, y = two_models(topics(600), noise=0.7)
    others = embedded(topics(600, seed=1), 32, 2, noise=0.7)
    assert search.add_pairs(Training.of(x[:40], y[:40], x, others)) is None


def test_bad_input_is_refused():
    x, y = two_views(200)
    for arguments, message in [
        ({"source_vocabulary": x[:50], "target_vocabulary": y[50:]}, "100 different vectors"),
        ({"target_vocabulary": y}, "unless both are given"),
        ({"source_vocabulary": x, "target_vocabulary": y, "source_keys": ["a"]}, "200 rows"),
    ]:
        with pytest.raises(InputError, match=message):
            Matcher().fit(**arguments)


def test_the_command_induces_a_dictionary_or_exits_with_status_2(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = two_models(topics(200), noise=0.02)
    write_vectors(tmp_path / "de.vec", keys("wort", 200), x)
    write_vectors(tmp_path / "en.vec", keys("word", 200)[::-1], y[::-1])
    write_vectors(tmp_path / "other.vec", keys("word", 200), topics(200, seed=1))

    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False)

    failed = run("fit de.vec other.vec -o model.parquet")
    assert (failed.exit_code, "25 pairs" in failed.stderr) == (2, True)
    assert not (tmp_path / "model.parquet").exists()
    assert "by equal profiles" in run("fit de.vec en.vec -o model.parquet").stdout
    matched = run("match model.parquet de.vec en.vec --one-to-one --min-confidence 0")
    header, *rows = matched.stdout.splitlines()
    assert header.endswith("confidence")
    assert [row.split("\t")[2] for row in rows] == keys("word", 200)


@pytest.mark.parametrize(
    ("experiment", "message"),
    [({"task": "pairs"}, "equal keys are the answers"), ({"task": "retrieval"}, "only for")],
)
def test_the_workflow_keeps_the_answers_from_no_pairs(experiment, message):
    experiment = experiment | {"source": "a", "target": "a"}
    config = {"run": ["e"], "spaces": {"a": {"vectors": "a.vec"}}, "experiments": {"e": experiment}}
    with pytest.raises(InputError, match=message):
        check_config(config | {"methods": ["no-pairs"]})


def test_keys_are_shared_across_case_and_scripts_of_digits():
    pairs = shared_keys(["Paris", "१९", "007", "paris", "x"], ["7", "19", "paris", "y"])
    assert pairs.tolist() == [[0, 2], [1, 1]]


@pytest.mark.parametrize("seed", range(3))
def test_quadratic_assignment_finds_the_best_of_all_orders(seed):
    rng = np.random.default_rng(seed)
    a, b = (np.corrcoef(rng.normal(size=(6, 5))) for _ in range(2))

    def value(order):
        return (a * b[np.ix_(order, order)]).sum()

    best = max(map(value, itertools.permutations(range(6))))
    assert value(centres.quadratic_assignment(a, b, rng)) == pytest.approx(best)


def test_the_best_in_a_block_is_that_of_all_scores_with_the_rest_dropped():
    rng = np.random.default_rng(0)
    x, y, hubness = rng.normal(size=(12, 4)), rng.normal(size=(15, 4)), rng.random(15)
    asked, offered = rng.permutation(12).reshape(3, 4), rng.permutation(15).reshape(3, 5)
    scores = np.full((12, 15), -np.inf)
    for rows, columns in zip(asked, offered, strict=True):
        scores[np.ix_(rows, columns)] = (x @ y.T - hubness / 2)[np.ix_(rows, columns)]
    chosen, cosines = best_in_blocks(x, y, asked, offered, hubness)
    assert chosen.tolist() == scores.argmax(axis=1)[asked.ravel()].tolist()
    assert cosines == pytest.approx((x @ y.T)[asked.ravel(), chosen])
