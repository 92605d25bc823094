"""A Parquet file that a user brings, which may claim anything about itself."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from hubless.formats.streams import StrPath, open_bytes, open_seekable, reporting_damage


@contextmanager
def reading_parquet(path: StrPath, file: BinaryIO | None = None) -> Iterator[pq.ParquetFile]:
    """Open `path`, or its seekable `file`. Damage found in the block becomes an `InputError`."""
    with ExitStack() as stack:
        file = file or stack.enter_context(
            open_seekable(path, stack.enter_context(open_bytes(path)))
        )
        stack.enter_context(reporting_damage(path, pa.ArrowException, KeyError))
        # The buffer keeps a large row group from being read all at once.
        yield pq.ParquetFile(
            file, page_checksum_verification=True, pre_buffer=False, buffer_size=2**16
        )
