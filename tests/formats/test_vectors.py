import csv
import gzip
import io
import pickle

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import HublessWarning, InputError
from hubless.formats.spaces import Space, write_space
from hubless.formats.vectors import lines as vectors_text
from hubless.formats.vectors import matrices, read_rows, read_vectors, word2vec
from hubless.formats.vectors.layout import Layout

pytestmark = pytest.mark.filterwarnings("error::hubless.HublessWarning")

KEYS = ['"', "null", "NaN", "007", "#", "a\xa0b", "a\x85b", "bär", ",", "x^y", 'it"s', "1.5"]
MATRIX = np.random.default_rng(0).normal(size=(len(KEYS), 3)).astype(np.float32)
MATRIX[1] = [1e-05, -2, 0]


def lines(separator=" ", end="\n"):
    rows = zip(KEYS, MATRIX, strict=True)
    return "".join(separator.join([key, *map(str, row)]) + end for key, row in rows)


def spreadsheet(*above, mark=".", **dialect):
    text = io.StringIO()
    rows = zip(KEYS, MATRIX, strict=True)
    rows = [[key, *(str(value).replace(".", mark) for value in row)] for key, row in rows]
    csv.writer(text, **dialect).writerows([*above, *rows])
    return text.getvalue()


def binary(end=b""):
    rows = zip(KEYS, MATRIX, strict=True)
    return b"12 3\n" + b"".join(key.encode() + b" " + row.tobytes() + end for key, row in rows)


def saved(save, *arrays, **named):
    buffer = io.BytesIO()
    save(buffer, *arrays, **named)
    return buffer.getvalue()


def parquet(**columns):
    return saved(lambda sink: pq.write_table(pa.table(columns), sink, row_group_size=5))


def store(folder, data, name="vectors"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / name


FORMS = {
    "word2vec": "12 3\n" + lines(),
    "glove": lines(),
    "fasttext": "12 3\n" + lines(end=" \n"),
    "windows": "\ufeff12 3\r\n" + lines(end=" \r\n"),
    "old mac": lines(end="\r"),
    "utf-16": lines("\t", "\r\n").encode("utf-16"),
    "no final line end": "12 3\n" + lines().removesuffix("\n"),
    "blank lines": "\n" + lines(end="\n\n"),
    "padded": lines("  "),
    "tsv": lines("\t"),
    "csv": spreadsheet(),
    "csv from pandas": spreadsheet(["", 0, 1, 2]),
    "csv with a title": spreadsheet(["Run 7", "", "", ""], [], ["word", "x", "y", "z"]),
    "csv all quoted": spreadsheet(quoting=csv.QUOTE_ALL),
    "decimal commas": spreadsheet(mark=",", delimiter=";"),
    "binary": binary(),
    "binary with line ends": binary(b"\n"),
    "npz": saved(np.savez, words=KEYS, emb=MATRIX, counts=np.arange(12)),
    "npz of doubles": saved(np.savez_compressed, np.asfortranarray(MATRIX, float), KEYS),
    "npz of bytes": saved(np.savez, keys=[key.encode() for key in KEYS], vectors=MATRIX),
    "parquet lists": parquet(n=range(12), text=KEYS, embedding=MATRIX.tolist()),
    "parquet columns": parquet(x=MATRIX[:, 0], y=MATRIX[:, 1], z=MATRIX[:, 2], word=KEYS),
    "parquet from polars": saved(pl.DataFrame({"word": KEYS, "v": MATRIX}).write_parquet),
}


@pytest.fixture(params=["whole", "in small blocks"])
def blocks(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(vectors_text, "FIRST_BLOCK_BYTES", 150)
        monkeypatch.setattr(vectors_text, "BLOCK_BYTES", 50)
        monkeypatch.setattr(word2vec, "BLOCK_BYTES", 7)
        monkeypatch.setattr(matrices, "BLOCK_VALUES", 7)


def assert_clean(space, rows=None):
    assert space.keys == KEYS[:rows]
    assert space.matrix.dtype == np.float32
    assert space.matrix.flags.c_contiguous
    np.testing.assert_array_equal(space.matrix, MATRIX[:rows])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_space(tmp_path, form, blocks):
    path = store(tmp_path, FORMS[form])
    assert_clean(read_vectors(path))
    assert_clean(read_vectors(path, limit=7), 7)
    assert_clean(read_vectors(path, limit=10**30))
    assert_clean(read_vectors(store(tmp_path, gzip.compress(path.read_bytes()), "vectors.gz")))


def test_own_parquet(tmp_path, blocks):
    write_space(tmp_path / "space.parquet", Space(KEYS, MATRIX))
    assert_clean(read_vectors(tmp_path / "space.parquet"))
    assert_clean(read_vectors(tmp_path / "space.parquet", limit=3), 3)


def test_a_pandas_index_holds_the_keys(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(MATRIX, index=KEYS, columns=list("abc"))
    assert_clean(read_vectors(store(tmp_path, frame.to_parquet())))
    assert_clean(read_vectors(store(tmp_path, frame.to_csv())))
    numbered = frame.reset_index(drop=True).iloc[[5, 2, 9]]
    assert read_vectors(store(tmp_path, numbered.to_parquet())).keys == ["5", "2", "9"]


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "f8"])
def test_npy_has_row_numbers_for_keys(tmp_path, dtype):
    keys, matrix = read_vectors(store(tmp_path, saved(np.save, MATRIX.astype(dtype))), limit=3)
    assert keys == ["0", "1", "2"]
    assert isinstance(matrix, np.memmap) == (dtype == "<f4")
    np.testing.assert_array_equal(matrix, MATRIX[:3])


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("width", [1, 2, 50])
def test_agrees_with_gensim(tmp_path, is_binary, width):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    written = KeyedVectors(width)
    written.add_vectors(KEYS, np.random.default_rng(width).normal(size=(12, width)))
    written.save_word2vec_format(str(tmp_path / "vectors"), binary=is_binary)
    expected = KeyedVectors.load_word2vec_format(str(tmp_path / "vectors"), binary=is_binary)
    keys, matrix = read_vectors(tmp_path / "vectors")
    assert keys == expected.index_to_key
    np.testing.assert_array_equal(matrix, expected.vectors)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("a 1 2\nnew york 3 4\n. . . 5 6\n", ["a", "new york", ". . ."]),
        ("class 1\t1\t2\nclass 2\t3\t4\n", ["class 1", "class 2"]),
        ("a\t1 2\nb\t3 4\n", ["a", "b"]),
        ("PAR1 1 2\nPAR2 3 4\n", ["PAR1", "PAR2"]),
    ],
)
def test_keys_that_could_mislead(tmp_path, text, keys):
    space = read_vectors(store(tmp_path, text))
    assert space.keys == keys
    assert space.matrix[:2].tolist() == [[1, 2], [3, 4]]


