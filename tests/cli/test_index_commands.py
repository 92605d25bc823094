"""`index` and `search`, and what `match` and `export` do beyond ranking keys."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from toy_spaces import two_views, write_vectors
from typer.testing import CliRunner

import hubless
from hubless.cli.app import app
from hubless.formats.encoded import Origin, encoded_rows, write_encoded
from hubless.formats.items import Encoded

X, Y = two_views(300, (40, 40), noise=0.5)
SOURCES, TARGETS = [f"s{row}" for row in range(300)], [f"t{row}" for row in range(298)]
TARGETS += ["=1+1", 'é,"x"']
MATCH = "match", "model", "source.vec", "target.vec"


def run(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()[1:]]


def fit(method):
    hubless.Matcher(method).fit(X[:250], Y[:250], X, Y).save("model")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_vectors(Path("source.vec"), SOURCES, X)
    write_vectors(Path("target.vec"), TARGETS, Y)
    fit("procrustes+csls")


@pytest.mark.parametrize(
    ("method", "backend"), [("ridge-yx", "faiss"), ("ridge-yx+sinkhorn", "exact")]
)
def test_search_gives_the_answers_of_match(method, backend):
    fit(method)
    said = run("index", "model", "target.vec", "-o", "made/here", "--backend", backend).stdout
    assert f"{method}, 300 labels, {backend}" in said
    expected = run(*MATCH, *SOURCES, "-k", "3")
    Path("model").unlink()
    found = run("search", "made/here", "source.vec", "-k", "3")
    assert found.stdout.startswith("query\trank\tlabel\tscore\n")
    assert [row[:3] for row in rows(found)] == [row[:3] for row in rows(expected)]
    assert found.stderr == expected.stderr
    assert hubless.Index.load("made/here").keys.tolist() == TARGETS


def test_search_takes_the_librarys_index_and_a_lone_query():
    index = hubless.Index(hubless.Matcher.load("model"), Y)
    index.save("index")
    np.save("one.npy", X[7:8])
    run("search", "index", "one.npy", "-o", "found.parquet")
    found, (keys, scores) = pl.read_parquet("found.parquet"), index.search(X[7:8])
    assert found["label"].to_list() == list(map(str, keys[0]))
    assert found["score"].to_list() == scores[0].tolist()


def test_search_loads_no_library_that_it_has_no_use_for():
    run("index", "model", "target.vec", "-o", "index")
    np.save("one.npy", X[:1])
    code = "from hubless.cli.app import *; app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "search", "index", "one.npy"]
    loaded = set(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert {"t0", "hubless.index.exact"} <= loaded
    assert not {"sklearn", "pandas", "faiss", "psycopg", "torch"} & loaded


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("index model target.vec -o source.vec", "is a file, but an index is a folder"),
        ("index model absent.vec -o new", "absent.vec: does not exist"),
        ("index model narrow.npy -o new", "narrow.npy: has 5 dimensions"),
        ("index model target.vec -o new --backend fais", "Did you mean 'faiss'"),
        ("search absent source.vec", "absent: does not exist"),
        ("search model source.vec", "is not an index"),
        ("search index absent.vec", "absent.vec: does not exist"),
        ("search index narrow.npy", "narrow.npy: has 5 dimensions"),
        ("search index " + "long" * 100, "does not exist"),
        ("search index source.vec -o found.txt", "names no format"),
        ("match model source.vec target.vec s1 --candidates absent.txt", "absent.txt"),
        ("match model source.vec target.vec s1 --candidates source.vec", "no vector for 301 of"),
        ("match model source.vec target.vec s1 --min-confidence 0", "goes with --one-to-one"),
    ],
)
def test_bad_input_gives_one_message_and_harms_nothing(arguments, message, tmp_path):
    run("index", "model", "target.vec", "-o", "index")
    np.save("narrow.npy", X[:, :5])
    before = sorted(tmp_path.rglob("*"))
    result = run(*arguments.split(), status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("text", "encoding"),
    [('t9\nt2\nt2\né,"x"\n', "utf-8"), ('\r\n t9 \r\nT2;\r\n"é,""x"""\r\n\r\n', "utf-16")],
)
def test_candidates_limit_the_labels(text, encoding):
    Path("some.txt").write_bytes((text + "absent").encode(encoding))
    found = run(*MATCH, "s5", "--candidates", "some.txt")
    everything = [row[2] for row in rows(run(*MATCH, "s5", "-k", "300"))]
    wanted = [label for label in everything if label in ("t2", "t9", 'é,"x"')]
    assert [row[2] for row in rows(found)] == wanted
    assert "no vector for 1 of" in found.stderr


