"""Encoding with real pretrained models."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pretrained import require_models
from typer.testing import CliRunner

import hubless
from hubless.cli.app import app
from hubless.encoding import encoders, precision
from hubless.encoding import queries as raw_queries
from hubless.encoding.journal import journal_of
from hubless.errors import HublessWarning, InputError
from hubless.formats.artefacts import read_notes
from hubless.formats.encoded import PHOTOS, TEXTS, join_shards, read_origin
from hubless.formats.spaces import read_space

pytestmark = pytest.mark.xdist_group("torch")
TEXT_MODEL, PHOTO_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "microsoft/resnet-50"
EXAMPLES = Path(__file__).parents[2] / "examples"
load_encoder = encoders.load_encoder
loaded = cache(load_encoder)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def encode(path, *options, model=TEXT_MODEL, output="out.parquet", status=0):
    return run("encode", path, "-o", output, "--model", model, *options, status=status)


@pytest.fixture(scope="module", autouse=True)
def models():
    require_models(TEXT_MODEL, PHOTO_MODEL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(encoders, "load_encoder", loaded)


@pytest.fixture(scope="module")
def library():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(TEXT_MODEL)


def test_texts_get_the_librarys_vectors_and_their_origin_is_noted(library):
    corpus = EXAMPLES / "handbook/corpus.jsonl"
    encode(corpus, "--prompt", "passage: ", "--precision", "float32")
    rows = pl.read_ndjson(corpus)
    keys, matrix = read_space("out.parquet")
    assert keys == rows["_id"].to_list()
    plain = library.encode(("passage: " + rows["title"] + " " + rows["text"]).to_list())
    np.testing.assert_allclose(matrix, plain, atol=1e-4)
    model, revision, prompt, kind, _ = read_origin("out.parquet")
    assert (model, len(revision), prompt, kind) == (TEXT_MODEL, 40, "passage: ", TEXTS)
    assert [file.name for file in Path().iterdir()] == ["out.parquet"]


def test_only_texts_beyond_the_models_length_count_as_cut(library):
    fits = library.max_seq_length - 2
    Path("in.txt").write_text(f"{'dog ' * fits}\n{'dog ' * (fits + 1)}\ncat.jpg\n")
    result = encode("in.txt")
    assert "1 of 3 texts" in result.stderr
    assert read_notes("out.parquet")["cut"] == 1


@pytest.mark.parametrize("shards", [3, 9])
def test_joined_shards_are_the_whole(shards):
    Path("in.csv").write_text("text,label\n" + "".join(f"text {n},c{n % 2}\n" for n in range(7)))
    encode("in.csv")
    parts = [f"part{shard}.parquet" for shard in range(shards)]
    for shard, part in enumerate(parts):
        hubless.encode("in.csv", TEXT_MODEL, output=part, shard=(shard, shards))
    assert join_shards(parts, "joined.parquet").rows == 7
    whole, joined = pl.read_parquet("out.parquet"), pl.read_parquet("joined.parquet")
    assert joined.drop("vector").equals(whole.drop("vector"))
    np.testing.assert_allclose(joined["vector"].to_numpy(), whole["vector"].to_numpy(), atol=1e-4)
    assert read_notes("joined.parquet") == read_notes("out.parquet")

    hubless.encode("in.csv", TEXT_MODEL, prompt="x", output=parts[1], shard=(1, shards))
    with pytest.raises(InputError, match="was not encoded as"):
        join_shards(parts, "joined.parquet")


KILLED_AT_THE_THIRD_BATCH = """
import logging, os, signal, sys
import hubless

