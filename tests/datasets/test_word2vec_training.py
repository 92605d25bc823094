import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from gensim.models import Word2Vec
from numpy.testing import assert_array_equal
from public_layouts import World

from hubless.datasets.word2vec import train_word2vec
from hubless.errors import InputError

SETTINGS = {"dimensions": 16, "window": 5, "min_count": 2, "epochs": 3, "seed": 1}


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, world):
    path = tmp_path_factory.mktemp("my cörpus 語") / "tökens.txt"
    path.write_text("\n".join(map(" ".join, world.sentences("ru"))) + "\nonce\n", "utf-8")
    return path


@pytest.fixture(scope="module")
def space(corpus):
    return train_word2vec(corpus, **SETTINGS)


def test_words_come_most_frequent_first(corpus, space):
    counts = Counter(corpus.read_text("utf-8").split())
    assert space.keys == [word for word, count in counts.most_common() if count >= 2]
    assert space.matrix.shape == (len(counts) - 1, 16)
    assert space.matrix.dtype == np.float32


@pytest.mark.parametrize("threads", [1, 2])
def test_words_of_near_meaning_come_near(corpus, world, threads):
    keys, matrix = train_word2vec(corpus, threads=threads, **SETTINGS)
    points = world.points[[world.words["ru"].index(key) for key in keys]]
    centred = matrix - matrix.mean(axis=0)
    assert np.corrcoef((centred @ centred.T).ravel(), (points @ points.T).ravel())[0, 1] > 0.8


def test_agrees_with_gensim_bit_for_bit(tmp_path):
    # No two counts are equal, since gensim leaves the order of ties to chance.
    words = [f"w{count}" for count in range(2, 100) for _ in range(count)]
    lines = np.array_split(np.random.default_rng(0).permutation(words), 100)
    (tmp_path / "tokens").write_text("\n".join(map(" ".join, lines)))
    space = train_word2vec(tmp_path / "tokens", **SETTINGS)

    model = Word2Vec(vector_size=16, window=5, min_count=2, epochs=3, seed=1, alpha=0.05, workers=1)
    model.build_vocab(corpus_file=str(tmp_path / "tokens"))
    model.train(corpus_file=str(tmp_path / "tokens"), total_words=len(words), epochs=3)
    assert space.keys == model.wv.index_to_key
    assert_array_equal(space.matrix, model.wv.vectors)


def test_one_seed_gives_the_same_bits_in_another_process(corpus, space, tmp_path):
    script = (
        "import sys, numpy; from hubless.datasets.word2vec import train_word2vec; "
        f"numpy.save(sys.argv[2], train_word2vec(sys.argv[1], **{SETTINGS}).matrix)"
    )
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script, corpus, tmp_path / "again.npy"],
        env=os.environ | ascii_locale | {"PYTHONHASHSEED": "123"},
        check=True,
    )
    assert_array_equal(np.load(tmp_path / "again.npy"), space.matrix)
    assert not np.allclose(train_word2vec(corpus, **SETTINGS | {"seed": 2}).matrix, space.matrix)


def test_a_limit_keeps_the_most_frequent_words(corpus, space):
    limited = train_word2vec(corpus, limit=3, **SETTINGS)
    assert limited.keys == space.keys[:3]
    assert_array_equal(limited.matrix, space.matrix[:3])


def test_a_word_with_a_no_break_space_is_one_word(tmp_path):
    (tmp_path / "tokens").write_text("new\u00a0york is big\n" * 5, "utf-8")
    assert train_word2vec(tmp_path / "tokens", **SETTINGS).keys == ["new\u00a0york", "is", "big"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "Lower min_count"),
        (b"all rare", "Lower min_count"),
        (b"\xff \xff", "UTF-8"),
        (None, "cannot be read"),
    ],
)
def test_nothing_to_train(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "tokens").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        train_word2vec(tmp_path / "tokens", **SETTINGS)
