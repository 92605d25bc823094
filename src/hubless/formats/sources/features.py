"""The inputs of a task on classes, in any known layout: examples, attributes and test classes."""

from pathlib import Path
from typing import Any

from hubless.errors import InputError
from hubless.formats.archives import is_archive, is_tar, members, read_member
from hubless.formats.pairs import read_names
from hubless.formats.sources import awa, xlsa17
from hubless.formats.spaces import Space
from hubless.formats.streams import StrPath
from hubless.formats.text import decode
from hubless.formats.vectors import read_rows


def read_features(
    path: StrPath, *, dataset: str | None = None, classes: StrPath | None = None, **reading: Any
) -> Space:
    """One row an example, keyed by the name of its class.

    `path` is a vector file keyed by class, a .npz of `X` and `labels`, or a folder or archive of
    AwA's DeCAF features, of AwA2's (`classes` is then its base archive or classes.txt), or of
    xlsa17 (`dataset` then picks one, such as "AWA2"). `reading` goes to `read_rows`.
    """
    path = Path(path)
    if path.name == xlsa17.FEATURES and path.is_file():
        return xlsa17.read_xlsa_features(path.parent, dataset)
    others = []
    for member in members(path):
        if member.name.name in (xlsa17.FEATURES, xlsa17.SPLITS):
            return xlsa17.read_xlsa_features(path, dataset)
        if member.name.name == awa.AWA2_FEATURES:
            return awa.read_awa2(path if is_archive(path) else path.parent, classes)
        if awa.is_decaf_image(member.name):
            return awa.read_decaf(path)
        others.append(member.name)
    # A zip of arrays is a .npz, and a zip of one file is that file compressed.
    several = len(others) > 1 and any(name.suffix != ".npy" for name in others)
    has_parts = path.is_dir() and any(name.suffix == ".parquet" for name in others)
    if (several or path.is_dir() or is_tar(path)) and not has_parts:
        raise InputError(
            f"{path}: holds no features in a known layout. Give a folder or archive with "
            f"decaf/<class>/*.txt, {awa.AWA2_FEATURES} or {xlsa17.FEATURES}, or one file of "
            "vectors keyed by class."
        )
    return read_rows(path, **reading)


def read_attributes(path: StrPath, *, dataset: str | None = None) -> Space:
    """One row a class, from xlsa17's att_splits.mat or from AwA's base folder or archive."""
    path = Path(path)
    if path.name == awa.ATTRIBUTES and path.is_file():
        return awa.read_awa_attributes(path.parent)
    if is_archive(path):
        names = {member.name.name for member in members(path)}
        if xlsa17.SPLITS not in names:
            return awa.read_awa_attributes(path)
    return xlsa17.read_xlsa_attributes(path, dataset)


def read_test_classes(path: StrPath, *, dataset: str | None = None) -> list[str]:
    """The names in a text file, or in the testclasses.txt of a folder or archive."""
    if not is_archive(Path(path)):
        return read_names(path)
    place, data = read_member(path, awa.TEST_CLASSES, dataset)
    names = [name for line in decode(place, data).splitlines() if (name := line.strip())]
    if not names:
        raise InputError(f"{place}: is empty. Give a file with one class name a line.")
    return names
