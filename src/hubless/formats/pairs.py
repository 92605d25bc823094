"""A list of pairs, such as a bilingual dictionary, as rows of two spaces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from hubless.errors import InputError, warn
from hubless.formats import limits
from hubless.formats.inputs import is_frame, is_path
from hubless.formats.keys import KeyIndex
from hubless.formats.pair_columns import Side, find_columns, grade_of, split_pairs
from hubless.formats.rows import cell_text, typed_rows
from hubless.formats.streams import StrPath, read_whole
from hubless.formats.tables import Row, unguard
from hubless.formats.text import decode, lines_of, read_list
from hubless.formats.workbooks import open_content

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][a-z]+)*")


class Pairs(NamedTuple):
    """The distinct pairs whose words both have vectors, in the order of the file."""

    source: np.ndarray
    target: np.ndarray
    total: int  # distinct pairs in the file, with vectors or not
    total_queries: int  # distinct source words in the file
    gains: np.ndarray = np.empty(0)  # for nDCG: each pair's grade, or 1


def read_pairs(
    path: Any,
    source_keys: Sequence[str] = (),
    target_keys: Sequence[str] = (),
    *,
    languages: tuple[str, str] | None = None,
    swap: bool = False,
    encoding: str | None = None,
) -> list[tuple[str, str]]:
    """Read pairs of keys, such as a bilingual dictionary or BEIR's or TREC's relevance judgements.

    Parameters
    ----------
    path : str, path, frame or list of pairs
        A table with a source key and a target key in each row. Judgements of 0 are left out.
    source_keys, target_keys : list of str, optional
        The keys of the two spaces. They settle whether a first row such as `es it` is a header or
        a pair, and whether a first column of numbers holds keys.
    languages : (str, str), optional
        For rows such as `en dog fr chien`: the source language and the target language.
    swap : bool
        Take the second column as the source.
    encoding : str, optional
        The encoding of a file that is not UTF-8.

    Returns
    -------
    list of (str, str)
        The distinct pairs, in the order of the table.

    Examples
    --------
    >>> ("Hund", "dog") in hubless.read_pairs("examples/words/test.tsv")
    True
    """
    sides = [Side(KeyIndex(keys)) for keys in (source_keys, target_keys)]
    return list(_read_keys(path, sides, languages, swap, encoding))


def _read_keys(
    table: Any,
    sides: list[Side],
    languages: tuple[str, str] | None = None,
    swap: bool = False,
    encoding: str | None = None,
) -> dict[tuple[str, str], float]:
    """The pairs, each with its grade."""
    path = table if is_path(table) else "pairs"
    header, rows = _read_file(table, sides, encoding) if is_path(table) else _as_rows(table)
    if _names_languages(rows):
        order = -1 if swap and not languages else 1
        words = [(pair[::order], 1.0) for pair in _pick_languages(path, rows, languages)]
    else:
        words = _pick_columns(path, header, rows, sides, swap)
    return {(_as_key(a, sides[0]), _as_key(b, sides[1])): grade for (a, b), grade in words}


def _read_file(
    path: StrPath, sides: list[Side], encoding: str | None
) -> tuple[list[str], list[Row]]:
    with open_content(path) as stream:
        if (typed := typed_rows(path, stream, encoding, bare="")) is None:
            text = decode(path, read_whole(path, stream, limits.MAX_LIST_BYTES), encoding)
            return split_pairs(path, list(lines_of(path, [text])), sides)
        rows = list(typed)
    if (header := list(dict.fromkeys(chain(*rows)))) == [""]:
        return _as_rows(row[""] for row in rows)
    return header, _as_rows([row.get(name) for name in header] for row in rows)[1]


def _as_rows(pairs: Any) -> tuple[list[str], list[Row]]:
    """The header and rows of a frame, or of any rows of keys."""
    header = list(map(str, pairs.columns)) if is_frame(pairs) else []
    if header:
        pairs = zip(*(pairs[name] for name in pairs.columns), strict=True)
    elif isinstance(pairs, Mapping):
        pairs = pairs.items()
    rows = pairs if isinstance(pairs, Iterable) else [pairs]
    rows = (row if isinstance(row, tuple | list | np.ndarray) else [row] for row in rows)
    return header, [Row(line, list(map(cell_text, row))) for line, row in enumerate(rows, 1)]


def _as_key(cell: str, side: Side) -> str:
    """The key that the cell stands for, less a guard against formulas and spaces around it."""
    forms = list(dict.fromkeys([unguard(cell), cell, unguard(cell.strip(" \t"))]))
    if not forms[1:]:
        return cell
    return next(
        (form for form in forms if side.keys.find(form) is not None), unguard(cell.strip(" \t"))
    )


def read_names(path: StrPath, encoding: str | None = None) -> list[str]:
    """Read one class name a line. A number before every name, as in AwA's lists, is dropped."""
    lines = read_list(path, encoding)
    names = [name for line in lines if (name := line.strip(" \t"))]
    numbered = [re.fullmatch(r"\d+[ \t]+(.+)", name) for name in names]
    if all(numbered):
        names = [match[1] for match in numbered if match]
    if not names:
        raise InputError(f"{path}: holds no names. Write one name a line.")
    return names


