"""A Parquet file that a user brings, which may claim anything about itself."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from hubless.formats import limits
from hubless.formats.streams import StrPath, open_seekable, reporting_damage
from hubless.formats.workbooks import open_content


def is_parquet(head: bytes) -> bool:
    """PAR1 is also a gene, which may be the first key of a text."""
    return head.startswith(b"PAR1") and not (head[4:5] in b" \t,;" or head[:5].isalnum())


@contextmanager
def reading_parquet(path: StrPath, stream: io.BufferedReader | None = None) -> Iterator[Any]:
    """Open `path`, or its `stream`. Damage found in the block becomes an `InputError`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from hubless.formats.artefacts import arrow_file

    with ExitStack() as stack:
        stream = stream or stack.enter_context(open_content(path))
        file = stack.enter_context(open_seekable(path, stream))
        stack.enter_context(reporting_damage(path, pa.ArrowException, KeyError))
        source = stack.enter_context(arrow_file(file.name))
        # The buffer keeps a large row group from being read all at once. pyarrow 18 needs it to
        # hold a page's header, which may quote long texts.
        parquet = pq.ParquetFile(
            source, page_checksum_verification=True, pre_buffer=False, buffer_size=2**20
        )
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        limits.check_unpacked(path, unpacked, source.size())
        yield parquet
