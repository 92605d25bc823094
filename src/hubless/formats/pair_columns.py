"""Where the pairs stand in a table: as its header says, or else in its first two columns."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from hubless.errors import InputError, warn
from hubless.formats.items import simplify
from hubless.formats.keys import KeyIndex
from hubless.formats.tables import INDEX_HEADING, SAMPLE_LINES, Row, choose_separator, split_rows

TITLE_ROWS = 10
# Words that name the source's column and the target's. The first set of each always does.
_SOURCE = {"source", "src", "quelle"}, {"query", "qid", "topic"}
_TARGET = (
    {"target", "tgt", "trg", "ziel", "cible"},
    {"corpus", "doc", "docid", "docno", "document", "did", "passage", "pid"},
    {"label"},
)
# Headings of grades. The second kind also heads other things, and so counts only above numbers.
_GRADE = re.compile(r"rel|.*(relevan|grade|judg).*")
_MAYBE_GRADE = re.compile(r"(?!.*id$).*(score|label|rating|match|duplicate|gold|truth).*")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_HEADINGS = """
    question answer from to left right word words wort mot translation translations term
    übersetzung traduction token key id no name class lang language old new original column col
    image caption text ar arabic cs czech čeština da danish de german deutsch allemand el greek
    en english englisch anglais es spanish español fi finnish fr french français he hebrew hi
    hindi hu hungarian it italian italiano ja japanese 日本語 ko korean nl dutch pl polish pt
    portuguese ru russian русский sv swedish tr turkish uk ukrainian vi vietnamese zh chinese
"""
_KNOWN_HEADINGS = set(_HEADINGS.split()).union(*_SOURCE, *_TARGET)
_WHOLE = re.compile(r"-?\d+(\.0+)?")


class Side(NamedTuple):
    keys: KeyIndex
    heading: str | None = None  # of the keys, in the table of their vectors


class PairColumns(NamedTuple):
    source: int
    target: int
    grade: int | None = None  # in judgements of relevance, where 0 marks what is no pair


def split_pairs(
    path: object, lines: list[str], sides: Sequence[Side]
) -> tuple[list[str], list[Row]]:
    """Return the header, which may be empty, and the rows below it."""
    has_keys = any(len(side.keys) for side in sides)

    def is_known(word: str) -> bool:
        return any(side.keys.find(word.strip(" ")) is not None for side in sides)

    def merit(separator: str, rows: list[Row]) -> tuple[int, int]:
        split = [cells for _, cells in rows if any(cells[1:])]
        known = sum(any(map(is_known, cells[:3])) for cells in split)
        weight = 1 if separator == " " else 2  # as spaces also split titles and phrases
        return weight * known, weight * len(split)

    def respace(line: int, cells: list[str]) -> list[str]:
        """Lists joined together may differ, as MUSE's do: some have tabs, and some spaces."""
        words = re.findall("[^ ]+", cells[0]) if separator == "\t" and len(cells) == 1 else []
        may_be_title = line <= TITLE_ROWS and not all(map(is_known, words))
        return words if len(words) == 2 and not may_be_title else cells

    separator, _ = choose_separator(lines[:SAMPLE_LINES], "\t;, ", merit)
    is_own = bool(lines) and lines[0].startswith(f"query{separator}rank{separator}label")
    split = split_rows("", lines, separator, words=0 if is_own else 2, padded=not is_own)
    rows = [Row(line, respace(line, cells)) for line, cells in split]
    rows = rows[_count_titles(rows, separator) :]
    for index, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        header, below = [cell.strip(" \t") for cell in cells], rows[index + 1 :][:SAMPLE_LINES]
        is_named = None not in _named_sides(header, sides, certain=True)
        is_pair = any(_fits(header, *order, sides) for order in ((0, 1), (1, 0)))
        has_numbers = any(_is_numbered(below, at) for at in range(len(header)))
        above_numbers = has_numbers and not any(is_known(c) or _WHOLE.match(c) for c in header)
        looks_so = _is_header(header) or None not in _named_sides(header, sides, certain=False)
        if is_named or (not is_pair and (above_numbers or looks_so)):
            if not (has_keys or is_named or header[2:]):
                warn(f"{path}: {header} is taken for a header. If it is a pair, give the keys.")
            # R's `write.table` numbers the rows, and gives that column no heading.
            lacks_first = _is_numbered(below, 0) and len(below[0].cells) == len(header) + 1
            return [""] * lacks_first + header, rows[index + 1 :]
        if not has_keys or any(map(is_known, header[:2])):
            break
    return [], rows