def test_a_limit_reads_only_the_head(tmp_path):
    text = "a 1 2\nb 3 4\nc oops\n" + "".join(f"w{n} {n} 1\n" for n in range(200_000))
    cut = gzip.compress(text.encode(), 1)[:-1000]
    assert read_vectors(store(tmp_path, cut, "vectors.gz"), limit=2).keys == ["a", "b"]


def test_the_first_of_a_repeated_key_wins(tmp_path, blocks):
    path = store(tmp_path, "a 1 1\nb 2 2\na 3 3\nc 4 4\nb 5 5\nd 6 6\n")
    with pytest.warns(HublessWarning, match="2 of 6 rows repeat"):
        keys, matrix = read_vectors(path)
    assert (keys, matrix[:, 0].tolist()) == (list("abcd"), [1, 2, 4, 6])
    assert read_rows(path).keys == list("abacbd")


@pytest.mark.parametrize(
    ("data", "warning", "keys"),
    [
        ("a 0 1\nb 0 0\n", "1 of 2 vectors are all zeros", ["a", "b"]),
        ("2519370 2\na 1 2\n", "holds 1 vectors, though its header says 2,519,370", ["a"]),
        ("1 2\na 1 2\nb 3 4\n", "holds 2 vectors", ["a", "b"]),
        (binary()[:19], "holds 1 vectors", ['"']),
        (b"a\xc3 1 2\n\xc3\xa4 3 4\n", "1 of 2 keys are not UTF-8", ["a\\xc3", "ä"]),
    ],
)
def test_warns(tmp_path, data, warning, keys):
    with pytest.warns(HublessWarning, match=warning):
        assert read_vectors(store(tmp_path, data)).keys == keys