logger = logging.getLogger("hubless")
logger.setLevel(logging.INFO)
logger.addFilter(lambda record: record.done == 64 and os.kill(os.getpid(), signal.SIGKILL))
hubless.encode(sys.argv[1], sys.argv[3], output=sys.argv[2], precision="float32")
"""


def test_a_killed_run_goes_on_and_encodes_nothing_twice(library, monkeypatch):
    texts = [f"sentence number {number}" for number in range(100)]
    Path("in.txt").write_text("\n".join(texts))
    command = [sys.executable, "-c", KILLED_AT_THE_THIRD_BATCH, "in.txt", "out.parquet", TEXT_MODEL]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert not Path("out.parquet").exists()

    encoder, asked = loaded(TEXT_MODEL, TEXTS, None, ""), []
    plain_call = type(encoder).__call__
    monkeypatch.setattr(
        type(encoder),
        "__call__",
        lambda self, batch: asked.extend(batch) or plain_call(self, batch),
    )
    texts[50] = "edited in between"
    Path("in.txt").write_text("\n".join(texts))
    encode("in.txt")
    assert len(asked) == 100 - 64 + 1
    assert read_notes("out.parquet")["precision"] == "float32"  # whatever this CPU would choose
    np.testing.assert_allclose(read_space("out.parquet").matrix, library.encode(texts), atol=1e-4)
    assert sorted(file.name for file in Path().iterdir()) == ["in.txt", "out.parquet"]


SENTENCES = [f"{word} number {number}" for word in ("cat", "invoice") for number in range(17)]


@pytest.mark.parametrize("fastest", ["bfloat16", "float32"])
def test_the_fastest_precision_is_used_and_noted(fastest, library, monkeypatch):
    monkeypatch.setattr(precision, "_fastest", lambda _: fastest)
    hubless.encode(SENTENCES, TEXT_MODEL, output="out.parquet")
    assert read_notes("out.parquet")["precision"] == fastest
    errors = np.linalg.norm(read_space("out.parquet").matrix - library.encode(SENTENCES), axis=1)
    assert errors.max() < 0.02
    assert (errors.max() > 1e-4) == (fastest == "bfloat16")


def test_a_precision_that_changes_the_vectors_is_avoided_or_refused(monkeypatch):
    monkeypatch.setattr(precision, "_fastest", lambda _: "bfloat16")
    monkeypatch.setattr(precision, "MAX_ERROR", 1e-5)
    hubless.encode(SENTENCES, TEXT_MODEL, output="out.parquet")
    assert read_notes("out.parquet")["precision"] == "float32"
    with pytest.raises(InputError, match="gives other vectors in bfloat16"):
        hubless.encode(SENTENCES, TEXT_MODEL, precision="bfloat16")
    with pytest.raises(InputError, match="unknown precision 'half'"):
        hubless.encode(SENTENCES, TEXT_MODEL, precision="half")


@pytest.mark.parametrize(("asked", "used"), [("auto", "bfloat16"), ("float32", "float32")])
def test_a_resumed_run_never_mixes_precisions(asked, used, monkeypatch):
    monkeypatch.setattr(precision, "_fastest", lambda _: "float32")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("hubless.encoding.journal.write_encoded", lambda *_: 1 / 0)
        hubless.encode(SENTENCES[:1], TEXT_MODEL, output="out.parquet", precision="bfloat16")
    hubless.encode(SENTENCES[:2], TEXT_MODEL, output="out.parquet", precision=asked)
    assert read_notes("out.parquet")["precision"] == used
    exact = hubless.encode(SENTENCES[:2], TEXT_MODEL).matrix
    errors = np.linalg.norm(read_space("out.parquet").matrix - exact, axis=1)
    assert (errors > 1e-4).tolist() == [used == "bfloat16"] * 2


def test_a_second_run_on_one_output_is_refused():
    Path("in.txt").write_text("a text")
    with closing(sqlite3.connect(journal_of("out.parquet"))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "Another run" in encode("in.txt", status=2).stderr
        assert journal_of("out.parquet").exists()


def test_photos_get_the_librarys_vectors_and_an_unreadable_one_is_named():
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    for name in ("red-star", "blue-circle"):
        shutil.copytree(EXAMPLES / "shapes/test" / name, f"photos/{name}")
    Path("photos/red-star/1.png").write_bytes(Path("photos/red-star/1.png").read_bytes()[:200])
    result = encode("photos", model=PHOTO_MODEL)
    assert "red-star/1.png: is unreadable" in result.stderr
    table = pl.read_parquet("out.parquet")
    assert table["key"].to_list() == ["blue-circle/0.png", "blue-circle/1.png", "red-star/0.png"]
    assert table["class"].to_list() == ["blue-circle", "blue-circle", "red-star"]
    assert read_notes("out.parquet")["skipped"] == ["red-star/1.png"]

    photos = [Image.open(f"photos/{key}") for key in table["key"]]
    pixels = AutoImageProcessor.from_pretrained(PHOTO_MODEL)(photos, return_tensors="pt")
    with torch.inference_mode():
        plain = AutoModel.from_pretrained(PHOTO_MODEL)(**pixels).pooler_output.flatten(1)
    np.testing.assert_allclose(table["vector"].to_numpy(), plain, atol=1e-3)


def test_a_classifiers_untrained_pooler_is_not_used():
    from transformers import AutoImageProcessor, ViTConfig, ViTForImageClassification

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    ViTForImageClassification(ViTConfig(num_hidden_layers=1, **sizes)).save_pretrained("vit")
    AutoImageProcessor.from_pretrained(PHOTO_MODEL).save_pretrained("vit")
    photo = [str(EXAMPLES / "shapes/test/red-star/0.png")]
    first, second = (load_encoder("vit", PHOTOS)(photo)[0].vector for _ in range(2))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("path", ["handbook/queries.jsonl", "shapes/test/red-star"])
def test_a_models_own_code_is_never_run(path):
    Path("model").mkdir()
    Path("model/own.py").write_text(f"open({str(Path('ran').resolve())!r}, 'w')")
    own = dict.fromkeys(["AutoConfig", "AutoModel", "AutoImageProcessor"], "own.Own")
    for name in ("config.json", "preprocessor_config.json"):
        Path("model", name).write_text(json.dumps({"model_type": "own", "auto_map": own}))
    assert "never runs" in encode(EXAMPLES / path, model="model", status=2).stderr
    assert [file.name for file in Path().iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("path", "model"), [("handbook/queries.jsonl", PHOTO_MODEL), ("shapes/test", TEXT_MODEL)]
)
def test_a_model_of_the_other_kind_is_refused(path, model):
    assert (
        "cannot be loaded as a model for" in encode(EXAMPLES / path, model=model, status=2).stderr
    )


def test_a_folders_revision_follows_its_files_and_not_its_place(library):
    library.save("first")
    Path("in.txt").write_text("a text")
    encode("in.txt", model="first")
    origin = read_origin("out.parquet")
    shutil.copytree("first", "second")
    assert load_encoder("second", TEXTS).origin.revision == origin.revision
    pooling = Path("first/1_Pooling/config.json")
    pooling.write_text(pooling.read_text().replace('"mean"', '"cls"'))
    with pytest.raises(InputError, match="has changed"):
        raw_queries.encode_queries(["a text"], origin)


def test_a_photo_as_a_query_gets_the_answer_of_its_vector():
    shapes = EXAMPLES / "shapes"
    encode(shapes / "train", "--limit", 20, model=PHOTO_MODEL, output="photos.parquet")
    encode(shapes / "classes.csv", output="classes.parquet")
    run("fit", "photos.parquet", "classes.parquet", "-o", "model.parquet")
    stored, raw = (
        run("classify", "model.parquet", query, "classes.parquet").stdout.splitlines()[1:6]
        for query in ("photos.parquet", shapes / "train/black-circle/0.png")
    )
    for of_vector, of_photo in zip(stored, raw, strict=True):
        assert of_photo.split("\t")[2] == of_vector.split("\t")[2]
        assert float(of_photo.split("\t")[3]) == pytest.approx(
            float(of_vector.split("\t")[3]), abs=1e-3
        )


def test_a_text_as_a_query_is_encoded_under_the_models_prompt():
    corpus, text = EXAMPLES / "handbook/corpus.jsonl", "My chain keeps slipping as I pedal uphill"
    encode(corpus, "--class-column", "title", "--column", "text", "--prompt", "about: ")
    topics = ("--column", "title", "--key-column", "title")
    encode(corpus, *topics, output="topics.parquet")
    run("fit", "out.parquet", "topics.parquet", "-o", "model.parquet")
    Path("one.txt").write_text(text)
    encode("one.txt", "--prompt", "about: ", output="one.parquet")
    answers = [
        run("classify", "model.parquet", query, "topics.parquet", "-k", 1).stdout.split("\t")[-3:-1]
        for query in (text, "one.txt", "one.parquet")
    ]
    assert answers[0] == answers[1] == answers[2]
    assert answers[0][0] == "Bicycles"


def test_the_command_writes_what_the_call_returns_for_any_form_of_table():
    table = pl.DataFrame({"id": ["b", "a"], "text": ["two texts", "one"], "label": ["x", "y"]})
    table.write_csv("in.csv")
    encode("in.csv")
    written = hubless.read_vectors("out.parquet")
    for items in (
        "in.csv",
        table,
        table.to_pandas().set_index("id"),
        table.to_pandas()[::-1][::-1],
    ):
        found = hubless.encode(items, TEXT_MODEL)
        assert (found.keys, found.classes, found.origin) == (["b", "a"], ["x", "y"], written.origin)
        np.testing.assert_array_equal(found.matrix, written.matrix)
    for items, keys in ((table["text"], ["0", "1"]), ({7: "two texts", 3: " one"}, ["7", "3"])):
        np.testing.assert_equal(hubless.encode(items, TEXT_MODEL), (keys, written.matrix))


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([], {}, "nothing to encode"),
        (["a", " "], {}, "item 1 is empty"),
        (["a", None], {}, "item 1 is empty, or is not text"),
        ("a text, not a list", {}, "does not exist"),
        (pl.DataFrame({"a": ["x"], "b": ["y"]}), {}, "^items: no column is headed `text`"),
        (["a"], {"role": "queries"}, "Did you mean 'query'"),
        (["a"], {"column": "text"}, "have no columns"),
        (["a"], {"shard": (0, 2)}, "and an output"),
    ],
)
def test_what_cannot_be_encoded_is_refused(items, options, message):
    with pytest.raises(InputError, match=message):
        hubless.encode(items, TEXT_MODEL, **options)


def test_a_role_takes_the_models_own_prompt(library, monkeypatch):
    monkeypatch.setattr(library, "prompts", {"query": "ask: ", "passage": "tell: "})
    library.save("own")
    library.prompts = {}
    library.save("e5-small-v2")
    for model, role, given, prompt in [
        ("own", "query", None, "ask: "),
        ("own", "document", None, "tell: "),
        ("own", "query", "", ""),
        ("own", None, None, ""),
        ("e5-small-v2", "document", None, "passage: "),
    ]:
        found = hubless.encode(["a loaf"], model, role, given)
        np.testing.assert_allclose(found.matrix, library.encode([f"{prompt}a loaf"]), atol=1e-5)
        assert (found.origin.prompt, found.origin.role) == (prompt, role or "")


def test_texts_go_from_lists_to_answers_with_no_file():
    topics = {"bread": "Baking bread", "bikes": "Bicycle repair", "tea": "Brewing tea"}
    examples = ["Knead the dough", "Bake the loaf", "Oil the chain", "Pump the tyres"]
    vectors, classes = (hubless.encode(texts, TEXT_MODEL) for texts in (examples, topics))
    with pytest.warns(HublessWarning, match="two seen classes"):
        classifier = hubless.ZeroShotClassifier(classes, "identity")
        classifier.fit(vectors, ["bread", "bread", "bikes", "bikes"])
    asked = ["A flat tyre", "Sourdough", "A flat tyre"]
    assert classifier.predict(asked).tolist() == ["bikes", "bread", "bikes"]
    with pytest.raises(InputError, match="ignores its calibration"):
        hubless.match(classifier, {"q": "A pot of oolong"}, classes, k=1)
    found = hubless.match(classifier, {"q": "A pot of oolong"}, classes, k=1, candidates=["tea"])
    assert found.row(0)[:3] == ("q", 1, "tea")


@pytest.mark.parametrize("options", [{"role": "document"}, {"prompt": "passage: "}, {}])
def test_a_typed_query_is_encoded_as_a_query(options, library, monkeypatch):
    monkeypatch.setattr(library, "prompts", {"query": "query: ", "document": "passage: "})
    library.save("own")
    documents = hubless.encode(
        ["Knead the dough", "Oil the chain"], Path("own").resolve(), **options
    )
    with pytest.warns(HublessWarning, match="no sample"):
        model = hubless.fit(documents, documents, same_space=True)
    expected = hubless.match(model, library.encode(["query: bread"]), documents)
    found = hubless.match(model, ["bread"], documents)
    np.testing.assert_allclose(found["score"], expected["score"], atol=1e-5)


def test_texts_that_differ_only_past_the_models_length_get_their_own_vectors(library):
    start = "This notice applies to everyone. " * 60
    texts = [start + "Knead the dough and bake it.", start + "Oil the chain.", "cat " * 400]
    with pytest.warns(HublessWarning, match="3 of 3 texts"):
        matrix = hubless.encode(texts, TEXT_MODEL).matrix
    assert np.subtract(*library.encode(["bread", "bicycle"])) @ (matrix[0] - matrix[1]) > 0.01
    np.testing.assert_allclose(matrix[2], library.encode(texts[2]), atol=1e-4)


def test_the_rows_of_two_text_files_are_not_joined():
    lines = [f"note {number} about {number * 7919 % 101}" for number in range(60)]
    Path("all.txt").write_text("\n".join(lines))
    Path("some.txt").write_text("\n".join(lines[:39] + lines[40:41]))
    for path, options in (("all.txt", ()), ("some.txt", ()), ("all.txt", ("--limit", 40))):
        encode(path, *options, output=f"{path}{len(options)}.parquet")
    command = "migrate", "all.txt0.parquet", "--queries", "all.txt0.parquet"
    assert "row numbers" in run(*command, "some.txt0.parquet", status=2).stderr
    assert "from 40 of 60" in run(*command, "all.txt2.parquet").stdout


def test_a_resumed_run_reuses_no_vector_of_another_folders_photo(monkeypatch):
    from PIL import Image

    for colour in ("red", "blue"):
        Path(colour).mkdir()
        Image.new("RGB", (40, 40), colour).save(f"{colour}/0.bmp")
        os.utime(f"{colour}/0.bmp", (1, 1))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("hubless.encoding.journal.write_encoded", lambda *_: 1 / 0)
        hubless.encode("red", PHOTO_MODEL, output="out.parquet")
    encode("blue", model=PHOTO_MODEL)
    expected = hubless.encode("blue", PHOTO_MODEL).matrix
    np.testing.assert_array_equal(read_space("out.parquet").matrix, expected)


def test_long_names_that_end_alike_have_their_own_journals():
    assert journal_of("a" + 70 * "x" + ".parquet") != journal_of("b" + 70 * "x" + ".parquet")


def test_a_cache_of_sentence_transformers_own_is_used(library, monkeypatch):
    library.save(f"home/models--someone--model/snapshots/{40 * 'a'}")
    Path("home/models--someone--model/refs").mkdir()
    Path("home/models--someone--model/refs/main").write_text(40 * "a")
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", "home")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert hubless.encode(["a text"], "someone/model").origin.revision == 40 * "a"
