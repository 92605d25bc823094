"""`Retriever`, `hubless build` and `hubless search`, with a real model on the shipped handbook."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pretrained import require_models
from typer.testing import CliRunner

import hubless
from hubless import InputError, Retriever
from hubless.cli.app import app
from hubless.encoding.text_encoder import TextEncoder
from hubless.retrieval.retriever import DEFAULT_MODEL

HANDBOOK = Path(__file__).parents[2] / "examples" / "handbook"
CORPUS, QUERIES, QRELS = (
    HANDBOOK / n for n in ("corpus.jsonl", "queries.jsonl", "qrels/train.tsv")
)
TABLE, ASKED = pl.read_ndjson(CORPUS), pl.read_ndjson(QUERIES)["text"].to_list()
pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    require_models(DEFAULT_MODEL)
    folder = tmp_path_factory.mktemp("built") / "folder"
    return Retriever().fit(CORPUS, QUERIES, QRELS, output=folder), folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built[1], tmp_path / "folder")


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the model is given from here on."""
    texts, call = [], TextEncoder.__call__
    monkeypatch.setattr(TextEncoder, "__call__", lambda self, t: texts.extend(t) or call(self, t))
    return texts


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def same(one, other):
    assert_frame_equal(one, other, abs_tol=1e-3)


def test_hits_have_their_texts_and_columns_whatever_else_is_asked(built):
    retriever, folder = built
    hits = retriever.search(ASKED[:9], k=4)
    assert hits.columns == ["query", "rank", "key", "score", "text", "title"]
    assert (
        hits.join(TABLE, left_on=["key", "text", "title"], right_on=["_id", "text", "title"]).height
        == 36
    )
    same(Retriever.load(folder).search(ASKED[:9], k=4), hits)
    same(retriever.search(ASKED[0], k=2), hits[:2])
    assert retriever.search([]).schema == hits.schema


def test_rerank_is_search_among_the_keys(built):
    keys = ["d50", "d2", "d99", "d1", "d2"]
    everything = built[0].search(ASKED[2], k=1000).filter(pl.col("key").is_in(keys))
    same(built[0].rerank(ASKED[2], keys), everything.with_columns(rank=pl.int_range(1, 5)))
    assert built[0].rerank(ASKED[2], []).is_empty()
    with pytest.raises(InputError, match="no document with the key 'd100'"):
        built[0].rerank(ASKED[2], ["d100"])


def test_without_words_or_a_sample_it_is_the_cosine(folder):
    hits = Retriever(words=False).fit(CORPUS, output=folder).search(ASKED[:3], k=5)
    vectors = [
        hubless.encode(texts, DEFAULT_MODEL, precision="float32").matrix
        for texts in (ASKED[:3], CORPUS)
    ]
    cosines = -np.sort(-vectors[0] @ vectors[1].T)[:, :5]
    np.testing.assert_allclose(hits["score"], cosines.ravel(), atol=1e-5)


def test_the_report_measures_only_with_answers(built, folder):
    report = built[0].report_
    pairs = hubless.read_pairs(QRELS)
    spaces = [
        hubless.encode(texts, DEFAULT_MODEL, precision="float32") for texts in (QUERIES, CORPUS)
    ]
    cosine = hubless.evaluate(hubless.fit(*spaces, method="identity"), *spaces, pairs)["ndcg10"]
    assert report.filter(subject="cosine", topic="accuracy")["ndcg10"].item() == pytest.approx(
        cosine
    )
    assert report.filter(topic="hub").height == 5
    once, twice = (
        Retriever().fit(CORPUS, log, output=folder)
        for log in (ASKED, ASKED + 40 * [ASKED[0].upper()])
    )
    assert once.report_["ndcg10"].is_null().all()
    assert_frame_equal(once.report_, twice.report_)


def test_changes_encode_only_what_is_new_and_equal_a_fresh_build(folder, encoded):
    retriever = Retriever().fit(CORPUS, output=folder)
    more = pl.DataFrame({"_id": ["d5", "new"], "title": "Clay", "text": ["Dry it.", "Fire it."]})
    retriever.add(more)
    retriever.remove(["d0", "d7"])
    assert sorted(encoded) == ["Clay Dry it.", "Clay Fire it."]
    retriever.save(folder)
    table = pl.concat([TABLE.filter(~pl.col("_id").is_in(["d0", "d5", "d7"])), more])
    fresh = Retriever().fit(table, output=folder)
    assert len(encoded) == 2 and len(fresh) == 99
    same(retriever.search([*ASKED[:5], "clay"]), fresh.search([*ASKED[:5], "clay"]))
    with pytest.raises(InputError, match="saved by someone else"):
        retriever.save(folder)
    with pytest.raises(InputError, match="have no keys"):
        fresh.add(["a text"])
    fresh.remove(table["_id"])
    assert fresh.search("clay").is_empty()


