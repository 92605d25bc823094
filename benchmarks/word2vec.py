"""Corpus to vectors beside gensim's own corpus_file mode, and how tokenising scales.

python -m benchmarks.word2vec [--corpus FILE]

Each measurement has a fresh process, and counts CPU time once the imports are done.
"""

import argparse
import bz2
import lzma
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq
from gensim.models import Word2Vec

from benchmarks.harness import in_fresh_process
from hubless.datasets.corpus import Corpus, wikipedia_sample
from hubless.datasets.tokenise import write_tokens
from hubless.datasets.word2vec import train_word2vec
from hubless.formats.sources.corpora import read_shard
from hubless.formats.streams import open_bytes

SETTINGS: dict[str, Any] = {"window": 10, "min_count": 5, "epochs": 5, "seed": 0}
DIMENSIONS = 100
REPEATS = 2


def tokenise(corpus: Path, scratch: Path) -> None:
    write_tokens(Corpus(corpus), scratch)


def with_hubless(corpus: Path, scratch: Path) -> None:
    tokenise(corpus, scratch)
    with tempfile.TemporaryDirectory() as folder:
        train_word2vec([scratch], Path(folder), dimensions=DIMENSIONS, **SETTINGS)


def write_snapshot(folder: Path, shards: int, times: int) -> Path:
    """The prose of the sample, `times` over in each shard, laid out as the snapshot is."""
    paragraphs = list(read_shard(wikipedia_sample()).texts)
    articles = ["\n".join(paragraphs[at : at + 100]) for at in range(0, len(paragraphs), 100)]
    table = pl.DataFrame({"text": articles * times}).select(
        id=pl.lit("1"), url=pl.lit(""), title=pl.lit(""), text="text"
    )
    (snapshot := folder / "20231101.en").mkdir()
    for shard in range(shards):
        name = f"train-{shard:05}-of-{shards:05}.parquet"
        options = {"use_dictionary": False, "compression": "snappy", "row_group_size": 1000}
        pq.write_table(table.to_arrow(), snapshot / name, **options)
    return snapshot


def compare_layouts(folder: Path, scratch: Path) -> None:
    rates = []
    for corpus in (write_snapshot(folder, 1, 50), repeated_dump(folder, 2)):
        seconds = min(cost(tokenise, corpus, scratch)[0] for _ in range(REPEATS))
        words = pl.read_parquet(scratch)["tokens"].str.count_matches(" ", literal=True) + 1
        rates.append(words.sum() / seconds)
    print(
        f"words a CPU second: {rates[0]:,.0f} from the snapshot's layout, {rates[1]:,.0f} from a "
        f"dump, ratio {rates[0] / rates[1]:.0f}"
    )


def with_gensim(corpus: Path, scratch: Path) -> None:
    unpack(corpus, scratch)
    Word2Vec(corpus_file=str(scratch), vector_size=DIMENSIONS, alpha=0.05, workers=1, **SETTINGS)


def unpack(corpus: Path, scratch: Path) -> None:
    with open_bytes(corpus) as packed, scratch.open("wb") as plain:
        shutil.copyfileobj(packed, plain)


def cost(job: Callable[[Path, Path], None], corpus: Path, scratch: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    run = in_fresh_process(job, corpus, scratch)
    return run.cpu_seconds, run.peak_bytes / 1e6


def compare_training(corpus: Path, scratch: Path) -> None:
    rounds = [
        [cost(job, corpus, scratch)[0] for job in (with_hubless, with_gensim)]
        for _ in range(REPEATS)
    ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"corpus to vectors: {ours:.2f} s, gensim {theirs:.2f} s, ratio {ours / theirs:.2f}")


def show_scaling(layout: str, small: Path, large: Path, scratch: Path) -> None:
    (seconds, peak), (more_seconds, more_peak) = (
        cost(tokenise, corpus, scratch) for corpus in (small, large)
    )
    print(
        f"tokenising {layout}, then ten times as much: {seconds:.2f} s, {more_seconds:.2f} s "
        f"(x{more_seconds / seconds:.1f}); peak {peak:.0f} MB, {more_peak:.0f} MB"
    )


def repeated_dump(folder: Path, times: int) -> Path:
    dump = bz2.decompress(wikipedia_sample().read_bytes())
    start, end = dump.index(b"<page>"), dump.rindex(b"</mediawiki>")
    path = folder / f"dump-{times}.xml.bz2"
    streams = [dump[:start], dump[start:end], dump[end:]]
    header, pages, footer = map(bz2.compress, streams)
    path.write_bytes(header + pages * times + footer)
    return path


def repeated_text(tokens: Path, times: int) -> Path:
    path = tokens.with_name(f"text-{times}.txt.xz")
    path.write_bytes(lzma.compress(tokens.read_bytes(), preset=1) * times)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="tokenised text (default: the dump's words)")
    corpus = parser.parse_args().corpus
    os.environ["POLARS_MAX_THREADS"] = "1"  # as in a job
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokens, scratch = folder / "sample.txt", folder / "scratch.txt"
        tokenise(wikipedia_sample(), scratch)
        tokens.write_text("\n".join(pl.read_parquet(scratch)["tokens"]) + "\n", "utf-8")
        compare_layouts(folder, scratch)
        compare_training(corpus or repeated_text(tokens, 2), scratch)

        small, large = repeated_text(tokens, 5), repeated_text(tokens, 50)
        show_scaling("xz text", small, large, scratch)
        ours, bare = (cost(job, large, scratch)[0] for job in (tokenise, unpack))
        print(f"tokenising xz text: {ours / bare:.2f} times as long as only unpacking it")
        show_scaling("a dump", repeated_dump(folder, 1), repeated_dump(folder, 10), scratch)


if __name__ == "__main__":
    main()
