import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from corpora import as_tokens
from gensim.models import Word2Vec
from numpy.testing import assert_array_equal
from public_layouts import World

from hubless.datasets import word2vec
from hubless.datasets.word2vec import train_word2vec
from hubless.errors import InputError

SETTINGS = {"dimensions": 16, "window": 5, "min_count": 2, "epochs": 3, "seed": 1}


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, world):
    folder = tmp_path_factory.mktemp("my cörpus 語")
    as_tokens(folder, "\n".join(map(" ".join, world.sentences("ru"))) + "\nonce\n")
    return folder / "corpus.txt"


def train(corpus, folder=None, **settings):
    folder = folder or Path(tempfile.mkdtemp(dir=corpus.parent))
    return train_word2vec([corpus.with_name("tokens.parquet")], folder, **SETTINGS | settings)


def train_on(folder, text, **settings):
    return train(as_tokens(folder, text)[0], **settings)


@pytest.fixture(scope="module")
def space(corpus):
    return train(corpus)


def test_words_come_most_frequent_first(corpus, space):
    counts = Counter(corpus.read_text("utf-8").split())
    assert space.keys == [word for word, count in counts.most_common() if count >= 2]
    assert space.matrix.shape == (len(counts) - 1, 16)
    assert space.matrix.dtype == np.float32


@pytest.mark.parametrize("threads", [1, 2])
def test_words_of_near_meaning_come_near(corpus, world, threads):
    keys, matrix = train(corpus, threads=threads)
    points = world.points[[world.words["ru"].index(key) for key in keys]]
    centred = matrix - matrix.mean(axis=0)
    assert np.corrcoef((centred @ centred.T).ravel(), (points @ points.T).ravel())[0, 1] > 0.8


def test_agrees_with_gensim_bit_for_bit(tmp_path):
    # No two counts are equal, since gensim leaves the order of ties to chance.
    words = [f"w{count}" for count in range(2, 100) for _ in range(count)]
    lines = np.array_split(np.random.default_rng(0).permutation(words), 100)
    (tmp_path / "tokens").write_text("\n".join(map(" ".join, lines)))
    space = train_on(tmp_path, (tmp_path / "tokens").read_text())

    model = Word2Vec(vector_size=16, window=5, min_count=2, epochs=3, seed=1, alpha=0.05, workers=1)
    model.build_vocab(corpus_file=str(tmp_path / "tokens"))
    model.train(corpus_file=str(tmp_path / "tokens"), total_words=len(words), epochs=3)
    assert space.keys == model.wv.index_to_key
    assert_array_equal(space.matrix, model.wv.vectors)


def test_one_seed_gives_the_same_bits_in_another_process(corpus, space, tmp_path):
    script = (
        "import sys, numpy; from hubless.datasets.word2vec import train_word2vec; "
        "import pathlib; tokens = pathlib.Path(sys.argv[1]).with_name('tokens.parquet'); "
        f"space = train_word2vec([tokens], tokens.with_name('again'), **{SETTINGS}); "
        "numpy.save(sys.argv[2], space.matrix)"
    )
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script, corpus, tmp_path / "again.npy"],
        env=os.environ | ascii_locale | {"PYTHONHASHSEED": "123"},
        check=True,
    )
    assert_array_equal(np.load(tmp_path / "again.npy"), space.matrix)
    assert not np.allclose(train(corpus, seed=2).matrix, space.matrix)


def test_a_killed_training_loses_one_epoch_and_ends_in_the_same_bits(corpus, space, tmp_path):
    epochs, train_epoch = [], word2vec._train_epoch

    def killed_once(model, epoch, lengths):
        epochs.append(epoch)
        train_epoch(model, epoch, lengths)
        if epochs == [0, 1]:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word2vec, "_train_epoch", killed_once)
        with pytest.raises(KeyboardInterrupt):
            train(corpus, tmp_path)
        assert_array_equal(train(corpus, tmp_path).matrix, space.matrix)
    assert epochs == [0, 1, 1, 2]


def test_a_state_of_other_settings_or_a_damaged_one_is_not_resumed(corpus, space, tmp_path):
    train(corpus, tmp_path, window=2)
    assert_array_equal(train(corpus, tmp_path).matrix, space.matrix)
    state = bytearray((tmp_path / "state.npz").read_bytes())
    state[len(state) // 2] ^= 1
    (tmp_path / "state.npz").write_bytes(state)
    assert_array_equal(train(corpus, tmp_path).matrix, space.matrix)


@pytest.mark.parametrize("threads", [1, 4])
def test_the_learning_rate_falls_to_its_end_on_any_number_of_threads(tmp_path, world, threads):
    """A word that is seen once moves by as much as the rate is then."""
    lines = [" ".join(line) for line in world.sentences("en", per_concept=100)]
    late = range(len(lines) - 1000, len(lines))
    for at in [*late, *range(14_500, 15_500)]:
        lines[at] = lines[at].replace(" ", f" once{at} ", 1)
    settings = {"min_count": 1, "epochs": 1, "threads": threads}
    trained = train_on(tmp_path, "\n".join(lines), **settings)
    untrained = Word2Vec(vector_size=16, min_count=1, seed=1, sorted_vocab=0)
    untrained.build_vocab_from_freq(dict.fromkeys(trained.keys, 1))
    moved = np.linalg.norm(trained.matrix - untrained.wv.vectors, axis=1)
    moved = dict(zip(trained.keys, moved, strict=True))
    at_the_end = np.median([moved[f"once{at}"] for at in late])
    assert at_the_end < 0.15 * np.median([moved[f"once{at}"] for at in range(14_500, 15_500)])


def test_a_word_with_a_no_break_space_is_one_word(tmp_path):
    assert train_on(tmp_path, "new\u00a0york is big\n" * 5).keys == ["new\u00a0york", "is", "big"]


def test_nothing_to_train(tmp_path):
    with pytest.raises(InputError, match="Lower min_count"):
        train_on(tmp_path, "all rare")
