"""The costly rules follow `VERSIONS`, so each number is tied here to what its rule writes.

If an output changes, raise the rule's number, and put it here with the new output.
"""

import hashlib

import numpy as np
import polars as pl
import pytest
from corpora import tokens_of
from loopback import serve
from public_layouts import wikipedia_dump, wikipedia_page
from tiny_workflow import CONFIG, with_space
from workflow_runs import snakemake

from hubless.datasets.corpus import wikipedia_sample
from hubless.formats.spaces import read_space
from hubless.pipeline.fingerprints import VERSIONS


def test_download(unstarted):
    with serve(unstarted / "data") as server:
        config = with_space("listed", vectors=server.url("listed.vec"), limit=2)
        assert snakemake(unstarted, config, "results/spaces/listed.parquet").ok
    [output] = (unstarted / "results" / "downloads").iterdir()
    place = f"downloads/127.0.0.1_{server.server_port}/first-3-lines/listed.vec"
    head = (unstarted / "data" / "listed.vec").read_bytes().splitlines(keepends=True)[:3]
    found = output.read_text(), (unstarted / "data" / place).read_bytes()
    assert (VERSIONS["download"], found) == (1, (f"{place}\n", b"".join(head)))


def test_tokenise(tmp_path):
    pytest.importorskip("ipadic", reason="needs the extra hubless[japanese]")
    samples = {
        "prose": "Wasser\u00adfall, L'Été; го\u0301род 12 किताबें।".encode(),
        "tokenised": b"Kept , as 1t is\n",
        "polyglot": b"[[1]]\nIn Lower Case .\n",
        "extracted": b'<doc id="1">\nA &amp; b.\n</doc>\n',
        "japanese": wikipedia_dump([wikipedia_page("小学校の前を自動車が走る。")], "ja"),
    }
    for name, content in samples.items():
        (tmp_path / name).write_bytes(content)
    text = "".join(map(tokens_of, [*(tmp_path / name for name in samples), wikipedia_sample()]))
    assert (VERSIONS["tokenise"], hashlib.sha256(text.encode()).hexdigest()[:16]) == (
        1,
        "302e4ddd5b17aeb3",
    )


def test_word2vec(clean_run):
    keys, matrix = read_space(clean_run / "results" / "word2vec" / "trained.parquet")
    assert (VERSIONS["word2vec"], keys[:3]) == (1, ["whd", "wha", "whe"])
    np.testing.assert_allclose(matrix[0, :4], [0.828, 0.607, -0.309, 0.238], atol=0.01)


def test_encode(unstarted):
    pytest.importorskip("sentence_transformers", reason="needs the extra hubless[encode]")
    (unstarted / "data" / "texts.txt").write_text("A dog barks.\nWater boils.\n")
    space = {"texts": "texts.txt", "model": "sentence-transformers/all-MiniLM-L6-v2"}
    config = CONFIG | with_space("listed", **space)
    run = snakemake(unstarted, config, "results/spaces/listed.parquet")
    assert run.ok, run.output
    encoded = pl.read_parquet(unstarted / "results" / "spaces" / "listed.parquet")
    assert (VERSIONS["encode"], encoded["key"].to_list()) == (2, ["0", "1"])
    expected = [[0.0426, -0.0322], [-0.0129, -0.0395]]
    np.testing.assert_allclose(encoded["vector"].to_numpy()[:, :2], expected, atol=1e-3)
