import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from toy_spaces import two_views

from hubless import InputError, Matcher
from hubless.formats.artefacts import read_notes, read_table, write_table
from hubless.mappings.transforms import STEPS

# Written once, in format 1, from generated vectors. Never regenerate them: every later version
# must open these very files and give the answers that were recorded beside them.
FORMAT_1 = Path(__file__).parent / "format_1"
RECORDED = json.loads((FORMAT_1 / "answers.json").read_text())
SAMPLE = FORMAT_1 / "ridge-xy+nicdm.parquet"


@pytest.mark.parametrize("method", RECORDED["answers"])
def test_models_of_format_1_give_their_recorded_answers(method):
    matcher = Matcher.load(FORMAT_1 / f"{method}.parquet")
    indices, scores = matcher.top_k(RECORDED["queries"], RECORDED["labels"], 3)
    assert matcher.method == method
    assert indices.tolist() == RECORDED["answers"][method]["indices"]
    np.testing.assert_allclose(scores, RECORDED["answers"][method]["scores"], rtol=1e-3, atol=1e-4)


def test_a_model_with_spelling_gives_its_recorded_answers():
    recorded = json.loads((FORMAT_1 / "spelling.json").read_text())
    matcher = Matcher.load(FORMAT_1 / "spelling.parquet")
    indices, scores = matcher.top_k(RECORDED["queries"], RECORDED["labels"], 3, **recorded["keys"])
    assert indices.tolist() == recorded["indices"]
    np.testing.assert_allclose(scores, recorded["scores"], rtol=1e-3, atol=1e-4)


def test_a_regressor_gives_its_recorded_answers():
    recorded = json.loads((FORMAT_1 / "regressor.json").read_text())
    matcher = Matcher.load(FORMAT_1 / "regressor.parquet", {"own": Ridge()})
    indices, scores = matcher.top_k(RECORDED["queries"], RECORDED["labels"], 3)
    assert indices.tolist() == recorded["indices"]
    np.testing.assert_allclose(scores, recorded["scores"], rtol=1e-3, atol=1e-4)


def test_the_kept_models_use_every_step():
    described = "".join(json.dumps(read_notes(path)) for path in FORMAT_1.glob("*.parquet"))
    assert [step for step in STEPS if f'"step": "{step}"' not in described] == []


def test_a_newer_format_and_other_files_are_refused(tmp_path):
    write_table(tmp_path / "newer", read_table(SAMPLE), read_notes(SAMPLE) | {"format_version": 2})
    write_table(tmp_path / "table", pa.table({"a": [1]}))
    (tmp_path / "pickle").write_bytes(b"\x80\x04K\x01.")
    for name, message in {
        "newer": "format version 2.*Upgrade",
        "table": "not a hubless model",
        "pickle": "not Parquet",
        "absent": "cannot be read",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{message}"):
            Matcher.load(tmp_path / name)


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_a_damaged_model_is_refused_or_unharmed(tmp_path_factory, place, flip):
    """A `flip` of 0 cuts the file short at that place."""
    data = bytearray(SAMPLE.read_bytes())
    position = int(place * len(data))
    data[position] ^= flip
    path = tmp_path_factory.getbasetemp() / "damaged.parquet"
    path.write_bytes(data if flip else data[:position])
    try:
        loaded = Matcher.load(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        asked = RECORDED["queries"], RECORDED["labels"]
        np.testing.assert_array_equal(loaded.top_k(*asked), Matcher.load(SAMPLE).top_k(*asked))


def test_a_failed_save_leaves_the_earlier_model(tmp_path, monkeypatch):
    matcher = Matcher("ridge-yx").fit(*two_views())
    matcher.save(tmp_path / "model")
    before = (tmp_path / "model").read_bytes()

    def fill_the_disk(*arguments):
        raise OSError(28, "")

    monkeypatch.setattr("pyarrow.parquet.ParquetWriter.write_table", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        matcher.save(tmp_path / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
