"""Texts and photos through the workflow, with small real models on the shipped examples."""

import base64
import io
import re

import numpy as np
import polars as pl
import pytest
from pretrained import require_models
from workflow_runs import ROOT, read_metrics, snakemake

from hubless.formats.artefacts import read_notes
from hubless.formats.spaces import read_space
from hubless.lexical.bm25 import Bm25
from hubless.matching.reference import stand_ins

TEXT_MODEL, PHOTO_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "microsoft/resnet-50"
PASSAGES = "results/spaces/passages.parquet"
CONFIG = {
    "data_dir": str(ROOT / "examples"),
    "run": ["handbook", "shapes"],
    "folds": 1,
    "theory": False,
    "spaces": {
        "questions": {"texts": "handbook/queries.jsonl", "model": TEXT_MODEL, "prompt": "Q: "},
        "passages": {"texts": "handbook/corpus.jsonl", "model": TEXT_MODEL},
        "photos": {"images": "shapes/test", "model": PHOTO_MODEL, "project": 200},
        "classes": {"texts": "shapes/classes.csv", "key_column": "class", "model": TEXT_MODEL},
    },
    "experiments": {
        "handbook": {
            "task": "retrieval",
            "source": "questions",
            "target": "passages",
            "pairs": "qrels/test.tsv",
            "train_pairs": "qrels/train.tsv",
            "methods": ["identity", "identity+csls", "bm25", "retriever"],
        },
        "shapes": {
            "task": "classes",
            "source": "photos",
            "target": "classes",
            "methods": ["eszsl"],
        },
    },
}


@pytest.fixture(scope="module")
def encoded(tmp_path_factory):
    """The folder of a run, and the passages as two shards gave them before it."""
    require_models(TEXT_MODEL, PHOTO_MODEL)
    folder = tmp_path_factory.mktemp("encoded")
    scatter = "--set-scatter", "encode=2"
    scattered = snakemake(folder, CONFIG, PASSAGES, *scatter, cores=2, cold=True)
    assert scattered.ok, scattered.output
    assert "spaces/shards/passages/2-of-2.parquet" in scattered.jobs
    gathered = read_space(folder / PASSAGES)
    run = snakemake(folder, CONFIG, cores=2)
    assert run.ok, run.output
    return folder, gathered


def test_shards_give_the_space_of_one_job(encoded):
    folder, gathered = encoded
    whole = read_space(folder / PASSAGES)
    assert gathered.keys == whole.keys
    np.testing.assert_allclose(gathered.matrix, whole.matrix, atol=1e-4)
    notes = read_notes(folder / "results/spaces/questions.parquet")
    assert (notes["model"], notes["prompt"], len(notes["revision"])) == (TEXT_MODEL, "Q: ", 40)
    assert snakemake(folder, CONFIG, "--dry-run").jobs == set()


def test_retrieval_scores_as_a_plain_search_with_the_training_questions_for_reference(encoded):
    folder, passages = encoded
    questions = read_space(folder / "results/spaces/questions.parquet")
    x, y = (m / np.linalg.norm(m, axis=1, keepdims=True) for _, m in (questions, passages))

    def rows(part):
        lines = (ROOT / f"examples/handbook/qrels/{part}.tsv").read_text().splitlines()[1:]
        pairs = [line.split("\t") for line in lines]
        return np.array([(questions.keys.index(q), passages.keys.index(p)) for q, p, _ in pairs]).T

    (train, _), (test, answers) = rows("train"), rows("test")
    cosines, hubness = x[test] @ y.T, np.sort(stand_ins(x[train]) @ y.T, axis=0)[-10:].mean(axis=0)
    for method, scores in (("identity", cosines), ("identity+csls", 2 * cosines - hubness)):
        ranks = (scores >= scores[np.arange(len(test)), answers, None]).sum(axis=1)
        found = dict(read_metrics(folder).filter(method=method)["metric", "value"].iter_rows())
        assert found["mrr10"] == pytest.approx(100 * np.mean((ranks <= 10) / ranks))
        assert found["recall10"] == pytest.approx(100 * np.mean(ranks <= 10))


def test_the_report_shows_photos_with_their_classes_and_questions_as_text(encoded):
    from PIL import Image

    page = (encoded[0] / "results/report.html").read_text("utf-8")
    photos = re.findall(r'alt="([^"/]+)/[^"]+" src="data:image/jpeg;base64,([^"]+)"(.*)', page)
    assert len(photos) == 5
    for name, data, answer in photos:
        assert max(Image.open(io.BytesIO(base64.b64decode(data))).size) <= 128
        assert f"<bdi>{name}</bdi>" in answer
    assert re.search(r'<th scope="row"><bdi>[^<]+ [^<]+\?</bdi>', page)
    assert "nDCG@10" in page


def test_a_large_input_is_scattered(tmp_path):
    (tmp_path / "large.txt").write_text("a line of text\n" * 100_000)
    spaces = CONFIG["spaces"] | {"passages": {"texts": str(tmp_path / "large.txt"), "model": "m"}}
    handbook = {"task": "retrieval", "source": "questions", "target": "passages"}
    config = CONFIG | {"spaces": spaces, "run": ["handbook"], "experiments": {"handbook": handbook}}
    shards = {job for job in snakemake(tmp_path, config, "-n").jobs if "shards" in job}
    assert shards == {
        "spaces/shards/questions/1-of-1.parquet",
        *(f"spaces/shards/passages/{shard}-of-4.parquet" for shard in range(1, 5)),
    }


def test_the_text_methods_score_as_the_library_does(encoded):
    corpus, queries = (
        pl.read_ndjson(ROOT / f"examples/handbook/{n}.jsonl") for n in ("corpus", "queries")
    )
    words = Bm25.of((corpus["title"] + " " + corpus["text"]).to_list(), "english")
    scores = words.scores(words.ask(queries["text"].to_list()).terms)
    found = pl.read_parquet(encoded[0] / "results/experiments/handbook/score/bm25.parquet")
    assert found["top"].list.first().to_list() == scores[found["query"]].argmax(axis=1).tolist()
    ndcg = dict(read_metrics(encoded[0]).filter(metric="ndcg10").select("method", "value").rows())
    assert ndcg["retriever"] > ndcg["bm25"]
