"""One file of a corpus as a stream of passages, whichever layout it has."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from hubless.errors import InputError, listed
from hubless.formats.archives import is_tar, members
from hubless.formats.parquet import is_parquet
from hubless.formats.rows import cell_text, typed_rows
from hubless.formats.streams import open_bytes
from hubless.formats.text import blocks_of, decoded
from hubless.formats.workbooks import open_content

BLOCK_BYTES = 1 << 18
DUMP_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki\b")
DUMP_LANGUAGE = re.compile(rb"""<mediawiki\b[^>]*\bxml:lang=["']([\w-]+)""")
EXTRACTED_TAG = re.compile(rb'\s*(<doc id="|</doc>)')
POLYGLOT_MEMBER = "full.txt"
POLYGLOT_ARTICLE = re.compile(rb"\s*\[\[\d+\]\][ \t]*(?:[\r\n]|$)")


class Shard(NamedTuple):
    layout: str
    texts: Iterator[str]  # each of one passage, or of several with a line each
    tokenised: bool | None = None  # where the layout says
    language: str | None = None  # where the file says


def read_shard(path: Path, column: str = "text", encoding: str | None = None) -> Shard:
    """Tell the layout from the content. `column` holds the text in JSON Lines and Parquet."""
    if is_tar(path):
        return Shard("Polyglot's text", _polyglot_sentences(_polyglot_lines(path)), True)
    with open_content(path) as stream:
        head, is_typed = stream.peek(), typed_rows(path, stream) is not None
    if is_typed:
        return Shard("Parquet" if is_parquet(head) else "JSON", _column(path, column, encoding))
    blocks = _blocks(partial(open_bytes, path))
    if DUMP_START.match(head := head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        from hubless.formats.sources.wikipedia import article_paragraphs

        stated = DUMP_LANGUAGE.search(head)
        language = stated[1].decode() if stated else None
        return Shard("a dump", article_paragraphs(blocks, path), False, language)
    lines = _lines(blocks, str(path), encoding)
    if POLYGLOT_ARTICLE.match(head):
        return Shard("Polyglot's text", _polyglot_sentences(lines), True)
    if EXTRACTED_TAG.match(head):
        prose = (html.unescape(line.decode()) for line in lines if not EXTRACTED_TAG.match(line))
        return Shard("WikiExtractor's text", prose, False)
    return Shard("plain text", map(bytes.decode, lines))


def _column(path: Path, column: str, encoding: str | None) -> Iterator[str]:
    with open_content(path) as stream:
        for number, row in enumerate(typed_rows(path, stream, encoding) or (), 1):
            if not isinstance(text := row.get(column, row), str | None):
                raise InputError(
                    f"{path}, row {number:,}: has no text under {column!r}, but has "
                    f"{listed(list(row), 10)}. Name the right one in `column`."
                )
            yield cell_text(text)


def _blocks(open_stream: Callable[[], AbstractContextManager[IO[bytes]]]) -> Iterator[bytes]:
    with open_stream() as stream:
        yield from blocks_of(stream, BLOCK_BYTES)


def _lines(blocks: Iterable[bytes], place: str, encoding: str | None = None) -> Iterator[bytes]:
    """Yield lines in UTF-8. A line longer than a block, as in text8, is split."""
    rest, line_number = b"", 1
    for block in map(str.encode, chain(decoded(place, blocks, encoding), ["\n"])):
        text = rest + block
        end = text.rfind(b"\n") + 1
        if not end and len(text) > BLOCK_BYTES:
            end = max(map(text.rfind, b" \t\r")) + 1
            if not end:
                raise InputError(
                    f"{place}, line {line_number:,}: has no space in {len(text):,} bytes, so it "
                    "is not tokenised text. Put a space between words, or a passage on each line."
                )
        whole, rest = text[:end], text[end:]
        line_number += whole.count(b"\n")
        yield from whole.splitlines()


def _polyglot_lines(path: Path) -> Iterator[bytes]:
    found = False
    for member in members(path):
        if member.name.name == POLYGLOT_MEMBER:
            found = True
            yield from _lines(_blocks(member.open), member.place)
    if not found:
        raise InputError(
            f"{path}: holds no {POLYGLOT_MEMBER}, so it is not one of Polyglot's archives. "
            "Unpack it, and give its text as one file."
        )


def _polyglot_sentences(lines: Iterable[bytes]) -> Iterator[str]:
    """Drop the lines that number the articles, and use lower case as the dictionaries do."""
    return (line.decode().lower() for line in lines if not POLYGLOT_ARTICLE.match(line))
