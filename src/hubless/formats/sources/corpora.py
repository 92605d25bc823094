"""Corpora as a stream of passages: tokenised text, Polyglot's text, or a Wikipedia dump."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from hubless.errors import InputError
from hubless.formats.archives import is_tar, members
from hubless.formats.paths import files_in
from hubless.formats.streams import StrPath, open_bytes

BLOCK_BYTES = 1 << 18
DUMP_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki\b")
DUMP_LANGUAGE = re.compile(rb"""<mediawiki\b[^>]*\bxml:lang=["']([\w-]+)""")
POLYGLOT_MEMBER = "full.txt"
POLYGLOT_ARTICLE = re.compile(rb"\s*\[\[\d+\]\][ \t]*(?:[\r\n]|$)")


class Tokenised(NamedTuple):
    """Passages in UTF-8 that already have white space between their words."""

    passages: Iterator[bytes]


class Prose(NamedTuple):
    """Paragraphs as people write them, and their language if the source states it."""

    passages: Iterator[str]
    language: str | None


def read_corpus(*paths: StrPath) -> Tokenised | Prose:
    """Stream the shards of one corpus in order. A folder stands for all the files in it."""
    shards = [one for at in map(Path, paths) for one in (files_in(at) if at.is_dir() else [at])]
    if not shards:
        raise InputError(f"{paths[0]}: is an empty folder. Put the corpus in it.")
    first = _read_shard(shards[0])

    def passages() -> Iterator[Any]:
        yield from first.passages
        for shard in shards[1:]:
            if type(corpus := _read_shard(shard)) is not type(first):
                raise InputError(
                    f"{shard}: is another kind of corpus than {shards[0].name}. "
                    "Keep only the shards of one corpus in the folder."
                )
            yield from corpus.passages

    return first._replace(passages=passages())


def _read_shard(path: Path) -> Tokenised | Prose:
    """Detect the layout from the content, and read it."""
    if is_tar(path):
        return Tokenised(_polyglot_sentences(_polyglot_lines(path)))
    blocks = _blocks(partial(open_bytes, path))
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    blocks = chain([head], blocks)
    markup = head.replace(b"\0", b"").lstrip(b"\xff\xfe")  # XML may also be UTF-16
    if DUMP_START.match(markup):
        from hubless.formats.sources.wikipedia import article_paragraphs

        stated = DUMP_LANGUAGE.search(markup)
        return Prose(article_paragraphs(blocks, path), stated[1].decode() if stated else None)
    lines = _lines(blocks, str(path))
    return Tokenised(_polyglot_sentences(lines) if POLYGLOT_ARTICLE.match(head) else lines)


def _blocks(open_stream: Callable[[], AbstractContextManager[IO[bytes]]]) -> Iterator[bytes]:
    with open_stream() as stream:
        yield from iter(partial(stream.read, BLOCK_BYTES), b"")


def _lines(blocks: Iterable[bytes], place: str) -> Iterator[bytes]:
    """Yield lines that are valid UTF-8. A line longer than a block, as in text8, is split."""
    rest, line_number = b"", 1
    for block in chain(blocks, [b"\n"]):
        text = rest + block
        end = text.rfind(b"\n") + 1
        if not end and len(text) > BLOCK_BYTES:
            end = max(map(text.rfind, b" \t\r")) + 1
            if not end:
                raise InputError(
                    f"{place}, line {line_number:,}: has no space in {len(text):,} bytes, so it "
                    "is not tokenised text. Put a space between words."
                )
        whole, rest = text[:end], text[end:]
        try:
            whole.decode()
        except UnicodeDecodeError as error:
            line_number += whole.count(b"\n", 0, error.start)
            raise InputError(
                f"{place}, line {line_number:,}: is not UTF-8 text. Save the corpus as UTF-8."
            ) from error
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


def _polyglot_sentences(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Drop the lines that number the articles, and use lower case as the dictionaries do."""
    return (line.decode().lower().encode() for line in lines if not POLYGLOT_ARTICLE.match(line))
