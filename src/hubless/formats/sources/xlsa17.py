"""xlsa17, the zero-shot benchmark of Xian, Lampert, Schiele and Akata: AwA, CUB, SUN and aPY.

Each data set is a folder of two MATLAB files, with examples and classes in columns and every
index counted from 1.
"""

import io
from typing import NamedTuple

import numpy as np

from hubless.errors import InputError
from hubless.formats.archives import read_member
from hubless.formats.spaces import Space
from hubless.formats.streams import DAMAGE, StrPath

FEATURES = "res101.mat"
SPLITS = "att_splits.mat"
REMEDY = "Fetch xlsa17 again, or put a whole copy in its place."


class XlsaSplit(NamedTuple):
    """Rows of the features, counted from 0. `train` includes the validation set."""

    train: np.ndarray
    test_seen: np.ndarray
    test_unseen: np.ndarray


def read_xlsa_features(path: StrPath, dataset: str | None) -> Space:
    names = read_xlsa_attributes(path, dataset).keys
    place, (features, labels) = _variables(path, FEATURES, dataset, "features", "labels")
    classes = _from_zero(labels, place, "labels")
    if classes.max() >= len(names):
        raise InputError(
            f"{place}: has the label {classes.max() + 1}, but {SPLITS} names only {len(names)} "
            "classes. Take both files from one data set."
        )
    return Space([names[label] for label in classes], _as_rows(features, len(classes), place))


def read_xlsa_attributes(path: StrPath, dataset: str | None) -> Space:
    """Read the unit-length attributes unchanged, so that results compare with published ones."""
    place, (attributes, cells) = _variables(path, SPLITS, dataset, "att", "allclasses_names")
    names = ["".join(map(str, np.ravel(cell))).strip() for cell in cells.ravel()]
    return Space(names, _as_rows(attributes, len(names), place))


def read_xlsa_split(path: StrPath, *, dataset: str | None = None) -> XlsaSplit:
    """The proposed split, from att_splits.mat, its folder, or xlsa17.zip with a `dataset`."""
    names = ("trainval_loc", "test_seen_loc", "test_unseen_loc")
    place, parts = _variables(path, SPLITS, dataset, *names)
    split = XlsaSplit(*map(_from_zero, parts, [place] * len(names), names))
    rows = np.concatenate(split)
    if len(np.unique(rows)) < len(rows):
        raise InputError(f"{place}: its training and test sets share examples. {REMEDY}")
    return split


def _variables(
    path: StrPath, file_name: str, dataset: str | None, *names: str
) -> tuple[str, list[np.ndarray]]:
    from scipy.io.matlab import MatReadError, loadmat

    place, data = read_member(path, file_name, dataset)
    try:
        variables = loadmat(io.BytesIO(data), variable_names=names)
    except (*DAMAGE, MatReadError, TypeError, IndexError) as error:
        raise InputError(
            f"{place}: is cut off, or is not a MATLAB file of version 7.2 or older. {REMEDY}"
        ) from error
    if absent := [name for name in names if name not in variables]:
        raise InputError(f"{place}: lacks {', '.join(absent)}, which {file_name} has. {REMEDY}")
    return place, [variables[name] for name in names]


def _from_zero(indices: np.ndarray, place: str, name: str) -> np.ndarray:
    numeric = indices.size and indices.dtype.kind in "iuf"
    if not (numeric and (indices >= 1).all() and (indices % 1 == 0).all()):
        raise InputError(f"{place}: {name} must hold whole numbers that count from 1. {REMEDY}")
    return indices.ravel().astype(np.int64) - 1


def _as_rows(columns: np.ndarray, count: int, place: str) -> np.ndarray:
    if columns.dtype.kind not in "iuf" or columns.shape[1:] != (count,):
        raise InputError(
            f"{place}: has a matrix of shape {columns.shape} where {count:,} columns of numbers "
            f"belong. {REMEDY}"
        )
    rows = np.ascontiguousarray(columns.T, dtype=np.float32)
    if not np.isfinite(rows).all():
        raise InputError(f"{place}: holds NaN or infinity. {REMEDY}")
    return rows
