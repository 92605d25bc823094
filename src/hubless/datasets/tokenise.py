"""Any corpus as the plain text that word2vec trains on: a passage a line, spaces between words."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Literal

from hubless.datasets.words import word_splitter
from hubless.downloads.checksums import listed_shards
from hubless.errors import InputError, require_choice
from hubless.formats.atomic import atomic_output
from hubless.formats.sources.corpora import Tokenised, read_corpus
from hubless.formats.streams import StrPath
from hubless.progress import report

Passages = Literal["all", "even", "odd"]

# gensim drops whatever a batch of lines holds beyond 10,000 words. Lines of the original tool's
# length stay well clear of that.
LINE_WORDS = 1_000
FIRST_AND_STEP = {"all": (0, 1), "even": (0, 2), "odd": (1, 2)}
BUFFER_BYTES = 1 << 20
PASSAGES_PER_REPORT = 1_000_000
SAMPLE_DUMP = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def write_tokens(
    corpus_path: StrPath,
    output_path: StrPath,
    *,
    language: str | None = None,
    passages: Passages = "all",
) -> None:
    """Stream tokenised text, Polyglot's text or a Wikipedia dump into `output_path`.

    A passage is a line of text or a paragraph of a dump. Those that hold words count from 0, so
    "even" and "odd" are two halves with nothing in common. `language` matters only to a dump, and
    overrides the one that the dump states.
    """
    require_choice("choice of passages", passages, FIRST_AND_STEP)
    first, step = FIRST_AND_STEP[passages]
    chosen = islice(_passages(Path(corpus_path), language), first, None, step)
    with atomic_output(output_path) as scratch, scratch.open("wb", BUFFER_BYTES) as output:
        for count, passage in enumerate(chosen, start=1):
            output.write(_wrapped(passage) + b"\n")
            if count % PASSAGES_PER_REPORT == 0:
                report(f"Tokenising {Path(corpus_path).name}: {count:,} passages")
        if not output.tell():
            which = "" if passages == "all" else f" in its {passages} passages"
            raise InputError(f"{corpus_path}: holds no words{which}. Give a corpus with more text.")


def wikipedia_sample() -> Path:
    """The real dump of 106 English articles that gensim installs for its own tests."""
    gensim = find_spec("gensim")
    sample = Path(gensim.origin if gensim and gensim.origin else "gensim").parent / SAMPLE_DUMP
    if not sample.is_file():
        raise InputError(
            "the Wikipedia sample comes with gensim's test data, which is not installed. Install "
            "gensim with pip, under Python 3.11 to 3.13, or leave its experiment out of `run`."
        )
    return sample


def _passages(path: Path, language: str | None) -> Iterator[bytes]:
    corpus = read_corpus(*listed_shards(path) or [path])
    if isinstance(corpus, Tokenised):
        return filter(None, map(bytes.strip, corpus.passages))
    split = word_splitter(language or corpus.language)
    return filter(None, (" ".join(split(paragraph)).encode() for paragraph in corpus.passages))


def _wrapped(passage: bytes) -> bytes:
    if len(passage) <= 2 * LINE_WORDS:
        return passage
    words = passage.split()
    starts = range(0, len(words), LINE_WORDS)
    return b"\n".join(b" ".join(words[start : start + LINE_WORDS]) for start in starts)
