"""A first pass for a single query, over labels that are quantised to one byte per value.

Searching for one query is limited by memory bandwidth, so reading a quarter of the bytes is much
faster. Each vector's quantisation error is known, which bounds each cost. The labels that the
bounds cannot rule out form a shortlist that is guaranteed to contain the best.
"""

import math
from typing import NamedTuple

import numpy as np

from hubless.search.blocks import allowed_threads, in_parallel, spans
from hubless.search.compiling import compiled

LABEL_LEVELS = 127
QUERY_LEVELS = 32767
FLOAT64_SLACK = 1e-11
MIN_VALUES_PER_THREAD = 2**23
NO_ROWS = np.empty(0, np.int64)


class Codes(NamedTuple):
    """A label y is centre + step values + e. A row of `sizes` is (step, ‖y − centre‖, ‖e‖)."""

    centre: np.ndarray
    values: np.ndarray
    sizes: np.ndarray


def encode(vectors: np.ndarray, centre: np.ndarray, levels: int = LABEL_LEVELS) -> Codes:
    codes = Codes(centre, np.empty(vectors.shape, np.int8), np.empty((len(vectors), 3)))

    def fill(span: slice) -> None:
        _quantise(vectors[span], centre, levels, codes.values[span], codes.sizes[span])

    in_parallel(fill, spans(len(vectors), 2**14), allowed_threads())
    return codes


def exact_shortlist(
    query: np.ndarray,
    codes: Codes,
    terms: np.ndarray,
    k: int,
    plain_k: int,
    gone: np.ndarray = NO_ROWS,
) -> np.ndarray:
    """Sorted rows that include the k lowest costs d² a + b and the `plain_k` lowest d².

    `terms` has a row (a, b) for each label. The sorted rows `gone` are passed over.
    """
    count, width = codes.values.shape
    levels = min(QUERY_LEVELS, (2**31 - 1) // (LABEL_LEVELS * width))  # so that int32 holds a sum
    values, sizes = np.empty((1, width), np.int16), np.empty((1, 3))
    _quantise(query[None], codes.centre, levels, values, sizes)

    def scan(span: slice) -> np.ndarray:
        labels = codes.values[span], codes.sizes[span], terms[span]
        return span.start + _filter(values[0], sizes[0], *labels, k, plain_k, gone - span.start)

    most = codes.values.size // MIN_VALUES_PER_THREAD
    if most < 2:
        return scan(slice(0, count))
    threads = min(most, allowed_threads())
    return np.concatenate(in_parallel(scan, spans(count, math.ceil(count / threads)), threads))


@compiled(nogil=True, error_model="numpy", fastmath={"reassoc", "nsz", "nnan"})
def _quantise(
    vectors: np.ndarray, centre: np.ndarray, levels: int, values: np.ndarray, sizes: np.ndarray
) -> None:
    for row in range(len(vectors)):
        largest = 0.0
        for axis in range(len(centre)):
            gap = abs(vectors[row, axis] - centre[axis])
            largest = gap if gap > largest else largest
        step, inverse = largest / levels, levels / largest if largest > 1e-300 else 0.0
        length = error = 0.0
        for axis in range(len(centre)):
            offset = vectors[row, axis] - centre[axis]
            value = np.rint(offset * inverse)
            values[row, axis] = np.int32(value)
            length += offset * offset
            error += (offset - step * value) ** 2
        sizes[row, 0], sizes[row, 1], sizes[row, 2] = step, math.sqrt(length), math.sqrt(error)


@compiled(nogil=True)
def _keep_lowest(lowest: np.ndarray, value: float) -> float:
    """Put `value` in place of the last of a sorted list, and return the new last."""
    place = len(lowest) - 1
    while place and lowest[place - 1] > value:
        lowest[place] = lowest[place - 1]
        place -= 1
    lowest[place] = value
    return lowest[-1]


@compiled(nogil=True, error_model="numpy")
def _filter(
    query: np.ndarray,
    query_sizes: np.ndarray,
    values: np.ndarray,
    sizes: np.ndarray,
    terms: np.ndarray,
    k: int,
    plain_k: int,
    gone: np.ndarray,
) -> np.ndarray:
    """The rows whose lower bound is within the kth lowest upper bound, by cost or by distance."""
    step, length, error = query_sizes[0], query_sizes[1], query_sizes[2]
    costs, distances = np.full(k, np.inf), np.full(plain_k, np.inf)
    cost_limit, distance_limit = np.inf, np.inf if plain_k else -np.inf
    rows, floors, found = np.empty(len(values), np.int64), np.empty((len(values), 2)), 0
    for row in range(len(values)):
        product = np.int32(0)
        for axis in range(len(query)):
            product = np.int32(product + np.int32(query[axis]) * np.int32(values[row, axis]))
        own_length, own_error = sizes[row, 1], sizes[row, 2]
        lengths = length * length + own_length * own_length
        squared = lengths - 2.0 * step * sizes[row, 0] * product
        slack = 2.0 * (length * own_error + error * (own_length + own_error))
        slack += FLOAT64_SLACK * lengths
        scale, offset = terms[row, 0], terms[row, 1]
        floor = (squared - slack) * scale + offset
        if floor <= cost_limit or squared - slack <= distance_limit:
            if np.searchsorted(gone, row) < np.searchsorted(gone, row + 1):
                continue
            rows[found], floors[found, 0], floors[found, 1] = row, floor, squared - slack
            found += 1
            ceiling = (squared + slack) * scale + offset
            if ceiling < cost_limit:
                cost_limit = _keep_lowest(costs, ceiling)
            if squared + slack < distance_limit:
                distance_limit = _keep_lowest(distances, squared + slack)
    kept = 0
    for place in range(found):
        rows[kept] = rows[place]
        kept += floors[place, 0] <= cost_limit or floors[place, 1] <= distance_limit
    return rows[:kept].copy()
