"""Compiled loops that reduce one tile of the matrix product while it is still in cache.

The product, in float32 or int8, gives only a lower and an upper bound on each pair's cost. Where
the bounds do not decide a comparison, the distance is computed again in float64 from the
differences. Results therefore depend on neither the tile size nor the first pass, and data far
from the origin is slower to search but is still ranked exactly.

Numba's cache notices edits to this file alone, so kernels that call each other all stay here.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hubless.search.compiling import compiled

PLAIN, LINEAR, PROXIMITY, RATIO = range(4)
NO_LABEL = np.iinfo(np.int64).max

FLOAT32_ROUNDING = 2.0**-24
UNDERFLOW = 1e-37
FLOAT64_SLACK = 1e-11
Z_LIMIT = 37.0  # beyond this the normal tail underflows
Z_STEPS = 64

# These loops allocate nothing, so they can do without numba's runtime (`_nrt`). It would count
# references atomically at each call and slice, which slows threads that share an array.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_strict = compiled(**_OPTIONS)
_inlined = compiled(**_OPTIONS, forceinline=True)
# Sums may be reordered, to vectorise; infinity must keep its meaning, as it marks an empty heap.
_REORDERED = {"reassoc", "contract", "nsz", "nnan"}
_vectorised = compiled(**_OPTIONS, fastmath=_REORDERED)
_in_vectorised = compiled(**_OPTIONS, fastmath=_REORDERED, forceinline=True)


class QueryBlock(NamedTuple):
    """Queries q about a centre c, so that ‖q − y‖² = base + ‖y − c‖² − 2 radius (direction · y).

    In int8, y − c stands for y in the product, and a direction is `steps` times its integers, to
    within `errors`.
    """

    vectors: np.ndarray
    radius: np.ndarray
    base: np.ndarray
    terms: np.ndarray
    steps: np.ndarray
    errors: np.ndarray


class LabelBlock(NamedTuple):
    """Labels y, their `spread` ‖y − c‖², a bound on their norms, and the index of the first.

    Their rows in the product are multiples of `steps`, no longer than `reach`. Rounding them
    changes a product with a unit vector by at most `error`.
    """

    vectors: np.ndarray
    spread: np.ndarray
    max_norm: float
    terms: np.ndarray
    start: int
    steps: np.ndarray
    reach: float
    error: float


class Bound(NamedTuple):
    """base + factor spread + slope product: a lower (`side` −1) or upper (+1) bound on d²."""

    row: int
    side: float
    base: float
    factor: float
    slope: float


class Heaps(NamedTuple):
    """For each query, the k best labels so far as a heap with the worst on top."""

    costs: np.ndarray
    labels: np.ndarray


class Tally(NamedTuple):
    """The right answers and their ranks so far. Query i has those at `starts[i]:starts[i + 1]`."""

    starts: np.ndarray
    labels: np.ndarray
    costs: np.ndarray
    ranks: np.ndarray


class Scratch(NamedTuple):
    """Working memory for one query. `words` is a view of `marks`, eight bytes at a time."""

    lower: np.ndarray
    upper: np.ndarray
    marks: np.ndarray
    words: np.ndarray
    columns: np.ndarray
    wide_minima: np.ndarray
    minima: np.ndarray

    @classmethod
    def sized(cls, width: int, k: int) -> "Scratch":
        words, lanes = np.zeros(-(-width // 8), np.uint64), 32 * (1 + k // 12)
        return cls(
            lower=np.empty(width),
            upper=np.empty(width),
            marks=words.view(np.uint8),
            words=words,
            columns=np.empty(8 * len(words) + 1, np.int64),
            wide_minima=np.empty(lanes * max(1, math.isqrt(width // lanes))),
            minima=np.empty(lanes),
        )


@_vectorised
def squared_distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for axis in range(len(first)):
        gap = np.float64(first[axis]) - np.float64(second[axis])
        total += gap * gap
    return total


@_vectorised
def write_squared_distances(vectors: np.ndarray, centre: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(vectors)):
        out[row] = squared_distance(vectors[row], centre)


@_vectorised
def write_directions(queries: QueryBlock, centre: np.ndarray, directions: np.ndarray) -> None:
    """Fill in the unit vectors from `centre`, and each query's `base`."""
    vectors, radius, base = queries.vectors, queries.radius, queries.base
    for row in range(len(vectors)):
        inverse = 1.0 / radius[row] if radius[row] > 0.0 else 0.0
        along = 0.0
        for axis in range(len(centre)):
            offset = np.float64(vectors[row, axis]) - centre[axis]
            directions[row, axis] = offset * inverse
            along += offset * centre[axis]
        base[row] = radius[row] ** 2 + 2.0 * along


def _tail_cost(z: float) -> float:
    """−log P(Z > z) for a standard normal Z."""
    tail = 0.5 * math.erfc(min(abs(z), Z_LIMIT) / math.sqrt(2.0))
    return -math.log(tail) if z > 0.0 else -math.log1p(-tail)


