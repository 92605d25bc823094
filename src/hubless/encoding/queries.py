"""Text or photos as queries, encoded as the vectors that a model was fitted to were."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from hubless import progress
from hubless.encoding.encoders import Encoded, load_encoder
from hubless.errors import InputError, warn
from hubless.formats.encoded import PHOTOS, Origin
from hubless.formats.examples import Examples
from hubless.formats.items import Item
from hubless.formats.parquet import reading_parquet
from hubless.formats.photos import PHOTO_ENDINGS, holds_photos, list_photos
from hubless.formats.streams import StrPath, content_ending, open_bytes, open_seekable
from hubless.formats.texts import JSON_ENDINGS, TABLE_ENDINGS, read_texts

_FILE_NAME = re.compile(r"\S*[/\\]\S*|.*\.(parquet|np[yz]|vec|bin|txt|[ct]sv|jsonl?|gz|bz2|xz|zip)")


def raw_queries(query: StrPath, origin: Origin | None) -> Examples | None:
    """A text, a photo, a file of texts or a folder of photos, encoded by `origin`.

    None if `query` is a file of vectors, or looks like the mistyped name of one.
    """
    query = os.fspath(query)
    if not os.path.exists(query):  # noqa: PTH110  (a Path raises at a long text)
        if origin is None or origin.kind == PHOTOS or _is_file_name(query):
            return None
        return encode_queries([query], origin)
    if holds_photos(query) and not any(Path(query).glob("**/*.parquet")):
        if origin is None or origin.kind != PHOTOS:
            raise InputError(
                f"{query}: is not a file of vectors, and the matcher was not fitted to photos from "
                "`hubless encode`. Give vectors like those that it was fitted to."
            )
        return _encode(list_photos(query), origin)
    if origin is not None and origin.kind != PHOTOS and _holds_texts(query):
        return _encode(list(read_texts(query)), origin)
    return None


def encode_queries(queries: Sequence[str], origin: Origin) -> Examples:
    """Texts, or the paths of photos. Each is its own key; an unreadable photo is left out."""
    if origin.kind == PHOTOS:
        return _encode([Item(query, query) for query in queries], origin)
    if not all(map(str.strip, queries)):
        raise InputError("a query is empty. Give some text.")
    return _encode([Item(q, q.encode(errors="replace").decode().strip()) for q in queries], origin)


def _is_file_name(query: str) -> bool:
    return bool(_FILE_NAME.fullmatch(query)) or query.lower().endswith(PHOTO_ENDINGS)


def _holds_texts(path: str) -> bool:
    """Both texts and vectors come as .txt, CSV, TSV and Parquet; vectors are mostly numbers."""
    ending = content_ending(path)
    if not Path(path).is_file() or ending not in (".txt", ".parquet", *TABLE_ENDINGS):
        return ending in JSON_ENDINGS
    with open_bytes(path) as stream:
        if ending == ".parquet":
            with open_seekable(path, stream) as file, reading_parquet(path, file) as parquet:
                kinds = [field.type for field in parquet.schema_arrow]
            is_number = [pa.types.is_floating(getattr(k, "value_type", k)) for k in kinds]
            has_lists = any(
                n and pa.types.is_nested(k) for n, k in zip(is_number, kinds, strict=True)
            )
            return not has_lists and np.mean(is_number) <= 0.5
        head = stream.peek().replace(b"\0", b"")
    return len(re.findall(rb"\d[.,]\d", head)) < len(re.findall(rb"[\s,;]+", head)) / 4


def _encode(items: list[Item], origin: Origin) -> Examples:
    encoder = load_encoder(origin.model, origin.kind, origin.prompt, origin.revision)
    if encoder.origin.revision != origin.revision:
        warn(f"{origin.model}: has changed since the matcher was fitted. Fit it again.")
    order = sorted(range(len(items)), key=lambda row: -len(items[row].content))
    encoded: dict[int, Encoded] = {}
    for start in range(0, len(order), encoder.batch_size):
        progress.report("encoding the queries", start, len(order))
        rows = order[start : start + encoder.batch_size]
        encoded |= zip(rows, encoder([items[row].content for row in rows]), strict=True)

    vectors = {row: v for row in range(len(items)) if (v := encoded[row].vector) is not None}
    if not vectors:
        raise InputError(f"{encoded[0].fault}. Give a JPEG or PNG.")
    for fault in filter(None, (result.fault for result in encoded.values())):
        warn(f"{fault}, and is skipped.")
    if cut := sum(result.cut for result in encoded.values()):
        warn(f"{cut:,} of {len(items):,} queries were cut at the length that {origin.model} reads.")
    keys, _, classes = zip(*(items[row] for row in vectors), strict=True)
    return Examples(list(keys), np.stack(list(vectors.values())), classes)
