"""Bytes as text: UTF-8, or what a byte-order mark or the user says."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import webencodings

from hubless.errors import InputError
from hubless.formats import limits
from hubless.formats.streams import StrPath, open_bytes, read_whole

_LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")


def blocks_of(stream: IO[bytes], size: int = 2**18) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")


def decoded(path: StrPath, blocks: Iterable[bytes], encoding: str | None = None) -> Iterator[str]:
    """Yield the text a block at a time."""
    line, codec = 1, codec_of(encoding or "utf-8")
    try:
        for text in webencodings.iter_decode(blocks, codec, "strict")[0]:
            if "\0" in text:
                raise UnicodeDecodeError("", text.encode(), text.encode().find(0), 0, "")
            line += text.count("\n")
            yield text
    except UnicodeError as error:
        line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(
            f"{path}, line {line:,}: is not text in {encoding or 'UTF-8'}. Name its encoding with "
            "--encoding, or save it as UTF-8; from a spreadsheet, as 'CSV UTF-8'."
        ) from error


def decode(path: StrPath, data: bytes, encoding: str | None = None) -> str:
    return "".join(decoded(path, [data], encoding))


def codec_of(encoding: str) -> webencodings.Encoding:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"unknown encoding {encoding!r}. Give one such as utf-8, utf-16, cp1252 or shift-jis."
        ) from error
    return webencodings.Encoding(encoding, codecs.lookup(encoding))


def lines_of(path: StrPath, texts: Iterable[str]) -> Iterator[str]:
    """With their ends, which are LF, CRLF or CR: `str.splitlines` would also cut at U+0085."""
    rest = ""
    for text in texts:
        lines = _LINE.findall(rest + text) or [""]
        limits.check_cells(path, lines)
        rest = lines.pop()
        yield from lines
    yield from filter(None, [rest])


def read_list(path: StrPath, encoding: str | None = None) -> list[str]:
    """The lines of a list of keys or names, without their ends."""
    with open_bytes(path) as stream:
        text = decode(path, read_whole(path, stream, limits.MAX_LIST_BYTES), encoding)
    return [line.rstrip("\r\n") for line in lines_of(path, [text])]
