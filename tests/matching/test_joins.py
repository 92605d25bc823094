"""Vectors of different models, and rows that are not the same items, are never joined."""

import numpy as np
import pytest
from toy_models import two_models

import hubless
from hubless import InputError, Matcher
from hubless.datasets.joining import rows_correspond
from hubless.formats.encoded import Origin
from hubless.formats.spaces import Space, number_rows, write_space

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")
CORPUS = two_models(300, 120, (24, 24))
IDS, ASKED = [f"d{row}" for row in range(300)], [f"q{row}" for row in range(120)]


def made(keys, matrix, model, role="", prompt="", **more):
    origin = Origin(model, model, prompt, role=role)
    return Space(keys, matrix).replace(origin=origin, name=f"{model}-{role}", **more)


OLD, NEW = made(IDS, CORPUS.old, "old", "document"), made(IDS, CORPUS.new, "new", "document")
BEFORE = made(ASKED, CORPUS.old_queries, "old", "query")
AFTER = made(ASKED, CORPUS.new_queries, "new", "query")
PAIRS = [(query, IDS[row]) for query, row in zip(ASKED, CORPUS.right, strict=True)]


def test_every_call_refuses_another_model(tmp_path):
    model, move = hubless.fit(BEFORE, OLD, same_space=True), hubless.migrate(OLD, NEW, AFTER)
    classes = hubless.ZeroShotClassifier(OLD, same_space=True)
    for call in (
        lambda: hubless.fit(AFTER, OLD, same_space=True),
        lambda: hubless.fit(AFTER, OLD, PAIRS, method="identity"),
        lambda: hubless.diagnose(OLD, AFTER),
        lambda: classes.fit(AFTER, [label for _, label in PAIRS]),
        lambda: hubless.match(model, AFTER, OLD),
        lambda: hubless.evaluate(model, BEFORE, NEW, PAIRS),
        lambda: hubless.export(model, BEFORE, NEW, tmp_path),
        lambda: hubless.Index(model, NEW),
        lambda: hubless.Index(model, OLD).match(AFTER),
        lambda: hubless.migrate(NEW, OLD, AFTER),
        lambda: hubless.migrate(OLD, NEW, AFTER, AFTER),
        lambda: move.match(AFTER, OLD, OLD),
        lambda: move.match(AFTER, OLD, NEW, AFTER),
        lambda: move.adapt(BEFORE),
    ):
        with pytest.raises(InputError, match="another model"):
            call()


def test_a_swap_is_refused_by_roles_by_models_or_by_the_vectors_alone():
    bare = (ASKED, CORPUS.new_queries), (IDS, CORPUS.old)
    for call in (
        lambda: hubless.fit(OLD, BEFORE, same_space=True),
        lambda: hubless.match(hubless.fit(BEFORE, OLD, same_space=True), OLD, BEFORE),
        lambda: hubless.match(hubless.fit(NEW, OLD, method="ridge-yx"), OLD, NEW),
        lambda: hubless.match(hubless.fit(*bare, PAIRS, method="ridge-yx"), *bare[::-1]),
    ):
        with pytest.raises(InputError, match=r"[Ss]wap"):
            call()


def test_real_queries_may_follow_a_fit_to_documents():
    documents = made(IDS, CORPUS.old, "old", prompt="passage: ")
    model = hubless.fit(documents, documents, same_space=True)
    assert len(hubless.match(model, made(*BEFORE, "old", prompt="query: "), documents, k=1)) == 120
    with pytest.raises(InputError, match="with the prompt"):
        hubless.Index(model, made(*OLD, "old"))


def test_the_parts_of_a_folder_must_be_of_one_model(tmp_path):
    for part, space in enumerate((NEW, NEW, OLD)):
        rows = slice(100 * part, 100 * part + 100)
        notes = space.origin._asdict()
        write_space(tmp_path / f"{part}.parquet", Space(IDS[rows], space.matrix[rows]), notes)
        if space is NEW:
            assert hubless.read_vectors(tmp_path).origin == NEW.origin
    with pytest.raises(InputError, match=r"2\.parquet: was encoded by old"):
        hubless.migrate(OLD, tmp_path, AFTER)


@pytest.mark.parametrize("rows", [np.s_[::2], np.s_[1:], np.r_[:250, 251:300], np.s_[::-1]])
def test_row_numbers_of_other_items_are_not_joined(rows):
    with pytest.raises(InputError, match="row numbers"):
        hubless.migrate(CORPUS.old, CORPUS.new[rows], CORPUS.new_queries)


def test_numbered_files_join_only_if_they_number_one_input():
    old = made(number_rows(300), CORPUS.old, "old", rows_of="a")
    head = made(number_rows(100), CORPUS.new[:100], "new", rows_of="a")
    assert hubless.migrate(old, head, AFTER).report_["pairs"] == 100
    with pytest.raises(InputError, match="row numbers"):
        hubless.migrate(old, head.replace(rows_of="b"), AFTER)


def test_a_shift_shows_even_where_neighbouring_items_are_alike():
    rng = np.random.default_rng(0)
    x = np.repeat(rng.normal(size=(40, 20)), 10, axis=0) + 0.7 * rng.normal(size=(400, 20))
    y, rows = x @ rng.normal(size=(20, 30)), np.arange(399)
    assert rows_correspond(x, y, (rows, rows))
    assert not rows_correspond(x, y, (rows, rows + 1))


def test_the_case_of_shifted_rows(shared_data):
    case = shared_data.parent / "cases/shifted-rows"
    files = [case / name for name in ("a.npy", "b.npy", "truth.tsv")]
    assert hubless.evaluate(hubless.fit(*files[:2]), *files)["acc1"] > 98
    with pytest.raises(InputError, match="Row numbers pair nothing"):
        hubless.fit(files[0], case / "b-one-row-missing.npy")


@pytest.mark.parametrize("categories", ["abc", "123"])
def test_a_category_beside_queries_and_passages_makes_no_classifier(categories):
    ids = number_rows(300, 1)
    queries = BEFORE.replace(classes=[categories[row % 3] for row in range(120)])
    old, new = (
        one.replace(keys=ids, classes=[categories[row % 3] for row in range(300)])
        for one in (OLD, NEW)
    )
    assert isinstance(hubless.fit(queries, old, same_space=True), Matcher)
    assert isinstance(hubless.fit(new, old, method="ridge-yx"), Matcher)
    classes = Space(list(categories), CORPUS.old[:3])
    assert isinstance(hubless.fit(queries, classes, same_space=True), hubless.ZeroShotClassifier)
