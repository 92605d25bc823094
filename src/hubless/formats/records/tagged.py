"""Exports with a field a line: RIS, EndNote's, Web of Science's, and MEDLINE."""

import re
from collections.abc import Iterator
from itertools import chain

import rispy

from hubless.errors import InputError
from hubless.formats.records.attribution import EMAIL, ORCID, Values
from hubless.formats.records.bylines import as_organisation
from hubless.formats.records.headings import MEDLINE, REFER, RIS, WEB_OF_SCIENCE, Headings
from hubless.formats.records.papers import AUTHOR_FIELDS, Paper, gather, make_paper
from hubless.formats.streams import StrPath

# Text pasted from a web page or a word processor has other spaces and dashes.
_LOOSE_TAG = re.compile(r"^([A-Z][A-Z0-9])\s{1,3}[-–](?:\s|$)")
_REFER_FIELD = re.compile(r"(?ms)^%(\S)\s(.*?)(?=^%|\Z)")
_MEDLINE_LINE = re.compile(r"([A-Z]{2,4})\s{0,2}[-–](?:\s|$)")


def read_ris(path: StrPath, lines: list[str]) -> Iterator[Paper]:
    lines = [_LOOSE_TAG.sub(r"\1  - ", line.lstrip("\ufeff")) for line in lines]
    for tags in _parse(path, lines, rispy.RisParser, "TY  - ", RIS):
        authors = next(filter(None, map(tags.get, RIS["authors"])), [])
        names = marked_names([name.strip() for line in authors for name in line.split(";")])
        # The addresses are the paper's, in no order of its authors.
        fields = gather({tag: " ".join(texts) for tag, texts in tags.items()}, RIS)
        if len(tags.get("AD", ())) > 1:
            fields["affiliation"] = ", ".join(tags["AD"]).replace(";", ",")
        yield make_paper(names, fields)


def marked_names(names: list[str]) -> list[str]:
    """EndNote marks an organisation by a comma at its end."""
    return [as_organisation(n[:-1]) if n.find(",") == len(n) - 1 > 0 else n for n in names]


def read_refer(path: StrPath, lines: list[str]) -> Iterator[Paper]:
    """EndNote's `.enw`, in which each entry starts with its type, `%0`."""
    for entry in re.split(r"(?m)^\ufeff?%0\s", "\n".join(lines))[1:]:
        tags = [(tag, " ".join(text.split())) for tag, text in _REFER_FIELD.findall(entry)]
        names = marked_names([text for tag, text in tags if tag == "A"])
        yield make_paper(names, gather(dict(reversed(tags)), REFER))


def read_web_of_science(path: StrPath, lines: list[str]) -> Iterator[Paper]:
    lines = [line.lstrip("\ufeff") for line in lines]
    for tags in _parse(path, lines, rispy.WokParser, "PT ", WEB_OF_SCIENCE):
        names = next(filter(None, map(tags.get, WEB_OF_SCIENCE["authors"])), [])
        groups = chain.from_iterable(tags.get(tag, ()) for tag in WEB_OF_SCIENCE["organisations"])
        fields = gather({tag: " ".join(texts) for tag, texts in tags.items()}, WEB_OF_SCIENCE)
        yield make_paper([*names, *map(as_organisation, groups)], fields)


def _parse(
    path: StrPath, lines: list[str], parser: type[rispy.RisParser], start: str, headings: Headings
) -> Iterator[dict[str, list[str]]]:
    """Yield each entry's lines by tag. rispy alone would not report an entry with no end."""
    opened = None
    for number, line in enumerate([*lines, start], 1):
        if line.startswith(start):
            if opened:
                raise InputError(
                    f"{path}, line {opened}: this entry is cut off, with no line ER at its end. "
                    "Export the file again, or remove the entry."
                )
            opened = number
        elif opened and line.rstrip(" -") == "ER":
            tags = list(chain.from_iterable(headings.values()))
            (entry,) = parser(
                mapping={tag: tag for tag in [parser.START_TAG, *tags]},
                list_tags=tags,
                delimiter_tags_mapping={},
                skip_unknown_tags=True,
            ).parse_lines(iter(filter(str.strip, lines[opened - 1 : number])))
            yield {tag: list(filter(None, entry[tag])) for tag in tags if tag in entry}
            opened = None


def read_medline(path: StrPath, lines: list[str]) -> Iterator[Paper]:
    """An author's address and ORCID follow the name, an order that Biopython's reader loses."""
    entry: list[list[str]] = []
    for line in lines:
        if tag := _MEDLINE_LINE.match(line := line.lstrip("\ufeff")):
            if tag[1] == "PMID" and entry:
                yield medline_paper(entry)
                entry = []
            entry.append([tag[1], line[tag.end() :]])
        elif entry:
            entry[-1].append(line)
    yield medline_paper(entry)


def medline_paper(entry: list[list[str]]) -> Paper:
    tags: dict[str, str] = {}
    authors: list[dict[str, str]] = []
    author: dict[str, str] = {}
    before = ""
    for tag, *lines in entry:
        text = " ".join(" ".join(lines).split())
        if tag in ("FAU", "CN") or (tag == "AU" and before != "FAU"):
            # Older entries have one address, the first author's, above the names.
            author = {} if authors else author
            author["name"] = as_organisation(text) if tag == "CN" else text
            authors.append(author)
        elif tag in ("FIR", "IR", "FED", "ED"):  # investigators and editors, who are no authors
            author = {}
        elif tag == "AD":
            address = re.sub(r"(Electronic address: )?$", "", EMAIL.split(text)[0]).strip(" .")
            author["affiliation"] = "; ".join(filter(None, [author.get("affiliation"), address]))
            if email := EMAIL.search(text):
                author.setdefault("email", email[0])
        elif tag == "AUID" and "ORCID" in text.upper() and (orcid := ORCID.search(text)):
            author["orcid"] = "-".join(orcid.groups()).upper()
        else:
            tags[tag] = f"{tags[tag]}; {text}" if tag in tags else text
        before = tag
    fields = gather(tags, MEDLINE)
    # MEDLINE ends every title with a full stop, and brackets one that it has translated.
    fields["title"] = re.sub(r"^\[(.*)\]$", r"\1", fields.get("title", "").removesuffix("."))
    own: dict[str, Values] = {f: [one.get(f) or None for one in authors] for f in AUTHOR_FIELDS}
    return make_paper([one["name"] for one in authors], fields)._replace(own=own)
