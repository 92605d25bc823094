import json
import sys

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from hubless.errors import InputError
from hubless.formats.vectors.token_embeddings import read_token_embeddings

# The same eight kinds of token in each scheme: rows 2, 5 and 7 are whole words.
SCHEMES = {
    "wordpiece": (
        ["[UNK]", "##dog", "dog", "##ing", ",", "Dog", "1999", "café"],
        decoders.WordPiece(),
        "bert.embeddings.word_embeddings.weight",
    ),
    "bytes": (
        ["[UNK]", "dog", "Ġdog", "ĠcafÃ", "Ġ,", "ĠDog", "Ġ1999", "ĠcafÃ©"],
        decoders.ByteLevel(),
        "transformer.wte.weight",
    ),
    "sentencepiece": (
        ["[UNK]", "dog", "▁dog", "▁", "▁,", "▁Dog", "▁1999", "▁café"],
        decoders.Metaspace(),
        "shared.weight",
    ),
}
TABLE = np.arange(24, dtype=np.float32).reshape(8, 3)


def save_model(folder, scheme="wordpiece", table=TABLE):
    tokens, decoder, tensor = SCHEMES[scheme]
    vocabulary = {token: row for row, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Whitespace(), decoder
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"a.position_embeddings.weight": -TABLE, tensor: table}, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_gives_the_same_whole_words(tmp_path, scheme, dtype):
    keys, matrix = read_token_embeddings(str(save_model(tmp_path, scheme, TABLE.astype(dtype))))
    assert keys == ["dog", "Dog", "café"]
    assert_array_equal(matrix, TABLE[[2, 5, 7]], strict=True)


def test_only_the_shard_with_the_table_is_needed(tmp_path):
    (save_model(tmp_path, "bytes") / "model.safetensors").rename(tmp_path / "two.safetensors")
    shards = {"lm_head.weight": "one.safetensors", "transformer.wte.weight": "two.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    assert_array_equal(read_token_embeddings(tmp_path).matrix, TABLE[[2, 5, 7]])


def test_a_name_is_fetched_from_the_hub(tmp_path, monkeypatch):
    (tmp_path / "maker" / "tiny").mkdir(parents=True)
    save_model(tmp_path / "maker" / "tiny")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", tmp_path.joinpath)
    assert read_token_embeddings("maker/tiny").keys == ["dog", "Dog", "café"]


def test_a_hub_out_of_reach_says_how_to_do_without(monkeypatch):
    def unreachable(*_):
        raise ConnectionError("No route.\nMore detail.")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(InputError, match=r"maker/tiny: .*\(No route\).*by hand"):
        read_token_embeddings("maker/tiny")


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors"])
def test_a_cut_or_missing_file_is_named(tmp_path, name):
    path = save_model(tmp_path) / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"{name}: .*Fetch it again"):
        read_token_embeddings(tmp_path)
    path.unlink()
    with pytest.raises(InputError, match=f"has no {name}"):
        read_token_embeddings(tmp_path)


@pytest.mark.parametrize(("table", "cause"), [(TABLE[:5], "do not fit"), (TABLE * np.nan, "NaN")])
def test_a_bad_table(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        read_token_embeddings(save_model(tmp_path, table=table))


def test_a_model_without_tokens(tmp_path):
    save_file({"conv.weight": TABLE}, save_model(tmp_path) / "model.safetensors")
    with pytest.raises(InputError, match="no token embeddings"):
        read_token_embeddings(tmp_path)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(InputError, match=r"\.\[models\]"):
        read_token_embeddings(tmp_path)
