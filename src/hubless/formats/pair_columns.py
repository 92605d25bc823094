"""Where the pairs stand in a table. Two columns give little to go by, so vocabularies settle it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats.inputs import is_frame
from hubless.formats.keys import KeyIndex
from hubless.formats.tables import INDEX_HEADING, Row, choose_separator, split_rows

SAMPLE_LINES = 2000
TITLE_ROWS = 10
_SOURCE = {"source", "src", "quelle"}
_TARGET = {"target", "tgt", "trg", "ziel", "cible"}
_HEADINGS = """
    query question label from to left right word words wort mot translation translations term
    übersetzung traduction token key id name class lang language old new original column col
    corpus doc document passage answer image caption text ar arabic cs czech čeština da danish
    de german deutsch allemand el greek en english englisch anglais es spanish español fi finnish
    fr french français he hebrew hi hindi hu hungarian it italian italiano ja japanese 日本語
    ko korean nl dutch pl polish pt portuguese ru russian русский sv swedish tr turkish
    uk ukrainian vi vietnamese zh chinese
"""
_KNOWN_HEADINGS = _SOURCE | _TARGET | set(_HEADINGS.split())


class PairColumns(NamedTuple):
    rows: list[Row]  # those below any title and header
    source: int
    target: int
    relevance: int | None = None  # in judgements of relevance, where 0 marks what is no pair


def find_pairs(path: object, lines: list[str], source: KeyIndex, target: KeyIndex) -> PairColumns:
    has_keys = bool(len(source) or len(target))

    def is_known(word: str) -> bool:
        return source.find(word) is not None or target.find(word) is not None

    def is_pair(cells: list[str]) -> bool:
        either_way = (cells[:2], cells[1::-1]) if cells[1:] else ()
        return any(None not in (source.find(a), target.find(b)) for a, b in either_way)

    def merit(separator: str, rows: list[Row]) -> tuple[int, int]:
        split = [cells for _, cells in rows if cells[1:]]
        known = sum(any(is_known(cell.strip(" ")) for cell in cells[:3]) for cells in split)
        weight = 1 if separator == " " else 2  # as spaces also split titles and phrases
        return weight * known, weight * len(split)

    def respace(line: int, cells: list[str]) -> list[str]:
        """Lists joined together may differ, as MUSE's do: some have tabs, and some spaces."""
        words = re.findall("[^ ]+", cells[0]) if separator == "\t" and len(cells) == 1 else []
        may_be_title = line <= TITLE_ROWS and not all(map(is_known, words))
        return words if len(words) == 2 and not may_be_title else cells

    def count_pairs(left: int, right: int) -> int:
        return sum(
            is_pair(c[left : left + 1] + c[right : right + 1]) for _, c in rows[:SAMPLE_LINES]
        )

    separator, _ = choose_separator(lines[:SAMPLE_LINES], "\t;, ", merit)
    rows = [
        Row(line, [cell.strip(" \t") for cell in respace(line, cells)])
        for line, cells in split_rows("", lines, separator, words=2, padded=True)
    ]
    rows = rows[_count_titles(rows, separator) :]
    header: list[str] = []
    for index, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        looks_so = _is_header(cells) or _lacks_first_heading(cells, rows[index + 1 :])
        if _named_sides(cells) or (looks_so and not is_pair(cells)):
            if not (has_keys or _named_sides(cells) or cells[2:]):
                warn(f"{path}: {cells} is taken for a header. If it is a pair, give the keys.")
            header, rows = [cell.lower() for cell in cells], rows[index + 1 :]
            break
        if not has_keys or any(map(is_known, cells[:2])):
            break
    if judgements := _as_judgements(header, rows):
        return judgements
    sides = _named_sides(header)
    left, right = sides or (0, 1)
    has_index = len(header) > 2 and _is_index(header[0])
    if _lacks_first_heading(header, rows) or (
        not sides and (has_index or _starts_with_numbers(rows))
    ):
        plain, shifted = count_pairs(left, right), count_pairs(left + 1, right + 1)
        if not (has_keys or has_index):
            raise InputError(
                f"{path}: its first column may hold keys or number the rows. Give source_keys and "
                "target_keys, or head the two columns `source` and `target`."
            )
        # Keys may be row numbers too, so the header decides where both readings fit.
        if shifted > plain or (has_index and 2 * shifted >= plain):
            return PairColumns(rows, left + 1, right + 1)
    return PairColumns(rows, left, right)


