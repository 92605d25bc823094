"""Photos to encode: a folder with a subfolder a class, as cameras and file managers leave it."""

import os
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hubless.errors import InputError, reading, warn
from hubless.formats.items import Item
from hubless.formats.rows import parts_in
from hubless.formats.streams import StrPath
from hubless.formats.texts import TextColumns, read_texts

if TYPE_CHECKING:
    from PIL.Image import Image

# Some of these Pillow cannot read. They are here to be named as skipped, not taken for strays.
PHOTO_ENDINGS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif"),
    *(".jp2", ".ppm", ".pgm", ".pbm", ".heic", ".heif", ".jxl", ".dng", ".cr2", ".nef", ".arw"),
)
# Left to itself Pillow would hand a PostScript file, whatever its ending, to Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM", "HEIF")
METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}
MAX_ASPECT = 100  # A model enlarges the short side, and the long one with it.
LITTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r")


def holds_photos(path: StrPath) -> bool:
    """A folder is taken to, unless it has the parts of a table and no photo."""
    if not Path(path).is_dir():
        return Path(path).suffix.lower() in PHOTO_ENDINGS
    return any(map(holds_photos, _files(Path(path), frozenset()))) or not parts_in(Path(path))


def list_photos(path: StrPath, class_column: str | None = None) -> list[Item]:
    """Keyed by their paths, in order. A class is from a metadata file, or else is the subfolder."""
    root = Path(path)
    if not root.is_dir():
        return [Item(_as_text(root.name), os.fspath(root))]
    photos, strays = {}, []
    stated: dict[Path, str | None] = {}
    for file in _files(root, frozenset()):
        key = _as_text(file.relative_to(root).as_posix())
        if file.suffix.lower() in PHOTO_ENDINGS:
            photos[key] = file
        elif file.name in METADATA:
            stated |= _stated_classes(file, class_column)
        else:
            strays.append(key)
    if not photos:
        remedy = "Give a folder of photos, or one file of texts"
        if "corpus.jsonl" in strays:
            remedy = "For BEIR's layout, encode corpus.jsonl and queries.jsonl, one at a time"
        raise InputError(f"{path}: holds no photos. {remedy}.")
    if strays:
        warn(f"{path}: {len(strays):,} files are not photos by their ending, as {strays[0]!r}.")
    if class_column and not stated:
        raise InputError(f"{path}: holds photos and no metadata.csv, so it has no columns.")
    if stated:
        return [Item(key, os.fspath(file), stated.get(file)) for key, file in photos.items()]
    depth = int({key.partition("/")[0].lower() for key in photos} <= SPLITS)
    classes = {key: next(iter(key.split("/")[depth:-1]), None) for key in photos}
    return [Item(key, os.fspath(file), classes[key]) for key, file in photos.items()]


def _stated_classes(file: Path, column: str | None) -> dict[Path, str | None]:
    """Read the table of `file_name` and a class that Hugging Face's image folders have."""
    items = read_texts(file, TextColumns(["file_name"], "none", column))
    classes = {file.parent / item.content: item.class_name for item in items}
    return classes if any(classes.values()) else {}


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
    if "HEIF" not in Image.OPEN and find_spec("pillow_heif"):
        import_module("pillow_heif").register_heif_opener()
    try:
        with Image.open(path, formats=[name for name in FORMATS if name in Image.OPEN]) as file:
            if max(file.size) > MAX_ASPECT * min(file.size):
                raise ValueError(f"one side is over {MAX_ASPECT} times the other")
            photo = ImageOps.exif_transpose(file)
    # Pillow's decoders raise errors of every kind at a damaged file.
    except Exception as error:
        is_unknown = isinstance(error, Image.UnidentifiedImageError)
        cause = "not in a format that Pillow reads" if is_unknown else str(error)
        raise InputError(f"{_as_text(os.fspath(path))}: is unreadable ({cause})") from error
    if photo.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip and not scale
        grey = np.nan_to_num(np.asarray(photo, np.float32), posinf=0, neginf=0)
        # White is the top of the first usual range that holds the picture.
        tops = (top for top in (1, 2**8 - 1, 2**12 - 1, 2**16 - 1) if grey.max() <= 1.1 * top)
        black, white = min(grey.min(), 0), next(tops, grey.max())
        scaled = (grey - black) / (white - black) * 255
        photo = Image.fromarray(scaled.round().clip(0, 255).astype(np.uint8))
    if photo.has_transparency_data:
        paper = Image.new("RGBA", photo.size, "white")
        photo = Image.alpha_composite(paper, photo.convert("RGBA"))
    return photo if photo.mode == "RGB" else photo.convert("RGB")
