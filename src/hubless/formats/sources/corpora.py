"""One file of a corpus as a stream of passages, whichever layout it has."""

import codecs
import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from hubless.errors import InputError, unknown
from hubless.formats.archives import is_tar, members
from hubless.formats.streams import content_ending, open_bytes

BLOCK_BYTES = 1 << 18
ROWS_PER_BATCH = 256
DUMP_START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki\b")
DUMP_LANGUAGE = re.compile(rb"""<mediawiki\b[^>]*\bxml:lang=["']([\w-]+)""")
EXTRACTED_TAG = re.compile(rb'\s*(<doc id="|</doc>)')
JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_TEXT_TYPE = re.compile(r"(large_|dictionary<values=)*string")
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
    blocks = _blocks(partial(open_bytes, path))
    head = next(blocks, b"")
    if head.startswith(b"PAR1"):
        return Shard("Parquet", _parquet_texts(path, column))
    blocks = chain([head], blocks)
    if DUMP_START.match(markup := head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")):
        from hubless.formats.sources.wikipedia import article_paragraphs

        stated = DUMP_LANGUAGE.search(markup)
        language = stated[1].decode() if stated else None
        return Shard("a dump", article_paragraphs(blocks, path), False, language)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    blocks = _in_utf8(blocks, encoding, path) if encoding else blocks
    head = next(blocks).removeprefix(codecs.BOM_UTF8)
    blocks = chain([head], blocks)
    if JSON_START.match(head) or content_ending(path) in (".jsonl", ".ndjson"):
        return Shard("JSON Lines", _json_texts(blocks, column, path))
    lines = _lines(blocks, str(path))
    if POLYGLOT_ARTICLE.match(head):
        return Shard("Polyglot's text", _polyglot_sentences(lines), True)
    if EXTRACTED_TAG.match(head):
        prose = (html.unescape(line.decode()) for line in lines if not EXTRACTED_TAG.match(line))
        return Shard("WikiExtractor's text", prose, False)
    return Shard("plain text", map(bytes.decode, lines))


def _parquet_texts(path: Path, column: str) -> Iterator[str]:
    from hubless.formats.artefacts import open_parquet  # The Snakefile imports this module too.

    with open_parquet(path) as parquet:
        texts = [one.name for one in parquet.schema_arrow if _TEXT_TYPE.match(str(one.type))]
        if column not in texts:
            raise InputError(f"{path}: {unknown('column of text', column, texts)} Set `column`.")
        for batch in parquet.iter_batches(ROWS_PER_BATCH, columns=[column], use_threads=False):
            yield from filter(None, batch[column].to_pylist())


def _json_texts(blocks: Iterable[bytes], column: str, path: Path) -> Iterator[str]:
    rest, number = b"", 0
    for block in chain(blocks, [b"\n"]):
        *lines, rest = (rest + block).split(b"\n")
        for line in lines:
            number += 1
            try:
                if text := line.strip() and json.loads(line)[column]:
                    yield str.encode(text, errors="replace").decode()  # less half characters
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {number:,}: is not a JSON object with a text under {column!r}. "
                    "Give an object a line, and name its field in `column`."
                ) from error


def _in_utf8(blocks: Iterable[bytes], encoding: str, path: Path) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(blocks, encoding))
        yield b""
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path}: is not {encoding} text. Correct `encoding`.") from error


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
                    "is not tokenised text. Put a space between words, or a passage on each line."
                )
        whole, rest = text[:end], text[end:]
        try:
            whole.decode()
        except UnicodeDecodeError as error:
            line_number += whole.count(b"\n", 0, error.start)
            raise InputError(
                f"{place}, line {line_number:,}: is not UTF-8 text. Save the corpus as UTF-8, or "
                "set `encoding`."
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


def _polyglot_sentences(lines: Iterable[bytes]) -> Iterator[str]:
    """Drop the lines that number the articles, and use lower case as the dictionaries do."""
    return (line.decode().lower() for line in lines if not POLYGLOT_ARTICLE.match(line))
