"""Bytes as text, in the encodings that editors and spreadsheets save."""

import re
from collections.abc import Callable
from typing import Any

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.streams import StrPath, open_bytes, read_whole

UNICODE = ["utf_8", "utf_16"]
CODE_PAGES = [*(f"cp{number}" for number in range(1250, 1258)), "cp932", "gb18030", "cp949"]


def decode(
    path: StrPath,
    data: bytes,
    encoding: str | None = None,
    *,
    count_known: Callable[[str], int] = lambda text: 0,
) -> str:
    """`data` as text: in `encoding` if the user named one, else as charset-normalizer reads it.

    Lists of words fit several code pages alike. A caller with a vocabulary can `count_known`
    words, which settles it.
    """
    text = _named(path, data, encoding) if encoding else _detected(path, data, count_known)
    if text is None or "\0" in text:
        raise InputError(
            f"{path}: holds NUL bytes, or is not text in {encoding or 'a known encoding'}. Name "
            "its encoding with --encoding, or save it as UTF-8; from a spreadsheet, as 'CSV UTF-8'."
        )
    return text


def read_list(path: StrPath, encoding: str | None, **options: Any) -> str:
    """The whole text of a list, such as one of pairs or of keys. `options` go to `decode`."""
    with open_bytes(path) as stream:
        return decode(path, read_whole(path, stream, limits.MAX_LIST_BYTES), encoding, **options)


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only: `str.splitlines` would also cut a key at U+0085."""
    return re.split(r"\r*\n|\r", text)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"unknown encoding {encoding!r}. Give one such as utf-8, utf-16, cp1252 or shift-jis."
        ) from error


def _named(path: StrPath, data: bytes, encoding: str) -> str:
    check_encoding(encoding)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}, line {line}: is not text in {encoding}. Name another --encoding, or none."
        ) from error


def _detected(path: StrPath, data: bytes, count_known: Callable[[str], int]) -> str | None:
    from charset_normalizer import CharsetMatch, from_bytes

    def merit(match: CharsetMatch) -> tuple[float, ...]:
        western = "cp1252" in match.could_be_from_charset  # the commonest, so it wins a tie
        return match.encoding in UNICODE, count_known(str(match)), -match.chaos, western

    # No reading is dropped for looking odd, as a vocabulary of symbols does.
    matches = from_bytes(
        data, cp_isolation=UNICODE + CODE_PAGES, threshold=1e9, preemptive_behaviour=False
    )
    if (best := max(matches, key=merit, default=None)) is None:
        return None
    if best.encoding not in UNICODE and "\0" not in str(best):
        name = "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding
        examples = re.findall(r"\w{0,12}[^\x00-\x7f]\w{0,12}", str(best)[: 2**20])[:3]
        warn(
            f"{path}: is not UTF-8, and is read in the code page {name}, which gives "
            f"{', '.join(map(repr, examples))}. If that is wrong, name another with --encoding."
        )
    return str(best)
