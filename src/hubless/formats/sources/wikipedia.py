"""The running text of the articles in a MediaWiki XML dump."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from hubless.errors import InputError

ARTICLE_NAMESPACE = "0"
# Links into these put a picture or a category on the page, and no words. Each language has its
# own names for them, besides the English ones.
HIDDEN_NAMESPACES = {"6": "file", "14": "category"}
NOT_PROSE_TAGS = {
    *("ref", "references", "table", "gallery", "imagemap", "timeline", "graph", "mapframe"),
    *("math", "chem", "ce", "hiero", "score", "code", "pre", "source", "syntaxhighlight"),
}
# Footnotes are most of the markup, and dropping them unparsed halves the time.
_FOOTNOTE = re.compile(r"<ref\b[^<>]*(?<!/)>[^<]*</ref>")
# The parser misses a table that is indented, or that a template such as {{end}} closes.
_TABLE_START = re.compile(r"[\s:]*\{\|")
_TABLE_END = re.compile(r"\s*(\|\}(?!\})|\{\{\s*([\w -]*[ -])?end\s*\}\})", re.IGNORECASE)
_LEFT_OVER = re.compile(r"'{2,}|__[A-Z]+__")
_SURROGATE = re.compile(rb"&#x[Dd][89A-Fa-f][0-9A-Fa-f]{2};")
_PICTURE = re.compile(r".*:.*\.(jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf)\s*", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")


def article_paragraphs(blocks: Iterable[bytes], path: Path) -> Iterator[str]:
    """Yield paragraphs free of markup, leaving out redirects, talk pages and the like."""
    hidden = {"image", *HIDDEN_NAMESPACES.values()}
    for element in _top_elements(blocks, path):
        for namespace in element.iterfind("{*}namespaces/{*}namespace"):
            if namespace.get("key") in HIDDEN_NAMESPACES and namespace.text:
                hidden.add(namespace.text.lower())
        is_article = element.findtext("{*}ns") == ARTICLE_NAMESPACE
        if is_article and element.find("{*}redirect") is None:
            markup = _FOOTNOTE.sub("", element.findtext("{*}revision/{*}text", ""))
            # Bold and italics are often left open, which would upset the parse of all that follows.
            page = mwparserfromhell.parse("\n".join(_outside_tables(markup)), skip_style_tags=True)
            yield from _LEFT_OVER.sub("", "".join(_prose(page, hidden))).split("\n")


def _outside_tables(markup: str) -> Iterator[str]:
    """Yield the lines that are in no table. A heading ends a table that was left open."""
    depth = 0
    for line in markup.split("\n"):
        if _TABLE_START.match(line):
            depth += 1
        elif depth and (end := _TABLE_END.match(line)):
            depth, line = depth - 1, line[end.end() :]
        elif line.startswith("=="):
            depth = 0
        if not depth:
            yield line


def _prose(code: Wikicode, hidden: set[str]) -> Iterator[str]:
    """What a reader sees as running text. `strip_code` would keep footnotes, tables and files."""
    for node in code.nodes:
        if isinstance(node, Text):
            yield node.value
        elif isinstance(node, Template):  # such as {{ndash}}, which stands between two words
            yield " "
        elif isinstance(node, HTMLEntity):
            yield html.unescape(str(node))
        elif isinstance(node, Wikilink):
            if _is_visible(node, hidden):
                yield from _prose(node.text or node.title, hidden)
        elif isinstance(node, Heading | ExternalLink) and node.title:
            yield from _prose(node.title, hidden)
        elif isinstance(node, Tag):
            if node.self_closing:  # a line break, or the mark of an item in a list
                yield " "
            elif str(node.tag).strip().lower() not in NOT_PROSE_TAGS:
                yield from _prose(node.contents, hidden)


def _is_visible(link: Wikilink, hidden: set[str]) -> bool:
    prefix, colon, _ = (title := str(link.title)).partition(":")
    is_translation = link.text is None and _OTHER_LANGUAGE.fullmatch(prefix)
    return not colon or not (
        prefix.strip().lower() in hidden or is_translation or _PICTURE.fullmatch(title)
    )


def _without_surrogates(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Remove references to surrogates, which are invalid XML and would stop the parser."""
    rest = b""
    for block in blocks:
        block = _SURROGATE.sub(b" ", rest + block)
        yield block[:-7]
        rest = block[-7:]  # which may be the start of one
    yield rest


def _top_elements(blocks: Iterable[bytes], path: Path) -> Iterator[Element]:
    """Yield the site's description and then each page, in constant memory, unlike gensim."""
    parser: XMLPullParser = XMLPullParser(events=("start", "end"))
    open_elements: list[Element] = []
    try:
        for block in _without_surrogates(blocks):
            parser.feed(block)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                if event == "start":
                    open_elements.append(element)
                    continue
                open_elements.pop()
                if len(open_elements) == 1:
                    open_elements[0].remove(element)
                    yield element
        parser.close()
    except ParseError as error:
        raise InputError(
            f"{path}: the dump is cut off or damaged ({error}). Delete it and fetch it again, or "
            "put a whole copy in its place."
        ) from error
