"""A corpus's tokens as text, and text as tokens."""

import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from hubless.datasets.corpus import Corpus
from hubless.datasets.tokenise import write_tokens


def tokens_of(corpus, part=(0, 1), **reading):
    """The tokens, with a passage a line."""
    with tempfile.TemporaryDirectory() as folder:
        write_tokens(Corpus(Path(corpus), **reading), output := Path(folder, "tokens"), part)
        return "".join(f"{passage}\n" for passage in pq.read_table(output)["tokens"].to_pylist())


def as_tokens(folder, text):
    """The files that `train_word2vec` takes."""
    (folder / "corpus.txt").write_bytes(text.encode())
    write_tokens(Corpus(folder / "corpus.txt", tokenised=True), folder / "tokens.parquet")
    return [folder / "tokens.parquet"]