TAIL_COSTS = np.array(
    [_tail_cost(step / Z_STEPS - Z_LIMIT) for step in range(int(2 * Z_LIMIT) * Z_STEPS + 4)]
)
tail_cost = _strict(_tail_cost)


@_strict
def _tail_step(z: float) -> int:
    return int((min(max(z, -Z_LIMIT), Z_LIMIT) + Z_LIMIT) * Z_STEPS)


@_inlined
def exact_cost(kind: int, queries: QueryBlock, row: int, labels: LabelBlock, column: int) -> float:
    squared = squared_distance(queries.vectors[row], labels.vectors[column])
    if kind == PLAIN:
        return squared
    if kind == LINEAR:
        return squared * labels.terms[0, column] + labels.terms[1, column]
    if kind == RATIO:
        return (squared - 2.0) / (queries.terms[0, row] + labels.terms[0, column])
    distance = math.sqrt(squared)
    return tail_cost((distance - queries.terms[0, row]) / queries.terms[1, row]) + tail_cost(
        (distance - labels.terms[0, column]) / labels.terms[1, column]
    )


@_in_vectorised
def _bound_of(queries: QueryBlock, row: int, labels: LabelBlock, side: float) -> Bound:
    radius, product_error = queries.radius[row], labels.error + queries.errors[row] * labels.reach
    margin = 2.0 * radius * product_error + FLOAT64_SLACK * (radius + labels.max_norm) * radius
    slope = -2.0 * radius * queries.steps[row]
    return Bound(row, side, queries.base[row] + side * margin, 1.0 + side * FLOAT64_SLACK, slope)


@_in_vectorised
def _bounded_cost(
    kind: int, bound: Bound, product: float, queries: QueryBlock, labels: LabelBlock, column: int
) -> float:
    along = labels.steps[column] * product
    squared = bound.base + bound.factor * labels.spread[column] + bound.slope * along
    if kind == PLAIN:
        return squared
    first, second = labels.terms[0, column], labels.terms[1, column]
    if kind == LINEAR:
        return squared * first + second + bound.side * 1e-15 * abs(second)
    if kind == RATIO:
        return (squared - 2.0 + bound.side * 1e-14) / (queries.terms[0, bound.row] + first)
    distance, step = math.sqrt(max(squared, 0.0)), 2 if bound.side > 0.0 else -1
    mean, deviation = queries.terms[0, bound.row], queries.terms[1, bound.row]
    of_query = TAIL_COSTS[max(_tail_step((distance - mean) / deviation) + step, 0)]
    of_label = TAIL_COSTS[max(_tail_step((distance - first) / second) + step, 0)]
    return (of_query + of_label) * bound.factor


@_vectorised
def _bound_costs(
    kind: int,
    bound: Bound,
    products: np.ndarray,
    queries: QueryBlock,
    labels: LabelBlock,
    bounds: np.ndarray,
) -> None:
    for column in range(len(products)):
        bounds[column] = _bounded_cost(kind, bound, products[column], queries, labels, column)


@_vectorised
def _mark_candidates(
    kind: int,
    below: Bound,
    products: np.ndarray,
    queries: QueryBlock,
    labels: LabelBlock,
    limit: float,
    marks: np.ndarray,
) -> None:
    """Mark the labels that may cost `limit` or less. For most pairs this is the only work."""
    for column in range(len(products)):
        lowest = _bounded_cost(kind, below, products[column], queries, labels, column)
        marks[column] = lowest <= limit


@_inlined
def _worse(cost: float, label: int, other_cost: float, other_label: int) -> bool:
    return (cost > other_cost) | ((cost == other_cost) & (label > other_label))


@_inlined
def _replace_worst(costs: np.ndarray, labels: np.ndarray, cost: float, label: int) -> None:
    """Put a label in place of the top of the heap, and sift it down."""
    parent, last = 0, len(costs) - 1
    while 2 * parent < last:
        child, other = 2 * parent + 1, min(2 * parent + 2, last)
        child += _worse(costs[other], labels[other], costs[child], labels[child])
        if not _worse(costs[child], labels[child], cost, label):
            break
        costs[parent], labels[parent] = costs[child], labels[child]
        parent = child
    costs[parent], labels[parent] = cost, label


@_vectorised
def _count_at_most(values: np.ndarray, limit: float) -> int:
    count = 0
    for index in range(len(values)):
        count += values[index] <= limit
    return count


@_vectorised
def _mark_undecided(scratch: Scratch, limit: float) -> None:
    lower, upper, marks = scratch.lower, scratch.upper, scratch.marks
    for column in range(len(lower)):
        marks[column] = (lower[column] <= limit) & (limit < upper[column])


