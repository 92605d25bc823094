"""Animals with Attributes: the class lists and attributes, DeCAF features, and AwA2's features."""

import io
from collections.abc import Iterable
from pathlib import PurePosixPath

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats.archives import Content, members, read_member
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.progress import report

CLASSES = "classes.txt"
TEST_CLASSES = "testclasses.txt"
ATTRIBUTES = "predicate-matrix-continuous.txt"
AWA2_FEATURES = "AwA2-features.txt"
AWA2_LABELS = "AwA2-labels.txt"
MISSING = -1
IMAGES_PER_REPORT = 5_000
REMEDY = "Fetch the data again, or put a whole copy in its place."


def is_decaf_image(name: PurePosixPath) -> bool:
    """Whether `name` ends in decaf/<class>/<image>.txt."""
    return name.suffix == ".txt" and name.parent.parent.name.lower() == "decaf"


def read_decaf(path: StrPath) -> Space:
    """Read the images in name order, so that an archive and its folder give the same rows."""
    images: dict[tuple[str, str], np.ndarray] = {}
    width = None
    for member in members(path):
        if is_decaf_image(member.name):
            values = _numbers(member.read(), member.place, width)
            images[member.name.parent.name, member.name.name] = values
            width = len(values)
            if len(images) % IMAGES_PER_REPORT == 0:
                report(f"Reading DeCAF features: {len(images):,} images")
    order = sorted(images)
    return Space([animal for animal, _ in order], np.stack([images[image] for image in order]))


def read_awa2(path: StrPath, classes: StrPath | None) -> Space:
    """The labels count from 1 into classes.txt, which comes in another archive: `classes`."""
    if classes is None and all(member.name.name != CLASSES for member in members(path)):
        raise InputError(
            f"{path}: numbers its classes without naming them. "
            f"Set classes to the path of AwA2-base.zip or of its {CLASSES}."
        )
    names = _class_names(read_member(classes or path, CLASSES))
    place, data = read_member(path, AWA2_LABELS)
    labels = _numbers(data, place)
    if not np.isin(labels, np.arange(1, len(names) + 1)).all():
        raise InputError(
            f"{place}: has labels other than 1 to {len(names)}, the classes in "
            f"{classes or path}. Give the {CLASSES} that belongs to these features."
        )
    tables = []
    for member in members(path):
        if member.name.name == AWA2_FEATURES:
            with member.open() as stream:
                tables.append(_table(stream, member.place))
    if [len(table) for table in tables] != [len(labels)]:
        raise InputError(
            f"{path}: has {len(labels):,} labels but {sum(map(len, tables)):,} rows in "
            f"{AWA2_FEATURES}. {REMEDY}"
        )
    return Space([names[int(label) - 1] for label in labels], tables[0])


def read_awa_attributes(path: StrPath) -> Space:
    """The strength of each attribute in each class. A missing one takes the attribute's mean."""
    names = _class_names(read_member(path, CLASSES))
    place, data = read_member(path, ATTRIBUTES)
    strengths = _table(io.BytesIO(data), place)
    if len(strengths) != len(names):
        raise InputError(f"{place}: has {len(strengths)} rows for {len(names)} classes. {REMEDY}")
    missing = strengths == MISSING
    if missing.any():
        means = np.ma.masked_array(strengths, missing).mean(axis=0).filled(0)
        strengths = np.where(missing, means, strengths).astype(np.float32)
        warn(
            f"{place}: {missing.sum():,} of {missing.size:,} values are marked as missing, and "
            "take their attribute's mean over the other classes."
        )
    return Space(names, strengths)


def _class_names(content: Content) -> list[str]:
    """Lines of "number name", put in the order of their numbers."""
    try:
        lines = [line.split(maxsplit=1) for line in content.data.decode("utf-8-sig").splitlines()]
        name_of = {int(number): name.strip() for number, name in filter(None, lines)}
        return [name_of[number] for number in range(1, len(name_of) + 1)]
    except (ValueError, KeyError) as error:
        raise InputError(
            f"{content.place}: is not a list of classes numbered from 1, such as '1 antelope'. "
            f"Give the {CLASSES} of AwA's base archive."
        ) from error


def _table(lines: Iterable[bytes], place: str) -> np.ndarray:
    rows: list[np.ndarray] = []
    for number, line in enumerate(lines, start=1):
        if not line.isspace():
            rows.append(_numbers(line, f"{place}, line {number:,}", len(rows[0]) if rows else None))
    if not rows:
        raise InputError(f"{place}: is empty. {REMEDY}")
    return np.stack(rows)


def _numbers(text: bytes, place: str, width: int | None = None) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            values = np.array(text.split(), dtype=np.float32)
    except ValueError as error:
        raise InputError(f"{place}: holds something other than numbers. {REMEDY}") from error
    if not len(values):
        raise InputError(f"{place}: is empty. {REMEDY}")
    if width is not None and len(values) != width:
        raise InputError(
            f"{place}: has {len(values):,} values where those before it have {width:,}. {REMEDY}"
        )
    if not np.isfinite(values).all():
        raise InputError(f"{place}: holds NaN or infinity. {REMEDY}")
    return values
