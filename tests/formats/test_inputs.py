"""Paths, frames, arrays and dictionaries give the public calls the same vectors and pairs."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hubless import HublessWarning, InputError, read_pairs
from hubless.formats.inputs import as_space

KEYS, MATRIX = ["null", "007", "é"], np.random.default_rng(0).normal(size=(3, 4)).astype("f4")
PAIRS = [("Hund", "dog"), ("Wort", "word"), ("Katze", "cat")]


@pytest.mark.parametrize(
    "given",
    [
        (KEYS, MATRIX),
        dict(zip(KEYS, MATRIX, strict=True)),
        pl.DataFrame({"key": KEYS, "vector": MATRIX}),
        pl.DataFrame(MATRIX).with_columns(word=pl.Series(KEYS)),
        pd.DataFrame(MATRIX, index=KEYS),
        pd.DataFrame({"id": KEYS, "embedding": list(MATRIX)}, index=[5, 3, 9]),
    ],
)
def test_every_form_of_vectors_gives_the_same(given):
    keys, matrix = pickle.loads(pickle.dumps(as_space(given, "labels")))
    assert keys == KEYS
    np.testing.assert_array_equal(matrix, MATRIX)


@pytest.mark.parametrize(
    "given", [MATRIX, MATRIX.tolist(), pl.DataFrame(MATRIX), pd.DataFrame(MATRIX)]
)
def test_vectors_without_keys_are_numbered(given):
    np.testing.assert_equal(tuple(as_space(given, "labels")), (["0", "1", "2"], MATRIX))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((KEYS[:2], MATRIX), "2 keys and 3 vectors"),
        ((["a", "b", "a"], MATRIX), "key 'a' more than once"),
        (MATRIX[:0], "at least one vector"),
        ({"a": [1, np.nan]}, "NaN"),
        ({"a": [1], "b": [1, 2]}, "matrix of numbers"),
        (None, "shape"),
        (pl.DataFrame({"key": KEYS}), "^labels"),
        (pl.DataFrame({"key": ["a"], "vector": [[1.0, float("inf")]]}), "^labels, row 1"),
        (pd.DataFrame({"key": ["a", 1], "x": [0.5, 1.5]}), "^labels: is not a table of"),
        ("absent.vec", "absent.vec: does not exist"),
    ],
)
def test_unusable_vectors_are_refused_by_the_arguments_name(given, message):
    with pytest.raises(InputError, match=message):
        as_space(given, "labels")


@pytest.mark.parametrize(
    "text",
    [
        "Hund\tdog\nWort\tword\nKatze\tcat\nHund\tdog\n",
        "Hund dog\r\nWort word\r\nKatze cat",
        "My words\n\nde;en\nHund;dog\nWort;word\nKatze;cat\n",
        "target,source\ndog,Hund\nword,Wort\ncat,Katze\n",
        ",de,en\n0,Hund,dog\n1,Wort,word\n2,Katze,cat\n",
        "Hund 0 dog 1\nHund 0 cat 0\nWort 0 word 2\nKatze 0 cat 1\n",
    ],
)
def test_pairs_are_read_without_the_vectors(text, tmp_path):
    (tmp_path / "pairs").write_text(text)
    assert read_pairs(tmp_path / "pairs") == PAIRS


def test_a_first_row_that_may_be_a_header_is_settled_by_the_keys(tmp_path):
    (tmp_path / "pairs").write_text("es\tit\nHund\tdog\n")
    with pytest.warns(HublessWarning, match="taken for a header"):
        assert read_pairs(tmp_path / "pairs") == PAIRS[:1]
    assert read_pairs(tmp_path / "pairs", ["es"], ["it"]) == [("es", "it"), PAIRS[0]]


def test_a_first_column_of_numbers_needs_the_keys(tmp_path):
    (tmp_path / "pairs").write_text("".join(f"{n}\t{a}\t{b}\n" for n, (a, b) in enumerate(PAIRS)))
    with pytest.raises(InputError, match="may hold keys or number the rows"):
        read_pairs(tmp_path / "pairs")
    assert read_pairs(tmp_path / "pairs", *zip(*PAIRS, strict=True)) == PAIRS


def test_pairs_in_memory():
    frame = pl.DataFrame(PAIRS, ["source", "target"], orient="row")
    judged = frame.rename({"source": "query-id", "target": "corpus-id"}).with_columns(score=1)
    judged = pl.concat([judged, judged[:1].with_columns(pl.lit("x").alias("corpus-id"), score=0)])
    reordered = frame.select("target", "source", weight=0.5)
    for given in (PAIRS, dict(PAIRS), np.array(PAIRS), frame, reordered, judged.to_pandas()):
        assert read_pairs(given) == PAIRS
    assert read_pairs(np.array([[0, 1]]), swap=True) == [("1", "0")]
    for given in (["ab", "cd"], 3, [], reordered.rename({"source": "de"})):
        with pytest.raises(InputError, match=r"^pairs"):
            read_pairs(given)
