"""Bytes as text, in the encodings that editors and spreadsheets save."""

import re
from collections.abc import Callable

from hubless.errors import InputError, warn
from hubless.formats.streams import StrPath

# Commonest first, which settles it where the library finds several equally likely.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932"]
ENCODINGS += ["cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "gb18030", "cp949"]


def decode(path: StrPath, data: bytes, fit: Callable[[str], int] = lambda text: 0) -> str:
    """`data` as text. A short file fits several code pages, and `fit` says which reading is right.

    A code page that `fit` does not bear out is a guess, and a warning shows what came of it.
    """
    from charset_normalizer import CharsetMatch, from_bytes

    def merit(reading: CharsetMatch) -> tuple[float, ...]:
        rank = min(
            map(ENCODINGS.index, set(reading.could_be_from_charset) & set(ENCODINGS)), default=0
        )
        return rank < 2, fit(str(reading)), -reading.chaos, -rank

    # No reading is dropped for looking odd, as a vocabulary of symbols does.
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    best = max(readings, key=merit, default=None)
    if best is None or "\0" in str(best):
        raise InputError(
            f"{path}: holds NUL bytes, or is not text in a known encoding. Save it as UTF-8; "
            "from a spreadsheet, as 'CSV UTF-8'."
        )
    is_unicode, known, *_ = merit(best)
    if not is_unicode and not known:
        examples = re.findall(r"\w{0,12}[^\x00-\x7f]\w{0,12}", str(best)[: 2**20])[:3]
        warn(
            f"{path}: is not UTF-8, and is read in a Windows code page, which gives "
            f"{', '.join(map(repr, examples))}. If that is wrong, save it as UTF-8."
        )
    return str(best)


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only: `str.splitlines` would also cut a key at U+0085."""
    return re.split(r"\r*\n|\r", text)