@_vectorised
def _list_marked(scratch: Scratch) -> int:
    marks, columns = scratch.marks, scratch.columns
    count = 0
    for word in range(len(scratch.words)):
        if scratch.words[word]:
            for byte in range(8):
                columns[count] = 8 * word + byte
                count += marks[8 * word + byte]
    return count


@_vectorised
def _lane_minima(values: np.ndarray, minima: np.ndarray) -> None:
    """Put value i in lane i mod len(minima), and keep each lane's lowest. Leftovers are ignored."""
    lanes = len(minima)
    minima.fill(np.inf)
    for start in range(0, len(values) - lanes + 1, lanes):
        stripe = values[start : start + lanes]
        for lane in range(lanes):
            minima[lane] = stripe[lane] if stripe[lane] < minima[lane] else minima[lane]


@_vectorised
def _first_limit(scratch: Scratch, k: int) -> float:
    """An upper bound on the kth lowest cost: the kth lowest of the minima of a few lanes.

    Without it, a query with an empty heap would compute exact costs for many labels that are soon
    replaced.
    """
    minima = scratch.minima
    # Two steps are faster than one, because many lanes vectorise better.
    _lane_minima(scratch.upper, scratch.wide_minima)
    _lane_minima(scratch.wide_minima, minima)
    limit = np.inf
    for lane in range(len(minima)):
        limit = min(limit, minima[lane] if _count_at_most(minima, minima[lane]) >= k else np.inf)
    return limit


@_strict
def scan_tile(
    kind: int,
    products: np.ndarray,
    first_row: int,
    queries: QueryBlock,
    labels: LabelBlock,
    heaps: Heaps,
    tally: Tally,
    scratch: Scratch,
) -> int:
    """Update each query's heap, and the ranks of its right answers, with the tile's labels.

    Returns how many pairs the bounds left in doubt.
    """
    width, k, doubts = products.shape[1], heaps.costs.shape[1], 0
    lower, upper, minima = scratch.lower, scratch.upper, scratch.minima
    for tile_row in range(len(products)):
        row, line = first_row + tile_row, products[tile_row]
        costs, best = heaps.costs[row], heaps.labels[row]
        below, above = _bound_of(queries, row, labels, -1.0), _bound_of(queries, row, labels, 1.0)
        needs_limit = k > 0 and costs[0] == np.inf and width >= 2 * len(minima)
        has_answers = tally.starts[row] < tally.starts[row + 1]
        if needs_limit or has_answers:
            _bound_costs(kind, above, line, queries, labels, upper)
        if has_answers:
            _bound_costs(kind, below, line, queries, labels, lower)

        if k:
            limit = _first_limit(scratch, k) if needs_limit else costs[0]
            _mark_candidates(kind, below, line, queries, labels, limit, scratch.marks)
            for place in range(_list_marked(scratch)):
                column = scratch.columns[place]
                if _bounded_cost(kind, below, line[column], queries, labels, column) <= costs[0]:
                    cost, doubts = exact_cost(kind, queries, row, labels, column), doubts + 1
                    if cost < costs[0]:
                        _replace_worst(costs, best, cost, labels.start + column)

        for answer in range(tally.starts[row], tally.starts[row + 1]):
            own_cost, own_column = tally.costs[answer], tally.labels[answer] - labels.start
            ahead = _count_at_most(upper, own_cost)
            if _count_at_most(lower, own_cost) > ahead:
                _mark_undecided(scratch, own_cost)
                for place in range(_list_marked(scratch)):
                    column = scratch.columns[place]
                    cost, doubts = exact_cost(kind, queries, row, labels, column), doubts + 1
                    ahead += (cost <= own_cost) | (column == own_column)
            tally.ranks[answer] += ahead
    return doubts


@_strict
def write_answer_costs(kind: int, queries: QueryBlock, labels: LabelBlock, tally: Tally) -> None:
    """Fill in the cost of each right answer that lies in this block of labels."""
    for row in range(len(queries.vectors)):
        for answer in range(tally.starts[row], tally.starts[row + 1]):
            column = tally.labels[answer] - labels.start
            if 0 <= column < len(labels.vectors):
                tally.costs[answer] = exact_cost(kind, queries, row, labels, column)


@_strict
def merge_heaps(heaps: Heaps, others: Heaps) -> None:
    for row in range(len(heaps.costs)):
        costs, labels = heaps.costs[row], heaps.labels[row]
        for place in range(len(costs)):
            cost, label = others.costs[row, place], others.labels[row, place]
            if _worse(costs[0], labels[0], cost, label):
                _replace_worst(costs, labels, cost, label)


@_strict
def sort_heaps(heaps: Heaps) -> None:
    """Turn each heap into a list, best first."""
    for row in range(len(heaps.costs)):
        costs, labels = heaps.costs[row], heaps.labels[row]
        for last in range(len(costs) - 1, 0, -1):
            cost, label = costs[last], labels[last]
            costs[last], labels[last] = costs[0], labels[0]
            _replace_worst(costs[:last], labels[:last], cost, label)