def _names_languages(rows: list[Row]) -> bool:
    """Whether the rows are wikt2dict's: language, word, language, word, and perhaps more."""
    is_code = _LANGUAGE_CODE.fullmatch
    return bool(rows) and all(
        len(cells) >= 4 and is_code(cells[0]) and is_code(cells[2]) for _, cells in rows[:100]
    )


def _pick_languages(
    path: StrPath, rows: list[Row], languages: tuple[str, str] | None
) -> list[tuple[str, str]]:
    wanted = tuple(languages or rows[0].cells[0:3:2])
    words, others = [], set()
    for row in rows:
        _check_width(path, row, 4)
        first, left, second, right = row.cells[:4]
        if (first, second) == wanted:
            words.append((left, right))
        elif (second, first) == wanted:
            words.append((right, left))
        else:
            others.add(f"{first}-{second}")
    if not words or (others and not languages):
        raise InputError(
            f"{path}: has pairs of {', '.join(sorted(others)[:10])}, where those of "
            f"{'-'.join(wanted)} were expected. Name the two languages, or keep only their rows."
        )
    return words


def _pick_columns(
    path: StrPath, header: list[str], rows: list[Row], sides: list[Side], swap: bool
) -> list[tuple[tuple[str, ...], float]]:
    left, right, grade = find_columns(path, header, rows, sides[::-1] if swap else sides)
    left, right = (right, left) if swap else (left, right)
    words: list[tuple[tuple[str, ...], float]] = []
    for row in rows:
        _check_width(path, row, max(left, right, grade or 0) + 1)
        if (value := 1 if grade is None else grade_of(row.cells[grade])) is None:
            raise InputError(f"{path}, line {row.line}: has no number for a grade. Give it one.")
        if value > 0 or value % 1:  # a negative fraction is a similarity, and no grade
            words.append(((row.cells[left], row.cells[right]), value))
    whole = [graded for graded in words if all(graded[0])]
    if not whole:
        raise InputError(
            f"{path}: holds no pairs. Write two words a line, with a tab between them."
        )
    if len(whole) < len(words):
        warn(f"{path}: {len(words) - len(whole):,} rows have an empty cell, and are left out.")
    return whole


def _check_width(path: StrPath, row: Row, needed: int) -> None:
    if len(row.cells) < needed:
        raise InputError(
            f"{path}, line {row.line}: {' '.join(row.cells)[:40]!r} is not a pair: it has "
            f"{len(row.cells)} of {needed} columns. Mend or remove that line."
        )


def _refuse_if_swapped(
    path: Any, words: set[tuple[str, str]], source: KeyIndex, target: KeyIndex
) -> None:
    """Large vocabularies share many words, so only the pairs that fit in one order count."""
    straight, swapped = (
        {pair for pair in words if None not in (first.find(pair[0]), second.find(pair[1]))}
        for first, second in ((source, target), (target, source))
    )
    gained, lost = len(swapped - straight), len(straight - swapped)
    if len(swapped) > 2 * len(straight) or gained > max(2 * lost, 10, len(words) / 50):
        raise InputError(
            f"{path}: {len(straight):,} of its {len(words):,} pairs fit the vectors. With the "
            f"columns swapped, {len(swapped):,} would fit: swap them, or the vectors. In a "
            "config, that is `swap`."
        )


def pair_rows(
    table: Any,
    source_keys: Sequence[str],
    target_keys: Sequence[str],
    headings: Sequence[str | None] = (None, None),
    **options: Any,
) -> Pairs:
    """Read the pairs, and find each key's row on its side. `options` are those of `read_pairs`.

    `headings` are those of the keys in the two tables of vectors.
    """
    source, target = KeyIndex(source_keys), KeyIndex(target_keys)
    words = _read_keys(table, list(map(Side, (source, target), headings)), **options)
    path = table if is_path(table) else "pairs"

    def identify(word: str, index: KeyIndex) -> int | str:
        row = index.find(word)
        return unicodedata.normalize("NFC", word) if row is None else row

    pairs = {(identify(a, source), identify(b, target)): grade for (a, b), grade in words.items()}
    found = [pair for pair in pairs if str not in map(type, pair)]
    if len(found) < len(pairs):
        _refuse_if_swapped(path, set(words), source, target)
    if not found:
        left, right = next(iter(words))
        raise InputError(
            f"{path}: none of its {len(pairs):,} pairs, such as {left[:40]!r} and "
            f"{right[:40]!r}, is in the vocabulary of the vectors. "
            "Check that the files belong together, and any limit on the vectors."
        )
    if len(found) < len(pairs):
        unknown = Counter(side for pair in pairs for side in (0, 1) if isinstance(pair[side], str))
        example = next(word for pair in pairs for word in pair if isinstance(word, str))
        warn(
            f"{path}: {len(pairs) - len(found):,} of {len(pairs):,} pairs are left out, having a "
            f"word out of vocabulary such as {example[:40]!r} ({unknown[0]:,} in the source, "
            f"{unknown[1]:,} in the target)."
        )
    source_rows, target_rows = np.array(found, np.int64).T.copy()
    grades = np.array([pairs[pair] for pair in found])
    gains = np.ones(len(found)) if (grades % 1).any() else grades  # fractions are similarities
    return Pairs(source_rows, target_rows, len(pairs), len({left for left, _ in pairs}), gains)
