"""What users stored with a release opens, and gives the answers that the release recorded."""

import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import postgres_server
import pytest

import hubless

RELEASE = Path(__file__).with_name("8684e1b")
STORED, INPUTS = RELEASE / "stored", RELEASE / "inputs"
ANSWERS = json.loads((STORED / "answers.json").read_text("utf-8"))
ASKED = hubless.read_vectors(INPUTS / "source.parquet").matrix[120:125]


def unpickled(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def assert_answers(index, keys, scores):
    found = index.search(ASKED, 3)
    np.testing.assert_array_equal(found[0], keys)
    np.testing.assert_allclose(found[1], scores, atol=1e-5)


def check_folder_and_pickle(backend, tmp_path):
    for index in (hubless.Index.load(STORED / backend), unpickled(backend)):
        assert index.backend == backend
        assert_answers(index, *ANSWERS[backend])
        index.save(tmp_path / "again")
        assert_answers(hubless.Index.load(tmp_path / "again"), *ANSWERS[backend])
        assert_answers(pickle.loads(pickle.dumps(index)), *ANSWERS[backend])
    return index


def test_an_exact_index(tmp_path):
    index = check_folder_and_pickle("exact", tmp_path)
    index.add(np.ones((1, 6)), ["added"])
    assert len(index) == 151


def test_a_faiss_index(tmp_path):
    pytest.importorskip("faiss")
    index = check_folder_and_pickle("faiss", tmp_path)
    assert (len(index), index.recall) == (999, ANSWERS["recall"])


def test_an_index_in_postgresql(tmp_path, monkeypatch):
    with postgres_server.running() as server:
        server.query("CREATE EXTENSION vector")
        server.query((STORED / "pgvector.sql").read_text("utf-8"))
        login = {"HOST": "127.0.0.1", "PORT": server.port, "USER": "tester"}
        for name, value in (login | {"PASSWORD": postgres_server.PASSWORD}).items():
            monkeypatch.setenv(f"PG{name}", str(value))
        index = check_folder_and_pickle("pgvector", tmp_path)
        index.add(np.ones((1, 6)), ["added"])
        assert len(index) == 41


def test_a_pickled_index_under_each_correction():
    indexes = unpickled("corrections")
    assert len(indexes) == 9
    for index, answers in indexes:
        assert_answers(index, *answers)


def test_a_pickled_embedding():
    labels, embed_queries = unpickled("embedding")
    target = hubless.read_vectors(INPUTS / "target.parquet").matrix[:20]
    matcher = hubless.Matcher.load(STORED / "model.parquet")
    np.testing.assert_allclose(embed_queries(ASKED), ANSWERS["embedded"], atol=1e-6)
    np.testing.assert_allclose(labels, matcher.embed(target).labels, atol=1e-6)


def test_the_pickled_metric_of_each_release():
    np.testing.assert_allclose(unpickled("metric").transform(ASKED), ANSWERS["transformed"])
    first = Path(__file__).with_name("81828eb") / "metric.pickle"
    metric, rows, transformed = pickle.loads(first.read_bytes())
    np.testing.assert_allclose(metric.transform(rows), transformed, atol=1e-8)
    assert metric.get_params()["C"] == 1.0


def test_a_migration(tmp_path):
    queries = hubless.read_vectors(INPUTS / "asked.parquet").matrix[:3]
    migration = hubless.Migration.load(STORED / "migration.parquet")
    migration.save(tmp_path / "again")
    for one in (migration, hubless.Migration.load(tmp_path / "again")):
        np.testing.assert_allclose(one.adapt(queries), ANSWERS["adapted"], atol=1e-6)
        assert (one.report_["pairs"], one.report_["documents"]) == (80, 160)
    assert hubless.Matcher.load(STORED / "migration.parquet").method_ == migration.method_


def test_encoded_vectors():
    keys, matrix = hubless.read_vectors(STORED / "encoded.parquet")
    assert (keys, matrix.shape) == (["a", "b", "c"], (3, 384))
    classes = pl.read_parquet(STORED / "encoded.parquet")["class"].to_list()
    assert classes == ["food", "cycling", "food"]
