"""Photos to encode: a folder with a subfolder a class, as cameras and file managers leave it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hubless.errors import InputError, reading, warn
from hubless.formats.items import Item
from hubless.formats.streams import StrPath

if TYPE_CHECKING:
    from PIL.Image import Image

# Some of these Pillow cannot read. They are here to be named as skipped, not taken for strays.
PHOTO_ENDINGS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"),
    *(".jp2", ".ppm", ".pgm", ".pbm", ".heic", ".heif", ".jxl", ".dng", ".cr2", ".nef", ".arw"),
)
# Left to itself Pillow would hand a PostScript file, whatever its ending, to Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM")
LITTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r")


def holds_photos(path: StrPath) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in PHOTO_ENDINGS


def list_photos(path: StrPath) -> list[Item]:
    """Keyed by their paths in the folder, in order. The subfolder of `path` is a photo's class."""
    root = Path(path)
    if not root.is_dir():
        return [Item(_as_text(root.name), os.fspath(root))]
    photos, strays = [], []
    for file in _files(root, frozenset()):
        key = _as_text(file.relative_to(root).as_posix())
        if file.suffix.lower() in PHOTO_ENDINGS:
            photos.append(Item(key, os.fspath(file), key.partition("/")[0] if "/" in key else None))
        else:
            strays.append(key)
    if not photos:
        remedy = "Give a folder of photos, or one file of texts"
        if "corpus.jsonl" in strays:
            remedy = "For BEIR's layout, encode corpus.jsonl and queries.jsonl, one at a time"
        raise InputError(f"{path}: holds no photos. {remedy}.")
    if strays:
        warn(f"{path}: {len(strays):,} files are not photos by their ending, as {strays[0]!r}.")
    return photos


def _files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, but not round in a circle."""
    if folder.resolve() in above:
        return
    with reading(folder, remedy="Check its rights"):
        entries = sorted(folder.iterdir())
    for entry in entries:
        if entry.name.startswith(".") or entry.name.lower() in LITTER:
            continue
        if entry.is_dir():
            yield from _files(entry, above | {folder.resolve()})
        else:
            yield entry


def _as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def open_photo(path: StrPath) -> "Image":
    """The photo as a viewer shows it: upright, in 8-bit RGB, and on white where transparent."""
    from PIL import Image, ImageOps

    Image.init()
    try:
        with Image.open(path, formats=[name for name in FORMATS if name in Image.OPEN]) as file:
            photo = ImageOps.exif_transpose(file)
    # Pillow's decoders raise errors of every kind at a damaged file.
    except Exception as error:
        is_unknown = isinstance(error, Image.UnidentifiedImageError)
        cause = "not in a format that Pillow reads" if is_unknown else str(error)
        raise InputError(f"{_as_text(os.fspath(path))}: is unreadable ({cause})") from error
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip and not scale
        photo = Image.fromarray((np.asarray(photo).clip(0, 2**16 - 1) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        white = Image.new("RGBA", photo.size, "white")
        photo = Image.alpha_composite(white, photo.convert("RGBA"))
    return photo if photo.mode == "RGB" else photo.convert("RGB")
