"""Records in XML, as a stream of entries: PubMed's and EndNote's, and what DBLP's shares."""

import io
from collections.abc import Iterator
from typing import Any

from lxml import etree

from hubless.errors import InputError
from hubless.formats.records.headings import ENDNOTE_XML, PUBMED_XML, Headings
from hubless.formats.records.papers import Paper, make_paper
from hubless.formats.records.tagged import marked_names, medline_paper
from hubless.formats.streams import StrPath
from hubless.progress import report

REPORT_ENTRIES = 200_000


def read_pubmed(path: StrPath, stream: io.BufferedReader) -> Iterator[Paper]:
    """Each entry is turned into the tags of MEDLINE's text, which has the same fields."""
    for entry in elements(path, stream, ("PubmedArticle", "PubmedBookArticle")):
        tags = [[tag, text] for tag, text in _fields(entry, PUBMED_XML).items()]
        for author in entry.xpath(".//AuthorList[not(@Type='editors')]/Author[not(@ValidYN='N')]"):
            if group := first_text(author, "CollectiveName"):
                tags.append(["CN", group])
            else:
                name = first_text(author, "LastName"), first_text(author, "ForeName", "Initials")
                tags.append(["FAU", ", ".join(filter(None, name))])
            tags += [["AD", text_of(one)] for one in author.iter("Affiliation")]
            tags += [["AUID", f"{i.get('Source')} {text_of(i)}"] for i in author.iter("Identifier")]
        yield medline_paper(tags)


def read_endnote(path: StrPath, stream: io.BufferedReader) -> Iterator[Paper]:
    for entry in elements(path, stream, ("record",)):
        names = list(map(text_of, entry.iterfind("contributors/authors/author")))
        yield make_paper(marked_names(names), _fields(entry, ENDNOTE_XML))


def _fields(entry: Any, paths: Headings) -> dict[str, str]:
    found = {
        field: ["; ".join(map(text_of, entry.iterfind(path))) for path in options]
        for field, options in paths.items()
    }
    return {field: next(filter(None, texts)) for field, texts in found.items() if any(texts)}


def elements(path: StrPath, stream: Any, tags: tuple[str, ...], dtd: Any = None) -> Iterator[Any]:
    """Yield each element of these tags. No other file is read, but for what `dtd` resolves."""
    options = {"no_network": True, "remove_comments": True, "remove_pis": True}
    events = etree.iterparse(
        stream, tag=tags, load_dtd=bool(dtd), resolve_entities=bool(dtd), **options
    )
    if dtd:
        events.resolvers.add(dtd)
    try:
        for count, (_, element) in enumerate(events, 1):
            yield element
            element.clear()
            for done in (element, *element.iterancestors()):
                while done.getprevious() is not None:
                    del done.getparent()[0]
            if count % REPORT_ENTRIES == 0:
                report(f"Reading {path}", count)
    except etree.LxmlError as error:
        line = max(getattr(error, "lineno", None) or 1, 1)
        hint = ' Named entities need <!DOCTYPE dblp SYSTEM "dblp.dtd"> at the top.' * bool(dtd)
        raise InputError(
            f"{path}, line {line}: is cut off or not well-formed XML "
            f"({getattr(error, 'msg', error)}). Download it again.{hint}"
        ) from error


def text_of(element: Any) -> str:
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def first_text(entry: Any, *tags: str) -> str | None:
    texts = (text_of(child) for tag in tags for child in entry.iterchildren(tag))
    return next(filter(None, texts), None)
