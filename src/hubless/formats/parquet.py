"""A Parquet file that a user brings, which may claim anything about itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from hubless.formats.streams import StrPath, damage_explained


@contextmanager
def reading_parquet(path: StrPath, file: BinaryIO) -> Iterator[pq.ParquetFile]:
    """Open `file`. Damage found at any point of the block becomes an `InputError`."""
    with damage_explained(path, pa.ArrowException, KeyError):
        # The buffer keeps a large row group from being read all at once.
        yield pq.ParquetFile(
            file, page_checksum_verification=True, pre_buffer=False, buffer_size=2**16
        )
