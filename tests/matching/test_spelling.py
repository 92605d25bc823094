"""Spelling, on a generated language whose cognates end in -ité where the other's end in -ity."""

import json

import numpy as np
import pytest
import reference
from sklearn.feature_extraction.text import TfidfVectorizer
from toy_spaces import examples_of_classes, two_views, write_vectors
from typer.testing import CliRunner

from hubless import HublessWarning, Index, InputError, Matcher
from hubless.cli.app import app
from hubless.lexical.grams import gram_codes
from hubless.lexical.spelling import FOLDING, Spelling, Weights, tf_idf
from hubless.mappings.self_learning import align
from hubless.mappings.training import Training

COUNT, SEEN = 400, 300
X, Y = two_views(COUNT, (10, 8), noise=0.8)


def words(seed):
    letters = np.random.default_rng(seed).choice(list("abcdefghiklmnoprstuv"), (COUNT, 5))
    return ["".join(row) for row in letters]


SOURCES = [stem + "ité" for stem in words(0)]
TARGETS = [
    pair[row % 3 == 0] + "ity" for row, pair in enumerate(zip(words(0), words(1), strict=True))
]
KEYS = {"source_keys": SOURCES, "target_keys": TARGETS}
ASKED = {"query_keys": SOURCES[SEEN:], "label_keys": TARGETS}


def fit(method, **keys):
    return Matcher(method, spelling=True).fit(X[:SEEN], Y[:SEEN], X, Y, **KEYS | keys)


@pytest.fixture(scope="module")
def matcher():
    return fit("procrustes+csls")


def test_grams_are_scikit_learns_tf_idf():
    keys = words(0)[:50]
    found = tf_idf(gram_codes(keys))(gram_codes(keys))
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3)).fit_transform(keys)
    np.testing.assert_allclose(
        (found @ found.T).toarray(), (expected @ expected.T).toarray(), atol=0.02
    )


def test_case_accents_and_scripts_are_stripped_and_any_key_has_codes():
    np.testing.assert_array_equal(gram_codes(["Été", "Доктор"]), gram_codes(["ete", "doktor"]))
    odd = gram_codes(["", "\0", "日本", "x" * 999, "🙂", "\ud800"])
    folded = tf_idf(gram_codes(["known"])).then(FOLDING)(odd)
    np.testing.assert_allclose(np.linalg.norm(folded, axis=1), 1, atol=1e-6)


def test_sound_changes_bring_unseen_cognates_closer():
    codes = gram_codes(SOURCES), gram_codes([stem + "ity" for stem in words(0)])
    learned = Spelling.learn(tf_idf(*codes), codes[0][:SEEN], codes[1][:SEEN])
    cosines = []
    for spelling in (learned._replace(changes=0 * learned.changes), learned):
        mapping = spelling.mapping(Weights(alike=1))
        queries = reference.unit(mapping.queries(codes[0][SEEN:]))
        cosines.append((queries * mapping.labels(codes[1][SEEN:])).sum(axis=1).mean())
    assert cosines[1] > cosines[0] + 0.01


@pytest.mark.parametrize("method", ["ridge-yx", "ridge-xy+nicdm", "contrastive+csls"])
def test_spelling_gains_under_any_kind_of_method(method):
    plain = Matcher(method).fit(X[:SEEN], Y[:SEEN], X, Y).score(X[SEEN:], Y[SEEN:])
    held = {"query_keys": SOURCES[SEEN:], "label_keys": TARGETS[SEEN:]}
    assert fit(method).score(X[SEEN:], Y[SEEN:], **held) > plain + 0.3


def test_spelling_leads_self_learning_to_more_right_pairs():
    codes = gram_codes(SOURCES), gram_codes(TARGETS)
    spellings = tuple(map(tf_idf(*codes).then(FOLDING), codes))
    plain = Training.of(X[:50], Y[:50], X, Y)
    guided = Training(plain.x, plain.y, plain.query_ids, plain.label_ids, X, Y, spellings=spellings)
    right = [np.equal(*align(training).pairs.T).sum() for training in (plain, guided)]
    assert right[1] > 2 * right[0]


def test_unrelated_keys_get_no_weight_and_change_nothing():
    with pytest.warns(HublessWarning, match="its weight is zero"):
        spelt = fit("procrustes+csls", target_keys=words(2))
    plain = Matcher("procrustes+csls").fit(X[:SEEN], Y[:SEEN], X, Y)
    np.testing.assert_array_equal(spelt.top_k(X[SEEN:], Y, **ASKED), plain.top_k(X[SEEN:], Y))


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_names_in_one_space_gain_too(dtype):
    x = X.astype(dtype)
    y = (X + 1.2 * np.random.default_rng(1).normal(size=X.shape)).astype(dtype)
    spelt = Matcher("identity", same_space=True, spelling=True).fit(
        x[:SEEN], y[:SEEN], x, y, **KEYS
    )
    rows = spelt.top_k(x[SEEN:], y, 1, **ASKED)[0][:, 0]
    assert (rows == np.arange(SEEN, COUNT)).mean() > 0.6


