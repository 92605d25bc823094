"""Text or photos as queries, encoded as the vectors that a model was fitted to were."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import webencodings

from hubless.encoding import encoders
from hubless.encoding.encode import text_items
from hubless.encoding.journal import Job, encode_in_memory
from hubless.errors import InputError
from hubless.formats.encoded import PHOTOS, Origin
from hubless.formats.inputs import VectorFile, is_frame, is_path
from hubless.formats.items import Item
from hubless.formats.parquet import is_parquet
from hubless.formats.photos import PHOTO_ENDINGS, holds_photos, list_photos
from hubless.formats.rows import JSON_ENDINGS, cell_text, parts_in, typed_rows
from hubless.formats.spaces import Space
from hubless.formats.streams import PACKED_ENDINGS, StrPath, content_ending
from hubless.formats.texts import TABLE_ENDINGS, read_texts
from hubless.formats.workbooks import open_content

_NEEDS_TEXT_MODEL = (
    "texts can be queries only for a model that was fitted to the output of `encode`. Give vectors."
)
_ENDINGS = (".parquet", ".arrow", ".npy", ".npz", ".vec", ".bin", ".txt", *PACKED_ENDINGS)
_FILE_ENDINGS = (*_ENDINGS, *TABLE_ENDINGS, *JSON_ENDINGS, *PHOTO_ENDINGS)
_RUN_OF_NUMBERS = re.compile(r'(?:-?\d[\d.]*+(?:[eE][-+]?\d+)?[\s,;|"\]]++){3,}')
OWN_PROMPT = "\0"  # in an `Origin`, for whichever prompt the model has for the role
LONG_RUN = 300  # characters, or some 30 numbers


def needs_encoding(query: StrPath, origin: Origin | None) -> bool:
    """Whether `query` is a text, a photo, a file of texts or a folder of photos.

    A `VectorFile` may say so itself. Else a file holds vectors if it has long runs of numbers,
    and what is no file is a text, unless it looks like the mistyped name of one.
    """
    stated, query = getattr(query, "texts", None), os.fspath(query)
    takes_texts = origin is not None and origin.kind != PHOTOS
    if stated and not takes_texts:
        raise InputError(_NEEDS_TEXT_MODEL)
    if stated is not None:
        return stated
    if not os.path.exists(query):  # noqa: PTH110  (a Path raises at a long text)
        if takes_texts and _is_file_name(query):
            raise InputError(
                f"{query}: does not exist. Check the path or, if it is a text, give --texts."
            )
        return takes_texts
    if holds_photos(query):
        if origin is None or takes_texts:
            raise InputError(
                f"{query}: is not a file of vectors, and the matcher was not fitted to photos from "
                "`hubless encode`. Give vectors like those that it was fitted to."
            )
        return True
    return takes_texts and _holds_texts(Path(query))


def encode_if_needed(queries: Any, origin: Origin | None) -> Space | None:
    """The vectors that `origin` gives texts or photos. None if `queries` are vectors already."""
    if are_texts(queries):
        if origin is None:
            raise InputError(_NEEDS_TEXT_MODEL)
        return encode_queries(queries, origin)
    if not (is_path(queries) and needs_encoding(queries, origin) and origin):
        return None
    file = queries if isinstance(queries, VectorFile) else VectorFile(queries)
    path = file.path
    if not os.path.exists(path):  # noqa: PTH110
        return encode_queries([os.fspath(path)], origin)
    items = list_photos(path) if origin.kind == PHOTOS else read_texts(path, encoding=file.encoding)
    return _encode(path, islice(items, file.limit), origin)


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
    """A word with the ending of a file, or a path into a folder that exists."""
    folder = query.rpartition("/")[0]
    is_word = not re.search(r"\s", query)
    return (is_word and query.lower().endswith(_FILE_ENDINGS)) or os.path.isdir(folder)  # noqa: PTH112


def _holds_texts(path: Path) -> bool:
    if path.is_dir():
        return _holds_texts(parts_in(path)[0])
    if not path.is_file() or content_ending(path) == ".vec":
        return False
    with open_content(path) as stream:
        if is_parquet(head := stream.peek()):
            row = next(typed_rows(path, stream) or iter(()), {})
            head = " ".join([*map(cell_text, row.values()), ""]).encode()
    text = webencodings.decode(head, "utf-8")[0]
    runs = list(map(len, _RUN_OF_NUMBERS.findall(text)))
    return "\0" not in text and max(runs, default=0) < LONG_RUN and 2 * sum(runs) < len(text)


def _encode(name: object, items: Iterable[Item], origin: Origin) -> Space:
    model, revision, prompt, kind, role = origin
    load = partial(
        encoders.load_encoder, model, kind, None if prompt == OWN_PROMPT else prompt, role, revision
    )
    encoded = encode_in_memory(Job(name, items, kind, load))
    if encoded.origin and encoded.origin.revision != revision:
        raise InputError(f"{model}: has changed since the matcher was fitted. Fit it again.")
    return encoded