def pairs_in_memory(pairs: Any) -> PairColumns:
    """The columns of a frame, or of any rows of two keys."""
    header, rows = [], []
    if is_frame(pairs):
        header = [str(name).lower() for name in pairs.columns]
        pairs = zip(*(pairs[name] for name in pairs.columns), strict=True)
    elif isinstance(pairs, Mapping):
        pairs = pairs.items()
    for number, row in enumerate(pairs if isinstance(pairs, Iterable) else [pairs], 1):
        cells = row if isinstance(row, tuple | list | np.ndarray) else [row]
        rows.append(Row(number, ["" if _is_missing(cell) else str(cell) for cell in cells]))
    if judgements := _as_judgements(header, rows):
        return judgements
    if len(header) > 2 and not _named_sides(header):
        raise InputError("pairs: has more than two columns. Name two of them source and target.")
    return PairColumns(rows, *(_named_sides(header) or (0, 1)))


def _is_missing(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")


def _as_judgements(header: list[str], rows: list[Row]) -> PairColumns | None:
    """The columns of BEIR's or TREC's judgements of relevance, if the table is either."""
    if header == ["query-id", "corpus-id", "score"]:
        return PairColumns(rows, 0, 1, 2)
    sample = [cells for _, cells in rows[:SAMPLE_LINES]]
    if sample and all(len(c) == 4 and c[1] in ("0", "Q0") and _is_whole(c[3]) for c in sample):
        return PairColumns(rows, 0, 2, 3)
    return None


def _count_titles(rows: list[Row], separator: str) -> int:
    """Titles are the first rows that fill one cell; or, split at spaces, unlike any row below."""
    widths = [sum(map(bool, row.cells)) for row in rows[:SAMPLE_LINES]]
    below = set(widths[min(TITLE_ROWS, len(widths) // 2) :])
    for index, width in enumerate(widths[:TITLE_ROWS]):
        if width > 1 and (separator != " " or width in below or width == 2):
            return index
    return 0


def _named_sides(cells: list[str]) -> tuple[int, int] | None:
    """The columns headed source and target. No list has those as a pair, though both are words."""
    sources, targets = (
        [column for column, cell in enumerate(cells) if side & _heading_words(cell)]
        for side in (_SOURCE, _TARGET)
    )
    named = len(sources) == len(targets) == 1 and sources != targets
    return (sources[0], targets[0]) if named else None


def _is_header(cells: list[str]) -> bool:
    if len(cells) > 2 and _is_index(cells[0]):
        return bool(cells[1] and cells[2])
    return len(cells) > 1 and cells[0] != cells[1] and all(map(_heading_words, cells[:2]))


def _is_index(heading: str) -> bool:
    return heading.lower() == "id" or bool(INDEX_HEADING.fullmatch(heading))


def _lacks_first_heading(cells: list[str], below: list[Row]) -> bool:
    """R's `write.table` numbers the rows, and gives that column no heading."""
    return _starts_with_numbers(below) and len(below[0].cells) == len(cells) + 1


def _starts_with_numbers(rows: list[Row]) -> bool:
    return bool(rows) and all(c[2:] and _is_whole(c[0]) for _, c in rows[:SAMPLE_LINES])


def _is_whole(cell: str) -> bool:
    return cell.removeprefix("-").isdecimal()


def _heading_words(cell: str) -> set[str]:
    """The usual words in a heading such as `German word` or `word_2`. Empty for any other cell."""
    words = set(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", cell).lower()))
    return words & _KNOWN_HEADINGS if all(len(w) < 2 for w in words - _KNOWN_HEADINGS) else set()
