"""However a file is mangled, a reader gives a sound result or an InputError."""

import io
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubless import InputError
from hubless.formats.pairs import pair_rows
from hubless.formats.records import read_records
from hubless.formats.vectors import read_vectors

pytestmark = pytest.mark.filterwarnings("ignore::hubless.HublessWarning")


def saved(save, *arrays):
    buffer = io.BytesIO()
    save(buffer, *arrays)
    return buffer.getvalue()


def check_vectors(path):
    keys, matrix = read_vectors(path)
    assert len(set(keys)) == len(matrix) > 0
    assert matrix.dtype == np.float32
    assert np.isfinite(matrix).all()


def check_pairs(path):
    pairs = pair_rows(path, ["a", "ä"], ["b", "c"])
    assert 0 < len(pairs.source) == len(pairs.target) <= pairs.total


def check_records(path):
    rows, fields = read_records(path)
    assert len(rows) == len(fields) > 0


MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3) / 7
TABLE = pl.DataFrame({"name": ["a", "b"], "title": ["x", "y"], "vector": MATRIX})
SEEDS = {
    "vec": (check_vectors, b"3 2\na 0.5 -1e-05 \n\xc3\xa4 1 2 \nb 3 4 \n"),
    "csv": (check_vectors, b'title\n,0,1\n"a,b",0.5,1\r\nb,2,3\r\n'),
    "bin": (check_vectors, b"2 3\na " + MATRIX[0].tobytes() + b"\nb " + MATRIX[1].tobytes()),
    "lists": (check_vectors, b',word,v\n0,a,"[0.5, 1]"\n1,b,"[2.5\n 3.]"\n'),
    "wide": (check_vectors, b",id,x,y,label\n0,7,0.5,1,a\n1,9,2,3.5,b\n"),
    "jsonl": (check_vectors, b'{"id": 1, "v": [0.5, 1]}\n{"id": 2, "v": [2, 3]}\n'),
    "json": (check_vectors, b'{"a": [0.5, 1], "b": [2, 3]}'),
    "fvecs": (check_vectors, b"".join(b"\3\0\0\0" + row.tobytes() for row in MATRIX)),
    "npy": (check_vectors, saved(np.save, MATRIX)),
    "npz": (check_vectors, saved(np.savez, MATRIX, ["a", "b"])),
    "parquet": (check_vectors, saved(TABLE.write_parquet)),
    "pairs": (check_pairs, b'Title\n,source,target\n0,a,b,"x\ny"\n1,\xc3\xa4,"c"\n'),
    "wikt2dict": (check_pairs, b"de\ta\ten\tb\nen\tc\tde\ta\n"),
    "table": (check_records, b'Title\nname\ttitle\tyear\nA\t"x ""y"""\t1\nB\t\t\n'),
    "table.parquet": (check_records, saved(TABLE.write_parquet)),
    "bib": (check_records, rb'@string{j="J"}@book{a,author={M\"u, J and B},title=j # {$\frac12$}}'),
    "xml": (
        check_records,
        b'<!DOCTYPE dblp SYSTEM "dblp.dtd"><dblp><book><author>&auml; 0001</author></book></dblp>',
    ),
}
PIECES = [bytes([byte]) for byte in b'\n\r\t ,;"{}\\#&<@-.09e\0\xff']
EDITS = st.tuples(
    st.integers(0, 2000), st.integers(0, 5), st.sampled_from(PIECES) | st.binary(max_size=3)
)


@pytest.mark.parametrize("name", SEEDS)
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_only_input_errors_escape(tmp_path_factory, name, edits):
    check, data = SEEDS[name]
    for place, removed, piece in edits:
        start = place % (len(data) + 1)
        data = data[:start] + piece + data[start + removed :]
    path = tmp_path_factory.getbasetemp() / f"fuzzed.{name}"
    path.write_bytes(data)
    with suppress(InputError):
        check(path)
