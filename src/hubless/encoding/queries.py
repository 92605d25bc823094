"""Text or photos as queries, encoded as the vectors that a model was fitted to were."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from hubless.encoding import encoders
from hubless.encoding.encode import text_items
from hubless.encoding.journal import Job, encode_in_memory
from hubless.errors import InputError, warn
from hubless.formats.encoded import PHOTOS, Origin
from hubless.formats.inputs import VectorFile, is_frame, is_path
from hubless.formats.items import Item
from hubless.formats.parquet import reading_parquet
from hubless.formats.photos import PHOTO_ENDINGS, holds_photos, list_photos
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath, content_ending, open_bytes
from hubless.formats.texts import JSON_ENDINGS, TABLE_ENDINGS, read_texts

_FILE_NAME = re.compile(r"\S*[/\\]\S*|.*\.(parquet|np[yz]|vec|bin|txt|[ct]sv|jsonl?|gz|bz2|xz|zip)")


def needs_encoding(query: StrPath, origin: Origin | None) -> bool:
    """Whether `query` is a text, a photo, a file of texts or a folder of photos.

    It is not if it is a file of vectors, or looks like the mistyped name of one.
    """
    query = os.fspath(query)
    takes_texts = origin is not None and origin.kind != PHOTOS
    if not os.path.exists(query):  # noqa: PTH110  (a Path raises at a long text)
        return takes_texts and not _is_file_name(query)
    if holds_photos(query) and not any(Path(query).glob("**/*.parquet")):
        if origin is None or takes_texts:
            raise InputError(
                f"{query}: is not a file of vectors, and the matcher was not fitted to photos from "
                "`hubless encode`. Give vectors like those that it was fitted to."
            )
        return True
    return takes_texts and _holds_texts(query)


def encode_if_needed(queries: Any, origin: Origin | None) -> Space | None:
    """The vectors that `origin` gives texts or photos. None if `queries` are vectors already."""
    if are_texts(queries):
        if origin is None:
            raise InputError(
                "texts can be queries only for a model that was fitted to the output of `encode`. "
                "Give vectors."
            )
        return encode_queries(queries, origin)
    if not (is_path(queries) and needs_encoding(queries, origin) and origin):
        return None
    path = queries.path if isinstance(queries, VectorFile) else queries
    if not os.path.exists(path):  # noqa: PTH110
        return encode_queries([os.fspath(path)], origin)
    items = list_photos(path) if origin.kind == PHOTOS else read_texts(path)
    return _encode(path, items, origin)


def are_texts(given: Any) -> bool:
    """Whether `given` is a list of texts, or `{key: text}`."""
    if isinstance(given, str) or is_frame(given) or not hasattr(given, "__iter__"):
        return False
    values = given.values() if isinstance(given, Mapping) else given
    return not is_path(given) and isinstance(next(iter(values), None), str)


def encode_queries(queries: Any, origin: Origin) -> Space:
    """Texts, or the paths of photos. In a list, each is its own key."""
    keyed = queries.items() if isinstance(queries, Mapping) else ((one, one) for one in queries)
    items = text_items(keyed)
    numbered = [item._replace(key=str(row)) for row, item in enumerate(items)]  # keeps repeats
    encoded = _encode("queries", numbered, origin)
    return encoded.replace(keys=[items[int(row)].key for row in encoded.keys])


def _is_file_name(query: str) -> bool:
    return bool(_FILE_NAME.fullmatch(query)) or query.lower().endswith(PHOTO_ENDINGS)


def _holds_texts(path: str) -> bool:
    """Both texts and vectors come as .txt, CSV, TSV and Parquet; vectors are mostly numbers."""
    ending = content_ending(path)
    if not Path(path).is_file() or ending not in (".txt", ".parquet", *TABLE_ENDINGS):
        return ending in JSON_ENDINGS
    if ending == ".parquet":
        with reading_parquet(path) as parquet:
            kinds = parquet.schema_arrow.types
        floats = [kind for kind in kinds if pa.types.is_floating(getattr(kind, "value_type", kind))]
        return not any(map(pa.types.is_nested, floats)) and 2 * len(floats) <= len(kinds)
    with open_bytes(path) as stream:
        head = stream.peek().replace(b"\0", b"")
    return len(re.findall(rb"\d[.,]\d", head)) < len(re.findall(rb"[\s,;]+", head)) / 4


def _encode(name: object, items: Iterable[Item], origin: Origin) -> Space:
    model, revision, prompt, kind, role = origin
    load = partial(encoders.load_encoder, model, kind, prompt, role, revision)
    encoded = encode_in_memory(Job(name, items, kind, load))
    if encoded.origin and encoded.origin.revision != revision:
        warn(f"{model}: has changed since the matcher was fitted. Fit it again.")
    return encoded.replace(origin=origin)
