"""Bytes as text, in the encodings that editors and spreadsheets save."""

import re
from collections.abc import Callable

from hubless.errors import InputError
from hubless.formats.streams import StrPath

# In order of preference, where the library finds several equally likely.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932"]


def decode(path: StrPath, data: bytes, fit: Callable[[str], int] | None = None) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=100).best()
    if best is None:
        raise InputError(f"{path}: is not text. Save it as UTF-8.")
    return str(best)


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only: `str.splitlines` would also cut a key at U+0085."""
    return re.split(r"\r\n?|\n", text)