def find_columns(
    path: object, header: list[str], rows: list[Row], sides: Sequence[Side]
) -> PairColumns:
    sample = rows[:SAMPLE_LINES]
    width = max((at + 1 for _, cells in sample for at, cell in enumerate(cells) if cell), default=0)
    if not header and width == 4 and _is_numbered(sample, 3) and _all(sample, 1, r"Q0|\d(\.\d)?"):
        return PairColumns(0, 2, 3)  # TREC's: query, round, document, grade
    if not header and width == 6 and _all(sample, 1, "Q0"):
        return PairColumns(0, 2)  # a TREC run
    names = [name.lower() for name in header] + [""] * (width - len(header))
    grades = [
        [grade_of("".join(c[at : at + 1])) for _, c in sample] for at in range(min(width, 20))
    ]
    graded = [at for at, column in enumerate(grades) if at > 1 and set(column) <= {*range(-9, 11)}]
    named = [
        at
        for at, column in enumerate(grades)
        if _GRADE.fullmatch(names[at])
        or (_MAYBE_GRADE.fullmatch(names[at]) and 2 * column.count(None) < len(column))
    ]
    source, target = _named_sides(header, sides, certain=False)
    if source is None or target is None:
        free = [at for at in range(max(width, 2)) if at not in (named if header else graded)]
        orders = [
            (left, right)
            for left, right in permutations(free[:10], 2)
            if source in (None, left) and target in (None, right)
            if left < right or (source, target) != (None, None)
        ]
        source, target = _by_vocabulary(path, header, sample, orders or [(0, 1)], sides)
    others = [at for at in range(width) if at not in (source, target)]
    if "rank" in names:  # the output of a search, whose scores are no grades
        return PairColumns(source, target)
    if named := [at for at in named if at in others]:
        return PairColumns(source, target, max(named, key=lambda at: at in graded))
    for at in set(graded).intersection(others):
        if len({(grade_of(cells[at]) or 0) > 0 for _, cells in rows if cells[at:]}) > 1:
            if header or width > 3:
                raise InputError(
                    f"{path}: the zeros in column {at + 1} may mark rows that are no pairs. Head "
                    "that column `relevance` if they do, and otherwise remove it."
                )
            return PairColumns(source, target, at)
    return PairColumns(source, target)


def grade_of(cell: str) -> float | None:
    try:
        return grade if math.isfinite(grade := float(cell.replace(",", "."))) else None
    except ValueError:
        return _TRUTH.get(cell.strip().lower())


def _by_vocabulary(
    path: object,
    header: list[str],
    rows: list[Row],
    orders: list[tuple[int, int]],
    sides: Sequence[Side],
) -> tuple[int, int]:
    """Keys may be numbers, so a first column of numbers may hold keys or count the rows."""
    has_index = bool(header) and bool(
        INDEX_HEADING.fullmatch(header[0]) or header[0].lower() == "id"
    )
    if len(orders) == 1 or not (has_index or _is_numbered(rows, 0) or orders[0] != (0, 1)):
        return orders[0]
    fits = [sum(_fits(cells, *order, sides) for _, cells in rows) for order in orders]
    likely = [order for order, count in zip(orders, fits, strict=True) if 2 * count >= max(fits)]
    first = [cells[0].strip() for _, cells in rows]
    counts = _is_numbered(rows, 0) and first == [
        str(int(float(first[0])) + n) for n in range(len(first))
    ]
    if has_index or (header and counts):
        likely = [order for order in likely if order[0]] or likely
    elif not (header or counts) and max(fits) and (0, 1) in likely:
        return 0, 1
    if likely[1:]:
        raise InputError(
            f"{path}: several of its columns may hold keys or number the rows. Head the two "
            "columns of keys `source` and `target`, or give source_keys and target_keys."
        )
    return likely[0]


def _fits(cells: list[str], left: int, right: int, sides: Sequence[Side]) -> bool:
    return len(cells) > max(left, right) and all(
        side.keys.find(cells[at].strip(" \t")) is not None
        for side, at in zip(sides, (left, right), strict=True)
    )


def _count_titles(rows: list[Row], separator: str) -> int:
    """Titles are the first rows that fill one cell; or, split at spaces, unlike any row below."""
    widths = [sum(map(bool, row.cells)) for row in rows[:SAMPLE_LINES]]
    below = set(widths[min(TITLE_ROWS, len(widths) // 2) :])
    for index, width in enumerate(widths[:TITLE_ROWS]):
        if width > 1 and (separator != " " or width in below or width == 2):
            return index
    return 0


def _named_sides(header: list[str], sides: Sequence[Side], certain: bool) -> list[int | None]:
    """The column headed as each side's keys are, or by a word for that side."""
    found: list[int | None] = []
    for side, other, names in zip(sides, sides[::-1], (_SOURCE, _TARGET), strict=True):
        own = [
            at for at, c in enumerate(header) if simplify(c) == simplify(side.heading or "") != ""
        ]
        usual = ([at for at, c in enumerate(header) if n & _heading_words(c)] for n in names)
        ways = [own * (side.heading != other.heading), *usual][: 2 if certain else None]
        found.append(next((way[0] for way in ways if len(way) == 1 and way[0] not in found), None))
    # Alone, a word such as `label` may be the heading of either side, or of grades.
    return found if None not in found or certain else _named_sides(header, sides, certain=True)


def _is_header(cells: list[str]) -> bool:
    if len(cells) > 2 and INDEX_HEADING.fullmatch(cells[0]):
        return bool(cells[1] and cells[2])
    return len(cells) > 1 and cells[0] != cells[1] and all(map(_heading_words, cells[:2]))


def _is_numbered(rows: list[Row], column: int) -> bool:
    return _all(rows, column, _WHOLE.pattern)


def _all(rows: list[Row], column: int, pattern: str) -> bool:
    cells = ("".join(cells[column : column + 1]).strip() for _, cells in rows)
    return bool(rows) and all(re.fullmatch(pattern, cell, re.IGNORECASE) for cell in cells)


def _heading_words(cell: str) -> set[str]:
    """The usual words in a heading such as `German word` or `word_2`. Empty for any other cell."""
    spaced = re.sub(r"(?<=[a-z])I[dD]$", " id", unicodedata.normalize("NFC", cell))
    words = set(re.findall(r"[^\W\d_]+", spaced.lower()))
    return words & _KNOWN_HEADINGS if all(len(w) < 2 for w in words - _KNOWN_HEADINGS) else set()
