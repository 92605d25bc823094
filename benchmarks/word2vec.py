"""Corpus to vectors beside gensim's own corpus_file mode, and how tokenising scales.

python -m benchmarks.word2vec [--corpus FILE]

Each measurement has a fresh process, and counts CPU time once the imports are done.
"""

import argparse
import bz2
import lzma
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gensim.models import Word2Vec

from benchmarks.harness import in_fresh_process
from hubless.datasets.tokenise import wikipedia_sample, write_tokens
from hubless.datasets.word2vec import train_word2vec
from hubless.formats.streams import open_bytes

SETTINGS: dict[str, Any] = {"window": 10, "min_count": 5, "epochs": 5, "seed": 0}
DIMENSIONS = 100
REPEATS = 2


def with_hubless(corpus: Path, scratch: Path) -> None:
    write_tokens(corpus, scratch)
    train_word2vec(scratch, dimensions=DIMENSIONS, **SETTINGS)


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
        cost(write_tokens, corpus, scratch) for corpus in (small, large)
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
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokens, scratch = folder / "sample.txt", folder / "scratch.txt"
        write_tokens(wikipedia_sample(), tokens)
        compare_training(corpus or repeated_text(tokens, 2), scratch)

        small, large = repeated_text(tokens, 5), repeated_text(tokens, 50)
        show_scaling("xz text", small, large, scratch)
        ours, bare = (cost(job, large, scratch)[0] for job in (write_tokens, unpack))
        print(f"tokenising xz text: {ours / bare:.2f} times as long as only unpacking it")
        show_scaling("a dump", repeated_dump(folder, 1), repeated_dump(folder, 10), scratch)


if __name__ == "__main__":
    main()
