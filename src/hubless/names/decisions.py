"""A person's decisions on pairs of authorships: one person, or two."""

from typing import Any, NamedTuple

import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from hubless.errors import InputError, listed, warn
from hubless.formats.inputs import as_file, is_frame, is_path
from hubless.formats.paths import check_inputs
from hubless.formats.records import read_columns
from hubless.names.authorships import AMBIGUOUS, Authorships
from hubless.names.register import Link

HEADINGS = ("record_a", "name_a", "record_b", "name_b", "same")
ANSWERS = {
    **dict.fromkeys(["true", "yes", "y", "1", "1.0", "same"], True),
    **dict.fromkeys(["false", "no", "n", "0", "0.0", "different"], False),
}


class Decisions(NamedTuple):
    links: list[Link]
    obeyed: int = 0
    absent: int = 0  # those on a record that is not among the authorships


def read_table(table: Any, name: str, headings: tuple[str, ...]) -> tuple[str, pl.DataFrame]:
    """The argument `name` as messages call it, and its rows."""
    if not (is_path(table) or is_frame(table)):
        raise InputError(f"{name} must be a path or a frame.")
    check_inputs(table)
    with as_file(table, name) as file:
        return str(file), read_columns(file, headings)


def read_decisions(table: Any, authorships: Authorships) -> Decisions:
    """A row with an empty `same` is a question that is still open."""
    if table is None or (is_frame(table) and not len(table)):
        return Decisions([])
    source, rows = read_table(table, "decisions", HEADINGS)
    # An absent record still carries what follows from it: A is B, and B is C.
    nodes: dict[object, int] = {}
    decided: dict[int, Link] = {}
    for number, (*keys, answer) in enumerate(rows.select(HEADINGS).iter_rows(), 1):
        if answer is None:
            continue
        place = f"{source}, row {number} below the header"
        if answer.lower() not in ANSWERS:
            raise InputError(f"{place}: same is {answer!r}. Give yes or no, or leave it empty.")
        if None in keys:
            raise InputError(f"{place}: {HEADINGS[keys.index(None)]} is empty. Fill it in.")
        first, second = (_node(place, authorships, *key) for key in (keys[:2], keys[2:]))
        ends = nodes.setdefault(first, len(nodes)), nodes.setdefault(second, len(nodes))
        decided[number] = (*ends, ANSWERS[answer.lower()])
    if not decided:
        return Decisions([])

    groups, named = _groups(source, rows, decided, len(nodes)), list(nodes)
    present = {node: row for node, row in enumerate(named) if isinstance(row, int)}
    of_group = {groups[node]: row for node, row in present.items()}
    links, absent = [], []
    for number, (first, second, same) in decided.items():
        ends_here = [present.get(node, of_group.get(groups[node])) for node in (first, second)]
        if ends_here[0] is not None and ends_here[1] is not None and ends_here[0] != ends_here[1]:
            links.append((ends_here[0], ends_here[1], same))
        if not present.keys() >= {first, second}:
            absent.append(number)
    if absent:
        warn(
            f"{source}: {len(absent):,} of {len(decided):,} decisions name an authorship that the "
            f"records do not have (row {listed(absent)}). They hold again when it is back."
        )
    return Decisions(links, len(decided) - len(absent), len(absent))


def _node(place: str, authorships: Authorships, record: str, name: str) -> object:
    if (row := authorships.find(record, name)) == AMBIGUOUS:
        raise InputError(
            f"{place}: the record {record} has several authors called {name}, or that id is "
            "used twice. Decide on another of their papers."
        )
    return (record, name) if row is None else row


def _groups(source: str, rows: pl.DataFrame, decided: dict[int, Link], count: int) -> list[int]:
    """The sets that the decisions make one person. A decision against one of them is refused."""
    joining = {frozenset(link[:2]): number for number, link in decided.items() if link[2]}
    first, second, same = zip(*decided.values(), strict=True)
    graph = sparse.csr_array((same, (first, second)), shape=(count, count))
    graph.eliminate_zeros()
    groups = connected_components(graph, directed=False)[1].tolist()
    for number, (start, node, is_same) in decided.items():
        if not is_same and groups[start] == groups[node]:
            before, numbers = breadth_first_order(graph, start, directed=False)[1], [number]
            while node != start:
                numbers.append(joining[frozenset([node, node := int(before[node])])])
            lines = (
                "row {}: {} of {} is {}{} of {}".format(n, a, r, "not " * (n == number), b, s)
                for n in sorted(numbers)
                for r, a, s, b in [rows.select(HEADINGS[:4]).row(n - 1)]
            )
            raise InputError(
                f"{source}: these decisions cannot all hold, counting rows below the header: "
                f"{'; '.join(lines)}. Change or remove one."
            )
    return groups
