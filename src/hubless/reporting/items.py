"""The texts and photos behind some rows of a space, small enough to show in the report."""

import base64
import io
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from hubless.encoding.encode import read_items
from hubless.formats.artefacts import read_notes
from hubless.formats.photos import holds_photos, open_photo
from hubless.formats.spaces import read_keys
from hubless.formats.texts import TextColumns

THUMBNAIL = (128, 128)
LONGEST_TEXT = 140


class Shown(NamedTuple):
    """A row's text or key and, of a photo, a JPEG in base64."""

    text: str
    photo: str | None = None


def keys_of(space: str, rows: Iterable[int]) -> dict[int, Shown]:
    keys = read_keys(space)
    return {row: Shown(keys[row]) for row in rows}


def items_of(space: str, rows: Iterable[int]) -> dict[int, Shown]:
    """Only their keys, unless the workflow itself encoded the space."""
    shown, items = keys_of(space, rows), read_notes(space).get("items")
    if not items:
        return shown
    columns = TextColumns(**items["columns"] | {"text": tuple(items["columns"]["text"])})
    row_of = {one.text: row for row, one in shown.items()}
    for item in read_items(items["path"], columns, items["encoding"]):
        if (row := row_of.pop(item.key, None)) is None:
            continue
        if holds_photos(items["path"]):
            shown[row] = Shown(item.key, _thumbnail(item.content))
        else:
            shown[row] = Shown(_shortened(item.content))
    return shown


def _shortened(text: str) -> str:
    first, *rest = textwrap.wrap(text, LONGEST_TEXT)
    return first + " …" * bool(rest)


def _thumbnail(path: str) -> str:
    photo, file = open_photo(path), io.BytesIO()
    photo.thumbnail(THUMBNAIL)
    photo.save(file, "JPEG")
    return base64.b64encode(file.getvalue()).decode()