def test_one_to_one_gives_the_librarys_partners_and_leaves_out_the_rest():
    Path("some.txt").write_text("\n".join(TARGETS[:200]))
    found = run(*MATCH, "--one-to-one", "--candidates", "some.txt")
    partners, confidence = hubless.Matcher.load("model").assign(X, Y[:200])
    kept = np.flatnonzero(partners >= 0)
    assert found.stdout.startswith("query\trank\tlabel\tconfidence\n")
    assert rows(found) == [[f"s{q}", "1", f"t{partners[q]}", f"{confidence[q]:.6g}"] for q in kept]
    assert 190 < len(kept) <= 200
    assert f"{len(kept)} of 300 queries have a partner" in found.stderr
    twice = run(*MATCH, "--one-to-one", "--min-confidence", "0", stdin="s1\ns2\ns1\n")
    assert [row[:3] for row in rows(twice)] == [["s1", "1", "t1"], ["s2", "1", "t2"]]


def test_texts_are_encoded_as_the_source_was(monkeypatch):
    class Encoder:
        origin, batch_size = Origin("some/model", "1"), 4

        def __call__(self, texts):
            return [Encoded(X[int(text.split()[-1])]) for text in texts]

    monkeypatch.setattr("hubless.encoding.encoders.load_encoder", lambda *_: Encoder())
    write_encoded(
        "q.parquet", [encoded_rows(SOURCES, X, None)], 40, False, Encoder.origin._asdict()
    )
    Path("pairs.tsv").write_text("".join(f"s{row}\tt{row}\n" for row in range(250)))
    run("fit", "q.parquet", "target.vec", "pairs.tsv", "-o", "model", "--method", "ridge-yx")
    run("index", "model", "target.vec", "-o", "index")
    Path("asked.jsonl").write_text(json.dumps({"_id": "a", "text": "like 9"}))
    for arguments, expected in [
        (("search", "index", "like 7"), [("like 7", "t7")]),
        (("search", "index", "asked.jsonl"), [("a", "t9")]),
        (("match", "model", "like 7", "target.vec"), [("like 7", "t7")]),
        (
            ("match", "model", "q.parquet", "target.vec", "as 3", "s4"),
            [("as 3", "t3"), ("s4", "t4")],
        ),
    ]:
        assert [(row[0], row[2]) for row in rows(run(*arguments, "-k", "1"))] == expected


@pytest.mark.parametrize("command", ["match", "evaluate", "export", "index"])
def test_swapped_files_are_refused_and_the_right_ones_are_not(command):
    def messages(source, target, status=0):
        Path("pairs.tsv").write_text(f"{source[0]}1\t{target[0]}2\n")
        arguments = {
            "match": (source, target, f"{source[0]}1"),
            "evaluate": (source, target, "pairs.tsv"),
            "export": (source, target, "-o", "out"),
            "index": (target, "-o", "out"),
        }[command]
        return run(command, "model", *arguments, status=status).stderr

    assert messages("source.vec", "target.vec") == ""
    assert "They are swapped" in messages("target.vec", "source.vec", status=2)


def test_export_leaves_only_its_files():
    Path("out").mkdir()
    for name in (".lock", "mine.partial"):
        Path("out", name).touch()
    run("export", "model", "source.vec", "target.vec", "-o", "out")
    names = ["mine.partial", "source.parquet", "source.vec", "target.parquet", "target.vec"]
    assert sorted(path.name for path in Path("out").iterdir()) == names
