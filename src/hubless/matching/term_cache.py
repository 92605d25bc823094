"""Keeping the labels' correction terms, under a digest of the very vectors they belong to."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from hubless.errors import InputError
from hubless.formats.artefacts import read_table, write_table
from hubless.search.blocks import spans

FILES_KEPT = 16


class TermCache:
    """The terms of one model: the last in memory and, given a folder, the last few on disk.

    `owner` tells that model's files from those of others in the folder.
    """

    def __init__(self, folder: Path | None = None, owner: str = "") -> None:
        self.folder, self.owner = folder, owner
        self._last: tuple[str, np.ndarray] | None = None

    def terms(self, labels: np.ndarray, compute: Callable[[], np.ndarray]) -> np.ndarray:
        digest = xxhash.xxh3_128(f"{self.owner} {labels.shape} {labels.dtype.str}".encode())
        for rows in spans(len(labels), 4096):
            digest.update(np.ascontiguousarray(labels[rows]).data)
        key, last = digest.hexdigest(), self._last
        if last is None or last[0] != key:
            terms = compute() if self.folder is None else _through_disk(self.folder, key, compute)
            last = self._last = key, terms
        return last[1]


def _through_disk(folder: Path, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """A cache that is missing, damaged or unwritable costs time, never an answer."""
    path = folder / f"{key}.parquet"
    with suppress(InputError):
        return np.stack([column.to_numpy() for column in read_table(path).columns])
    terms = compute()
    with suppress(InputError, OSError):
        write_table(path, pa.table({"first": terms[0], "second": terms[1]}), use_dictionary=False)
        by_age = sorted(folder.glob("*.parquet"), key=lambda file: file.stat().st_mtime)
        for old in by_age[:-FILES_KEPT]:
            old.unlink()
    return terms
