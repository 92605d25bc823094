"""Word vectors by CBOW with negative sampling (Mikolov et al. 2013), trained by gensim."""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from hubless.errors import InputError, reading
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.progress import report

try:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec
except ImportError as error:
    raise InputError(
        "training word2vec needs gensim, which is not installed and has no build for Python 3.14. "
        "Use Python 3.11 to 3.13, or give the space `vectors` in place of a corpus."
    ) from error

BLOCK_BYTES = 1 << 20


def train_word2vec(
    tokens_path: StrPath,
    *,
    dimensions: int,
    window: int,
    min_count: int,
    epochs: int,
    learning_rate: float = 0.05,
    seed: int,
    threads: int = 1,
    limit: int | None = None,
) -> Space:
    """Train on a file from `write_tokens`, and return the words, most frequent first.

    All words seen `min_count` times are trained. The first `limit` are returned. One seed gives the
    same bits every time, but only on one thread.
    """
    path = Path(tokens_path)
    vocabulary, total_words = _count_words(path, min_count)
    model = Word2Vec(
        sg=0,
        vector_size=dimensions,
        window=window,
        min_count=min_count,
        epochs=epochs,
        alpha=learning_rate,
        seed=seed,
        workers=threads,
        sorted_vocab=0,
    )
    model.build_vocab_from_freq(vocabulary)
    model.train(
        # gensim's C++ reader opens the bytes it is given, whatever the locale.
        corpus_file=os.fsencode(path),
        total_words=total_words,
        epochs=epochs,
        callbacks=[_EpochReporter()],
    )

    matrix = model.wv.vectors[:limit]
    if not np.isfinite(matrix).all():
        raise InputError(
            f"{path}: word2vec diverged at a learning rate of {learning_rate:g}. Lower it."
        )
    return Space(model.wv.index_to_key[:limit], matrix)


def _count_words(path: Path, min_count: int) -> tuple[dict[str, int], int]:
    """The counts of the frequent words in falling order, and the length of the text in words.

    gensim's own count splits at any Unicode space while its training splits at ASCII spaces only,
    so a word with a no-break space inside would never be trained. Bytes split as training does.
    """
    counts: Counter[bytes] = Counter()
    try:
        with reading(path), path.open("rb") as tokens:
            while lines := tokens.readlines(BLOCK_BYTES):
                counts.update(b"".join(lines).split())
        frequent = {word.decode(): count for word, count in counts.items() if count >= min_count}
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not plain UTF-8 text. Tokenise it first.") from error
    if not frequent:
        raise InputError(
            f"{path}: no word occurs {min_count:,} times in its {counts.total():,} words, so there "
            "is nothing to train. Lower min_count or use more text, with a space between words."
        )
    return dict(sorted(frequent.items(), key=lambda entry: -entry[1])), counts.total()


class _EpochReporter(CallbackAny2Vec):
    def __init__(self) -> None:
        self.finished = 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.finished += 1
        report("Training word2vec", self.finished, model.epochs)