WITH_NAN = np.where(np.arange(12)[:, None] == 8, np.nan, MATRIX)
REFUSED = [
    (lines() + "a 1 2\nb 1 2 3\n", "line 13: has 2 values"),
    (lines() + "\na 1 2 3 4\n", "line 14: has 4 values"),
    ("a 1 2 3 4\n" + lines(), "line 1: has 4 values"),
    ("a,1,x,3\n" + spreadsheet(), "line 1: 'x' is not a number"),
    ("a,NA,NA,NA\n" + spreadsheet(), "line 1: 'NA' is not a number"),
    ("12 4\n" + lines(), "line 2: has 3 values after its key, where the header says 4"),
    (lines() + "a 1 2", "line 13: is cut off"),
    (lines() + "a 1 2 -", "line 13: is cut off"),
    ("20 3\n" + lines()[:-3], "line 13: is cut off"),
    (lines() + "a 1 nan 3\n", "line 13: the vector of 'a' holds NaN"),
    ("1 3\na -inf 1 3\n", "line 2: the vector of 'a' holds NaN"),
    (lines() + "a 1 1e39 3\n", "line 13: .*too large"),
    (lines() + "a 1 1_0 3\n", "line 13: '1_0' is not a number"),
    ("a 0.5,1,2\nb 0.25,3,4\n", "where its key should be"),
    ("hund\tdog\nkatze\tcat\n", "no line near it is a vector"),
    ("a,1,2\nniño,3,4\n".encode("cp1252"), "line 2: is not text in UTF-8.*--encoding"),
    ("12 3\n", "holds no vectors"),
    (binary()[:-1], "cut off or damaged inside vector 12"),
    (binary()[:-4] + np.float32("inf").tobytes(), "vector 12: .*infinity"),
    (pickle.dumps(MATRIX), "is a pickle"),
    (gzip.compress(b"a 1 2\n"), "is compressed"),
    (saved(np.save, WITH_NAN), "row 9: .*NaN"),
    (saved(np.save, MATRIX)[:-1], "cut off"),
    (saved(np.save, MATRIX[0]), r"no matrix.*\(3,\)"),
    (saved(np.save, np.array([{}])), "never unpickled"),
    (saved(np.savez, keys=np.array(KEYS, object), vectors=MATRIX), "pickled objects"),
    (saved(np.savez, keys=KEYS[1:], vectors=MATRIX), "11 keys in 'keys' for 12 vectors"),
    (saved(np.savez, a=MATRIX, b=MATRIX), "any of a, b could be the vectors.*--vector-column"),
    (saved(np.savez, keys=KEYS, vectors=WITH_NAN), "row 9: the vector of ','"),
    (FORMS["npz"][:-30], "cut off"),
    (FORMS["parquet lists"][:-30], "cut off"),
    (parquet(key=KEYS, vector=WITH_NAN.tolist()), "row 9: .*NaN"),
    (parquet(key=["a", "b"], vector=[[1.0, 2.0], [3.0]]), "row 2: has 1 values"),
    (parquet(key=["a", "b"], vector=[[1.0, 2.0], None]), "row 2: has 0 values"),
    (parquet(key=["a", "b"], vector=[[1.0, 2.0], [3.0, None]]), "row 2: .*a gap"),
    (parquet(key=["a", None], x=[1.0, 2.0]), "row 2: has no key"),
    (parquet(key=["a"], note=["b"]), "Its columns are: key, note"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refuses(tmp_path, data, message, blocks):
    with pytest.raises(InputError, match=message) as refusal:
        read_vectors(store(tmp_path, data))
    assert str(refusal.value).startswith(str(tmp_path / "vectors"))


@pytest.mark.parametrize("limit", [0, -1, 2.5])
def test_refuses_a_senseless_limit(tmp_path, limit):
    with pytest.raises(InputError, match="whole number"):
        read_vectors(store(tmp_path, lines()), limit)


CELLS = ["1", "-2.5", "1e-05", "+.5", "7.", "1e", "-", "", " 1", "1 ", "0x1", "nan", "1,5", "a"]
CELLS += ["x^", "\ufeff", '"', "\r", "3"]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), min_size=1, max_size=2),
    st.sampled_from([(" ", False), (",", False), ("\t", False), (";", True)]),
)
def test_the_columnar_parser_takes_nothing_that_the_plain_one_reads_otherwise(rows, dialect):
    layout = Layout(*dialect, width=2)
    rows = [["k", "1", "2"], *rows]
    block = "".join(layout.separator.join(row) + "\n" for row in rows).encode()
    if fast := vectors_text._parse_columns(block, layout):
        keys, values = vectors_text._parse_lines("file", block, 1, layout)
        assert fast[0] == keys
        np.testing.assert_array_equal(fast[1], values)


def test_real_features_keep_their_classes(shared_data):
    keys, matrix = read_rows(shared_data / "images" / "caltech101" / "features.npz")
    with np.load(shared_data / "images" / "caltech101" / "features.npz") as expected:
        assert keys == expected["labels"].tolist()
        np.testing.assert_array_equal(matrix, expected["X"])
