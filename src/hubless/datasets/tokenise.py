"""A corpus as a Parquet file of tokens: a passage a row, with spaces between its words."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import polars as pl
import pyarrow as pa

from hubless.datasets.corpus import Corpus, is_prose, sample_of
from hubless.datasets.words import split_words
from hubless.errors import InputError
from hubless.formats.artefacts import Notes, table_writer
from hubless.formats.streams import StrPath
from hubless.progress import report

BATCH_CHARACTERS = 1 << 22
SCHEMA = pa.schema({"tokens": pa.large_string()})
ASCII_SPACES = " \t\n\r\v\f"  # gensim splits at no others


def write_tokens(
    corpus: Corpus, output: StrPath, part: tuple[int, int] = (0, 1), notes: Notes | None = None
) -> None:
    """Tokenise one `part`, as (number, count), of the corpus's files. Parts keep their order."""
    is_stated, corpus = corpus.tokenised is not None, corpus.settled()
    paths = corpus.shards()
    layout = corpus.read(paths[0]).layout
    with table_writer(output, SCHEMA, notes, use_dictionary=False, write_statistics=False) as write:
        for path in _part_of(paths, *part):
            report(f"Tokenising {path.name}")
            if (shard := corpus.read(path)).layout != layout:
                raise InputError(
                    f"{path}: is another kind of corpus than {paths[0].name}: {shard.layout}, and "
                    f"not {layout}. Keep only the shards of one corpus in the folder."
                )
            for number, texts in enumerate(_batches(shard.texts)):
                if not number and not (is_stated and corpus.tokenised):
                    _check(corpus, sample_of(iter(texts)), path, shard.tokenised)
                passages = pl.Series(texts, dtype=pl.String).str.split("\n").explode()
                if corpus.tokenised:
                    tokens = passages.str.strip_chars(ASCII_SPACES)
                else:
                    tokens = split_words(passages, corpus.language)
                write(pa.table([tokens.filter(tokens != "").to_arrow()], schema=SCHEMA))


def _check(corpus: Corpus, sample: str, path: Path, by_layout: bool | None) -> None:
    """The corpus was judged by some of its files, and this one may differ."""
    if by_layout:
        return
    corpus.check(sample, path)
    if corpus.tokenised and is_prose(sample):
        raise InputError(
            f"{path}: is prose, while the rest of the corpus is tokenised. Set `tokenised` to "
            "false to tokenise all of it, or to true to keep its words."
        )


def _part_of(paths: list[Path], number: int, count: int) -> list[Path]:
    """Divide the files into runs of about equal size, by where the middle of each one lies."""
    sizes = [path.stat().st_size + 1 for path in paths]
    total, ends = sum(sizes), accumulate(sizes)
    parts = [(end - size // 2 - 1) * count // total for end, size in zip(ends, sizes, strict=True)]
    return [path for path, part in zip(paths, parts, strict=True) if part == number]


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text) + 100) >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
