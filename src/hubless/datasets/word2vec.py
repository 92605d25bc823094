"""Word vectors by CBOW with negative sampling (Mikolov et al. 2013), trained by gensim."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from hubless.datasets.training_text import write_training_text
from hubless.errors import InputError, writing
from hubless.formats.atomic import atomic_output
from hubless.formats.digests import quick_digest
from hubless.formats.spaces import Space
from hubless.formats.streams import DAMAGE, StrPath
from hubless.progress import report

try:
    from gensim.models import Word2Vec
    from gensim.models.word2vec_corpusfile import CythonVocab, train_epoch_cbow
except ImportError as error:
    raise InputError(
        "training word2vec needs gensim, which is not installed and has no build for Python 3.14. "
        "Use Python 3.11 to 3.13, or give the space `vectors` in place of a corpus."
    ) from error


def train_word2vec(
    tokens: Sequence[StrPath],
    folder: Path,
    *,
    dimensions: int,
    window: int,
    min_count: int,
    epochs: int,
    learning_rate: float = 0.05,
    seed: int,
    passages: str = "all",
    threads: int = 1,
    version: int = 0,
) -> Space:
    """Train on files from `write_tokens`, and return the words, most frequent first.

    `folder` takes the text and the state after each epoch. A call with the same tokens, settings
    and `version` goes on from there. One seed gives the same bits, but only on one thread.
    """
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    texts = [folder / f"text-{thread}.txt" for thread in range(threads)]
    counts, lengths = write_training_text(tokens, texts, passages)
    model = Word2Vec(
        sg=0,
        vector_size=dimensions,
        window=window,
        min_count=min_count,
        epochs=epochs,
        alpha=learning_rate,
        seed=seed,
        workers=1,
        sorted_vocab=0,
    )
    model.build_vocab_from_freq(_frequent(counts, min_count))
    del counts
    settings = [version, dimensions, window, min_count, epochs, learning_rate, seed, passages]
    key = json.dumps([*settings, *(quick_digest(Path(path), dated=False) for path in tokens)])
    for epoch in range(_resume(model, folder / "state.npz", key), epochs):
        _train_epoch(model, epoch, dict(zip(texts, lengths, strict=True)))
        if not np.isfinite(model.wv.vectors.sum(dtype=np.float64)):
            raise InputError(
                f"word2vec diverged at a learning rate of {learning_rate:g}. Lower it."
            )
        _save(model, epoch + 1, folder / "state.npz", key)
        report("Training word2vec", epoch + 1, epochs)
    return Space(model.wv.index_to_key, model.wv.vectors)


def _frequent(counts: Counter[bytes], min_count: int) -> dict[str, int]:
    frequent = {word.decode(): count for word, count in counts.items() if count >= min_count}
    if not frequent:
        raise InputError(
            f"no word occurs {min_count:,} times in the corpus's {counts.total():,} words, so "
            "there is nothing to train. Lower min_count or use more text."
        )
    return dict(sorted(frequent.items(), key=lambda entry: -entry[1]))


def _train_epoch(model: Word2Vec, epoch: int, lengths: dict[Path, int]) -> None:
    """Each thread trains as the only worker on a text of its own.

    gensim's workers measure their progress against the whole text, so with n of them the learning
    rate would fall through only 1/n of each epoch's range.
    """
    vocabulary = CythonVocab(model.wv)

    def train(text: Path) -> None:
        work, hidden = model._get_thread_working_mem()
        # gensim's C++ reader opens the bytes it is given, whatever the locale.
        place = os.fsencode(text)
        train_epoch_cbow(
            model, place, 0, vocabulary, epoch, None, lengths[text], work, hidden, False
        )

    with ThreadPoolExecutor(len(lengths)) as pool:
        list(pool.map(train, filter(lengths.get, lengths)))


def _save(model: Word2Vec, epochs: int, path: Path, key: str) -> None:
    _, generator, position, *_ = model.random.get_state()
    weights = {"vectors": model.wv.vectors, "contexts": model.syn1neg}
    with atomic_output(path) as scratch, scratch.open("wb") as file:
        np.savez(file, key=key, epochs=epochs, generator=generator, position=position, **weights)


def _resume(model: Word2Vec, path: Path, key: str) -> int:
    """Restore the state if it is whole and of this training, and return the epochs done."""
    with suppress(*DAMAGE, KeyError), np.load(path) as file:
        if file["key"] == key:
            state = dict(file)
            model.wv.vectors, model.syn1neg = state["vectors"], state["contexts"]
            model.random.set_state(("MT19937", state["generator"], int(state["position"])))
            report(f"Resuming word2vec after epoch {state['epochs']}")
            return int(state["epochs"])
    return 0
