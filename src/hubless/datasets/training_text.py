"""Tokens as the plain text that gensim trains on: a file for each thread, a passage a line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from hubless.errors import require_choice, writing
from hubless.formats.artefacts import open_parquet
from hubless.formats.streams import StrPath

# gensim drops whatever a batch of lines holds beyond 10,000 words. Lines of the original tool's
# length stay well clear of that.
LINE_WORDS = 1_000
PASSAGES_PER_TURN = 256
FIRST_AND_STEP = {"all": (0, 1), "even": (0, 2), "odd": (1, 2)}


def write_training_text(
    tokens: Sequence[StrPath], files: Sequence[Path], passages: str = "all"
) -> tuple[Counter[bytes], list[int]]:
    """Deal the passages out to the files, and return each word's count and each file's words.

    Passages count from 0, so "even" and "odd" are two halves with nothing in common. gensim's own
    count splits at any Unicode space while its training splits at ASCII spaces only, so a word with
    a no-break space inside would never be trained. Bytes split as training does.
    """
    require_choice("choice of passages", passages, FIRST_AND_STEP)
    first, step = FIRST_AND_STEP[passages]
    chosen = map(_wrapped, islice(_passages(tokens), first, None, step))
    counts: Counter[bytes] = Counter()
    lengths = [0] * len(files)
    with writing(files[0]), ExitStack() as stack:
        outputs = [stack.enter_context(file.open("wb")) for file in files]
        while text := b"".join(islice(chosen, PASSAGES_PER_TURN)):
            shortest, words = lengths.index(min(lengths)), text.split()
            outputs[shortest].write(text)
            lengths[shortest] += len(words)
            counts.update(words)
    return counts, lengths


def _passages(tokens: Sequence[StrPath]) -> Iterator[bytes]:
    for path in tokens:
        with open_parquet(path) as parquet:
            for batch in parquet.iter_batches(4096, use_threads=False):
                yield from batch["tokens"].cast("large_binary").to_pylist()


def _wrapped(passage: bytes) -> bytes:
    if len(passage) <= 2 * LINE_WORDS:
        return passage + b"\n"
    words = passage.split()
    starts = range(0, len(words), LINE_WORDS)
    return b"".join(b" ".join(words[start : start + LINE_WORDS]) + b"\n" for start in starts)
