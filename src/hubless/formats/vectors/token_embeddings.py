"""The input embeddings of a Hugging Face model, keyed by the whole words in its vocabulary."""

import json
import os
from pathlib import Path

import numpy as np

from hubless.errors import InputError, require_extra
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath

TOKENIZER = "tokenizer.json"
WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
# What BERT, GPT-2, Llama, T5, GPT-NeoX and CLIP call the table, and their many relatives.
TABLE_NAMES = ("word_embeddings", "wte", "embed_tokens", "shared", "embed_in", "token_embedding")


def read_token_embeddings(model: StrPath) -> Space:
    """Read a local folder, or fetch the model of that name into Hugging Face's own cache.

    Tokenizers mark words in different ways ("dog" against "##dog", "Ġdog" against "dog"). A key
    here is the plain word in its own letter case, so equal keys pair up between models. Pieces
    that only continue a word are left out, as are numbers, punctuation and special tokens.
    """
    require_extra("models", f"{model}: reading a Hugging Face model")
    model = os.fspath(model)
    token_of = _whole_words(_required_file(model, TOKENIZER))
    table = _embedding_table(model)
    if not token_of or max(token_of.values()) >= len(table):
        raise InputError(
            f"{model}: the {len(token_of):,} whole words of {TOKENIZER} do not fit its "
            f"{len(table):,} embeddings. Take the tokenizer and the weights from one text model."
        )
    matrix = table[list(token_of.values())].astype(np.float32, copy=False)
    if not np.isfinite(matrix).all():
        raise InputError(f"{model}: its embeddings hold NaN or infinity. Use another checkpoint.")
    return Space(list(token_of), matrix)


def _whole_words(path: Path) -> dict[str, int]:
    """In any scheme, a token starts a word just if two in a row decode with a space between."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises no narrower kind
        raise InputError(f"{path}: is not a tokenizer ({error}). Fetch it again.") from error
    if not hasattr(tokenizer, "get_vocab"):  # from version 1, which transformers does not take yet
        tokenizer = tokenizer.compile()  # type: ignore[attr-defined]
    token_of: dict[str, int] = {}
    for token in sorted(tokenizer.get_vocab().values()):
        words = tokenizer.decode([token, token]).split()
        is_word = len(words) == 2 and words[0] == words[1] and words[0][0].isalpha()
        # A byte-level token may stop in the middle of a character.
        if is_word and "\N{REPLACEMENT CHARACTER}" not in words[0]:
            token_of.setdefault(words[0], token)
    return token_of


def _embedding_table(model: str) -> np.ndarray:
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
    from safetensors import SafetensorError, safe_open

    path = _file(model, WEIGHTS) or _shard_with_table(model)
    try:
        with safe_open(path, framework="np") as weights:
            return weights.get_tensor(_table_name(weights.keys(), model))
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: is cut off or damaged ({error}). Fetch it again.") from error


def _shard_with_table(model: str) -> Path:
    index = _required_file(model, SHARD_INDEX, shown=WEIGHTS)
    try:
        shard_of = json.loads(index.read_bytes())["weight_map"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{index}: is not an index of weights. Fetch it again.") from error
    return _required_file(model, shard_of[_table_name(list(shard_of), model)])


def _table_name(tensors: list[str], model: str) -> str:
    for table in TABLE_NAMES:
        for tensor in tensors:
            if f".{tensor}".endswith(f".{table}.weight"):
                return tensor
    raise InputError(
        f"{model}: has no token embeddings under a known name ({', '.join(TABLE_NAMES)}). "
        "Choose a text model, or save its embeddings as a vector file."
    )


def _required_file(model: str, name: str, shown: str | None = None) -> Path:
    if path := _file(model, name):
        return path
    raise InputError(
        f"{model}: has no {shown or name}. Choose a model that has, or save it with one."
    )


def _file(model: str, name: str) -> Path | None:
    """Where the model's file `name` is on this disk, or None if the model has no such file."""
    if Path(model).is_dir():
        return Path(model, name) if Path(model, name).is_file() else None

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name))
    # The hub lets through the errors of its HTTP client, which differs between its releases.
    except Exception as error:
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            return None
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{model}: is neither a folder nor a model that Hugging Face can send ({cause}). Check "
            f"the name, or put {TOKENIZER} and {WEIGHTS} in a folder by hand and give its path."
        ) from error
