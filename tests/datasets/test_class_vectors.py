import numpy as np
import pytest

from hubless.datasets.class_vectors import class_vectors
from hubless.errors import InputError
from hubless.formats.spaces import Space

VALUES = {"blue": 1, "whale": 3, "killer": 5, "killer_whale": 10, "sea": 20, "lion": 40}
VALUES |= {"sea+lion": 7, "sea_lion": 8, "Lion": 9, "7": 11}
WORDS = Space(list(VALUES), np.array([[value] for value in VALUES.values()], dtype=np.float32))
EXPECTED = {
    "sea+lion": 7,  # its own key
    "killer+whale": 10,  # the phrase
    "blue+whale": 2,  # the mean
    "blue whale": 2,
    "012.Blue_Whale": 2,
    "Killer Whale": 10,
    "Lion": 9,
    "7": 11,
}


def test_key_then_phrase_then_mean():
    keys, matrix = class_vectors([*EXPECTED, "sea+lion"], WORDS)
    assert dict(zip(keys, matrix[:, 0], strict=True)) == EXPECTED
    assert matrix.dtype == np.float32


def test_classes_without_a_vector_are_listed():
    with pytest.raises(InputError, match=r"3 of 4 classes .*: 'yak', 'fin\+whale', '\+'\."):
        class_vectors(["yak", "whale", "fin+whale", "+"], WORDS)