def test_with_no_pairs_the_spelling_counts_if_the_pairs_that_are_found_are_alike():
    x, y = two_views(COUNT, (10, 10), noise=0.45)
    keys = {"source_keys": SOURCES, "target_keys": SOURCES[:100] + TARGETS[100:]}
    spelt = Matcher("self-learning+csls", spelling=True).fit(None, None, x, y, **keys)
    plain = Matcher("self-learning+csls").fit(None, None, x, y, **keys)
    held = {"query_keys": SOURCES[SEEN:], "label_keys": TARGETS[SEEN:]}
    assert spelt.score(x[SEEN:], y[SEEN:], **held) > plain.score(x[SEEN:], y[SEEN:]) + 0.03


def test_the_search_is_exact_and_the_same_by_every_route(matcher, tmp_path):
    rows, scores = matcher.top_k(X[SEEN:], Y, **ASKED)
    mapped = matcher.transform(X, query_keys=SOURCES)
    labels = matcher.transform_labels(Y, label_keys=TARGETS)
    expected = reference.corrected_scores("csls", mapped[SEEN:], labels, mapped)
    np.testing.assert_allclose(scores, -reference.smallest(-expected, 10), atol=1e-4)

    matcher.save(tmp_path / "model")
    loaded = Matcher.load(tmp_path / "model")
    assert loaded.get_params() == matcher.get_params()
    np.testing.assert_array_equal(loaded.top_k(X[SEEN:], Y, **ASKED), (rows, scores))

    index = Index(matcher, Y[:100], TARGETS[:100])
    index.add(Y[100:], TARGETS[100:])
    index.save(tmp_path / "index")
    found = Index.load(tmp_path / "index").search(X[SEEN:], query_keys=SOURCES[SEEN:])[0]
    np.testing.assert_array_equal(found, np.array(TARGETS)[rows])

    folded, map_queries = matcher.embed(Y, label_keys=TARGETS)
    products = map_queries(X[SEEN:], SOURCES[SEEN:]) @ folded.T
    np.testing.assert_array_equal(products.argmax(axis=1), rows[:, 0])


def test_missing_or_misleading_keys_are_refused(matcher):
    x, labels, truth = examples_of_classes()
    named = {"source_keys": list(map(str, truth)), "target_keys": list(map(str, range(24)))}
    spelling = Matcher("ridge-yx", spelling=True)
    for call, message in [
        (lambda: matcher.top_k(X, Y), "a key for each of the 400 rows of queries"),
        (lambda: matcher.top_k(X, Y, **ASKED), "a key for each of the 400 rows of queries"),
        (lambda: Index(matcher, Y), "rows of labels"),
        (lambda: matcher.model_.map_queries(X), "uses spelling"),
        (lambda: spelling.fit(X, Y), "spelling needs keys"),
        (lambda: spelling.fit(X + 1, Y, X, Y, **KEYS), "pair 0 has a vector that is not in"),
        (lambda: spelling.fit(x, labels[truth], x, labels, **named), "may give it away"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_the_command_hints_at_spelling_and_every_command_uses_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_vectors(tmp_path / "a.vec", SOURCES, X)
    write_vectors(tmp_path / "b.vec", TARGETS, Y)
    lines = [f"{a}\t{b}\n" for a, b in zip(SOURCES, TARGETS, strict=True)]
    (tmp_path / "train.tsv").write_text("".join(lines[:SEEN]), "utf-8")
    (tmp_path / "test.tsv").write_text("".join(lines[SEEN:]), "utf-8")

    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert "try --spelling" in run("fit a.vec b.vec train.tsv -o m --method ridge-yx")
    assert "Spelling added" in run("fit a.vec b.vec train.tsv -o m --method ridge-yx --spelling")
    figures = json.loads(run("evaluate m a.vec b.vec test.tsv --json"))
    assert figures["spelling"]
    assert figures["map_distinct"] == figures["map"] > 60
    assert "without identical strings" in run("evaluate m a.vec b.vec test.tsv")
    run("index m b.vec -o index")
    matched = run("match m a.vec b.vec -k 1 " + " ".join(SOURCES))
    assert [row.split()[2] for row in matched.splitlines()] == [
        row.split()[2] for row in run("search index a.vec -k 1").splitlines()
    ]
    assert f"{SOURCES[-2]}\t1\t{TARGETS[-2]}" in run("match m a.vec b.vec --one-to-one")
    run("export m a.vec b.vec -o mapped")
