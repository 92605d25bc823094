"""The first lines of a text file, plain or in gzip, so that the rest need not be fetched."""

import gzip
import re
import zlib
from itertools import islice
from pathlib import Path

from hubless.formats.atomic import atomic_output

SAMPLE_BYTES = 1 << 16
# The last bytes of a sample may be half a character.
_NOT_TEXT = re.compile(r"\x00|[\udc80-\udcff](?=...)", re.DOTALL)


def is_text(start: bytes) -> bool:
    return not _NOT_TEXT.search(start.decode(errors="surrogateescape"))


class Head:
    """Counts the lines of a file as it arrives. A file that is not text is never complete."""

    def __init__(self, lines: int, name: str) -> None:
        self.lines, self._is_gzip = lines, name.lower().endswith(".gz")
        self._unpack = zlib.decompressobj(wbits=31).decompress if self._is_gzip else bytes
        self._seen, self._start = 0, b""
        self.is_complete = False

    def feed(self, chunk: bytes) -> None:
        try:
            text = self._unpack(chunk)
        except zlib.error:  # not gzip after all, which the checks on a whole download will say
            return
        self._start += text[: SAMPLE_BYTES - len(self._start)]
        self._seen += text.count(b"\n")
        self.is_complete = self._seen >= self.lines and is_text(self._start)

    def cut(self, path: Path) -> None:
        """Truncate `path` to the wanted lines."""
        if not self._is_gzip:
            with path.open("r+b") as file:
                file.truncate(sum(map(len, islice(file, self.lines))))
            return
        with (
            atomic_output(path) as scratch,
            gzip.open(path) as start,
            gzip.GzipFile(scratch, "wb", compresslevel=1, mtime=0) as head,
        ):
            head.writelines(islice(start, self.lines))
