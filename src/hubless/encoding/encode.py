"""`encode`: texts or photos to vectors, through a pretrained model."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import xxhash

from hubless.arrays import as_count
from hubless.encoding import encoders
from hubless.encoding.journal import Job, encode_in_memory, encode_to_file
from hubless.encoding.precision import AUTO, PRECISIONS
from hubless.errors import InputError, require_choice, require_extra
from hubless.formats.atomic import is_stream
from hubless.formats.digests import quick_digest
from hubless.formats.encoded import PHOTOS, TEXTS
from hubless.formats.inputs import as_file, is_path
from hubless.formats.items import Item, RowNumber
from hubless.formats.paths import check_inputs, check_output
from hubless.formats.photos import holds_photos, list_photos
from hubless.formats.streams import StrPath
from hubless.formats.texts import USUAL_COLUMNS, TextColumns, clean_text, read_texts


def encode(
    items: Any,
    model: StrPath,
    role: str | None = None,
    prompt: str | None = None,
    *,
    column: str | Sequence[str] = (),
    key_column: str | None = None,
    class_column: str | None = None,
    limit: int | None = None,
    precision: str = AUTO,
    encoding: str | None = None,
    output: StrPath | None = None,
    shard: tuple[int, int] = (0, 1),
) -> Any:
    """Turn texts or photos into vectors with a pretrained model. It needs the extra `encode`.

    Parameters
    ----------
    items : list of str, dict, frame or path
        Texts, `{key: text}`, a table or file of texts, or a folder of photos.
    model : str or path
        The model's name on Hugging Face, or a folder that holds it.
    role : "query" or "document", optional
        Use the model's own prompt and route for queries, or for documents.
    prompt : str, optional
        Put this before each text, in place of the model's own prompt.
    column : str or list of str, optional
        The table's column of texts, or a template such as "{name}: {description}".
    key_column, class_column : str, optional
        The table's columns of keys and classes, if they do not have the usual headings.
    limit : int, optional
        Encode only this many items.
    precision : "auto", "float32", "bfloat16" or "float16"
        "auto" takes bfloat16 on a CPU that has it and float16 on a GPU, if the first vectors agree
        with those of float32. Give "float32" for the same vectors on every machine.
    encoding : str, optional
        The encoding of a file that is not UTF-8.
    output : str or path, optional
        Write a Parquet file instead of holding the vectors in memory. If the call is interrupted,
        the same call resumes it.
    shard : (int, int)
        With `output`, `(i, n)` encodes only part i of n equal parts, counted from 0.

    Returns
    -------
    keys, matrix
        Without `output`. The keys of a list are its row numbers, as text. Pass the pair on whole,
        because it also holds the `classes` and the model's name.
    counts
        With `output`: the `rows` written, how many were `cut` at the model's length, and the keys
        of the photos that were `skipped` as unreadable.

    Examples
    --------
    >>> texts = ["How do I keep bread fresh?", "Wrap the loaf in a cloth."]
    >>> keys, matrix = hubless.encode(texts, "sentence-transformers/all-MiniLM-L6-v2")
    >>> keys, matrix.shape
    (['0', '1'], (2, 384))
    """
    check_inputs(items)
    require_choice("precision", precision, PRECISIONS)
    if output is not None:
        if Path(output).suffix.lower() != ".parquet":
            raise InputError(f"{output}: the vectors are written as Parquet. End it in .parquet.")
        are_photos = is_path(items) and holds_photos(items)
        check_output(Path(output), None if are_photos else items, kind="vectors")
    if not 0 <= shard[0] < shard[1] or (output is None and shard[1] > 1):
        raise InputError(f"shard is {shard}. Give (i, n) with 0 <= i < n, and an output.")
    require_extra("encode", "encoding")
    texts = (column,) if isinstance(column, str) else tuple(column)
    with as_file(items, "items") as given:
        kind = PHOTOS if is_path(given) and holds_photos(given) else TEXTS
        listed = read_items(given, TextColumns(texts, key_column, class_column), encoding)
        job = Job(
            given if is_path(given) else "items",
            islice(listed, None if limit is None else as_count(limit, "limit")),
            kind,
            partial(encoders.load_encoder, str(model), kind, prompt, role or ""),
            _identity(given, listed) if kind == TEXTS else "",
            precision,
        )
        return encode_in_memory(job) if output is None else encode_to_file(job, output, *shard)


def _identity(given: Any, items: Iterable[Item]) -> str:
    if isinstance(items, list):
        return xxhash.xxh3_128_hexdigest(ascii([item[:3] for item in items]).encode())
    is_pipe = is_stream(given)  # which can be read only once
    return os.urandom(16).hex() if is_pipe else quick_digest(os.fspath(given), dated=False) or ""


def text_items(texts: Iterable[tuple[Any, Any]]) -> list[Item]:
    """From keys and texts. An empty text is refused: to leave it out would shift the rows."""
    items = []
    for key, text in texts:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"the item {key} is empty, or is not text. Give each some text.")
        name = key if isinstance(key, RowNumber) else str(key).encode(errors="replace").decode()
        items.append(Item(name, clean_text(text)))
    if not items:
        raise InputError("there is nothing to encode. Give texts, a table or a folder of photos.")
    return items


def read_items(
    given: Any, columns: TextColumns = USUAL_COLUMNS, encoding: str | None = None
) -> Iterable[Item]:
    """The texts of a file, the photos of a folder, or texts that are in memory."""
    if is_path(given) and not holds_photos(given):
        return read_texts(given, columns, encoding)
    if is_path(given):
        items, columns = list_photos(given, columns.class_name), columns._replace(class_name=None)
    elif isinstance(given, Mapping):
        items = text_items(given.items())
    else:
        texts = enumerate(given if isinstance(given, Iterable) else ())
        items = text_items((RowNumber(row), text) for row, text in texts)
    if columns != USUAL_COLUMNS:
        what = f"{given}: holds photos, which" if is_path(given) else "texts in a list"
        raise InputError(f"{what} have no columns. Name none.")
    return items