def test_the_end_of_a_long_document_is_found(folder):
    retriever = Retriever(words=False).fit(CORPUS, output=folder)
    filler = " ".join(f"Shelf {number} holds jars." for number in range(150))
    retriever.add({"long": f"{filler} " + 30 * "Penguins huddle for warmth. ", "x": filler})
    [hit] = retriever.search("How do penguins stay warm?", k=1).to_dicts()
    assert (
        hit["key"] == "long" and "Penguins" in hit["passage"] and "Shelf 0 " not in hit["passage"]
    )


def test_an_identifier_is_found_by_its_word(folder):
    retriever = Retriever.load(folder)
    retriever.add({f"e{n}": f"Error ZX{4100 + n} stops the pump." for n in range(30)})
    assert retriever.search([f"ZX{4100 + n}" for n in range(30)], k=1)["key"].to_list() == [
        f"e{n}" for n in range(30)
    ]


def test_the_folder_keeps_no_query(built):
    stored = b"".join(file.read_bytes() for file in built[1].rglob("*.*"))
    vectors = hubless.encode(ASKED, DEFAULT_MODEL).matrix
    assert not any(text.encode() in stored for text in ASKED)
    assert not any(vector[:8].tobytes() in stored for vector in vectors)


def test_a_build_that_dies_leaves_the_old_folder(built, folder, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", die)
        patch.setattr(Path, "replace", die)
        Retriever().fit(TABLE[:50], output=folder)
    same(Retriever.load(folder).search(ASKED[:3]), built[0].search(ASKED[:3]))


def test_the_commands_are_the_calls(built, folder, tmp_path):
    printed = run("build", CORPUS, "-o", folder, "--queries", QUERIES, "--qrels", QRELS)
    assert "rank fusion, nDCG@10" in printed and "hubless leads by" in printed
    run("search", folder, QUERIES, "-k", 3, "-o", tmp_path / "hits.parquet")
    same(pl.read_parquet(tmp_path / "hits.parquet"), built[0].search(QUERIES, k=3))
    run("search", folder, QUERIES, "-k", 1, "-o", tmp_path / "run.trec")
    assert (tmp_path / "run.trec").read_text().splitlines()[2].startswith("q2 Q0 d2 1 ")
    assert "\td2\t" in run("search", folder, "How do I keep bread fresh?", "-k", 1)
    with pytest.raises(InputError, match=r"Open it with hubless.Retriever.load"):
        hubless.Index.load(folder)


def test_odd_columns_come_back_as_they_were(built, tmp_path):
    rows = [
        {"id": 7, "text": "Salt.", "score": 1, "tags": ["a"], "mixed": 1, "meta": {"a": 1}},
        {"id": 8, "text": "Pepper.", "score": 2, "tags": [], "mixed": "x", "meta": {}},
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Retriever().fit(tmp_path / "rows.jsonl", output=tmp_path / "folder")
    [hit] = Retriever.load(tmp_path / "folder").search("salt", k=1).to_dicts()
    assert (hit["key"], hit["document_score"], hit["tags"], hit["mixed"]) == ("7", "1", ["a"], "1")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Retriever().search("a"), "Call its `fit` first"),
        (lambda: Retriever(language="germann").fit(CORPUS), "Did you mean 'german'"),
        (lambda: Retriever().fit(CORPUS, qrels=QRELS), "give the `queries` too"),
        (lambda: Retriever().fit(pl.DataFrame({"id": [1, 1], "text": ["a", "b"]})), "the key '1'"),
        (lambda: Retriever().fit({}), "nothing to encode"),
    ],
)
def test_bad_input_is_refused_before_any_model_is_loaded(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_one_document_can_be_searched(built):
    assert Retriever().fit({"a": "Salt."}, ["salt"]).search("pepper")["key"].to_list() == ["a"]
