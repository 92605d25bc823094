"""Exact search: one pass finds each query's k best labels and the ranks of its right answers."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hubless import progress
from hubless.errors import InputError
from hubless.search import codes, int8, kernels
from hubless.search.blocks import Rows, allowed_threads, in_parallel, spans
from hubless.search.kernels import Heaps, LabelBlock, QueryBlock, Scratch, Tally
from hubless.search.ranks import NO_ANSWERS, Answers

TILE = (1024, 1024)  # queries x labels
INT8_HEIGHT = 256  # its product is so quick that the tile must stay in a nearer cache
TILES_PER_CHUNK = 8  # queries that share one mapping of the labels
MIN_QUERIES_PER_THREAD = 256
MAX_NORM = 1e37
MIN_PAIRS_FOR_PROGRESS = 10**9
# Below these, float32 is as fast as quantising, multiplying in int8 and settling its wider bounds.
INT8_MIN_QUERIES, INT8_MIN_WIDTH, INT8_MIN_LABELS_PER_ANSWER = 128, 64, 100
INT8_MIN_WORK = 10**9
INT8_MAX_DOUBT = 0.04  # the share of a tile's pairs, beyond those that enter a heap


class Cost(NamedTuple):
    """The function of the distance d that ranks labels, lowest first. Terms have shape (2, n).

    PLAIN      d²
    LINEAR     d² a + b, for the label's terms (a, b)
    PROXIMITY  −log P(D > d) for a normal D with the query's terms (mean, deviation), plus the
               same with the label's
    RATIO      (d² − 2) / (a + b), for the query's first term a and the label's b, both positive
    """

    kind: int = kernels.PLAIN
    label_terms: np.ndarray = np.empty((2, 0))
    query_terms: np.ndarray = np.empty((2, 0))


EUCLIDEAN = Cost()


class Ranking(NamedTuple):
    """
    labels  (queries, k), best first; of equal costs, the lower index first
    costs   (queries, k)
    ranks   for each right answer, how many labels cost no more: a tie counts against it
    nearest (queries, plain_k), the lowest squared distances whatever the cost
    """

    labels: np.ndarray
    costs: np.ndarray
    ranks: np.ndarray
    nearest: np.ndarray


def search(
    queries: Rows,
    labels: Rows,
    k: int,
    *,
    cost: Cost = EUCLIDEAN,
    answers: Answers = NO_ANSWERS,
    plain_k: int = 0,
    tile: tuple[int, int] = TILE,
    threads: int | None = None,
    in_int8: bool | None = None,
) -> Ranking:
    """Rank all labels for each query, exactly. Both k are cut to the number of labels.

    `in_int8` chooses the first pass, which changes no answer. By default it is the faster one.
    """
    threads = threads or allowed_threads()
    best = _empty_heaps(len(queries), min(k, len(labels)))
    nearest = _empty_heaps(len(queries), min(plain_k, len(labels)))
    ranks = np.zeros(len(answers.labels), np.int64)

    # Threads split the queries where possible, because splitting the labels needs a heap for each.
    rounds = math.ceil(len(queries) / (tile[0] * TILES_PER_CHUNK))
    by_query = len(queries) >= threads * MIN_QUERIES_PER_THREAD and (
        isinstance(labels, np.ndarray) or rounds >= threads
    )
    chunks = threads * math.ceil(rounds / threads) if by_query else rounds

    def rank_chunk(span: slice) -> None:
        if len(queries) * len(labels) > MIN_PAIRS_FOR_PROGRESS:
            progress.report("searching", span.start, len(queries))
        starts = np.searchsorted(answers.queries, np.arange(span.start, span.stop + 1))
        mine = slice(starts[0], starts[-1])
        right = answers.labels[mine].astype(np.int64)
        found = _Results(
            Heaps(best.costs[span], best.labels[span]),
            Heaps(nearest.costs[span], nearest.labels[span]),
            Tally(starts - starts[0], right, np.empty(len(right)), ranks[mine]),
        )
        chunk = _Chunk.prepare(queries, span, labels, cost, tile)
        if in_int8 or (in_int8 is None and _suits_int8(chunk, max(k, plain_k))):
            chunk = chunk.quantised()
        chunk.rank(found, 1 if by_query else threads)

    size = math.ceil(len(queries) / chunks) if chunks else 1
    in_parallel(rank_chunk, spans(len(queries), size), threads if by_query else 1)
    return Ranking(best.labels, best.costs, ranks, nearest.costs)


def _suits_int8(chunk: "_Chunk", k: int) -> bool:
    (count, width), labels = chunk.directions.shape, len(chunk.labels)
    return (
        count >= INT8_MIN_QUERIES
        and INT8_MIN_WIDTH <= width <= int8.MAX_WIDTH
        and labels >= INT8_MIN_LABELS_PER_ANSWER * k
        and count * labels * width >= INT8_MIN_WORK
        and int8.is_faster()
    )


class _Results(NamedTuple):
    best: Heaps
    nearest: Heaps
    tally: Tally

    def empty_like(self) -> "_Results":
        return _Results(
            _empty_heaps(*self.best.costs.shape),
            _empty_heaps(*self.nearest.costs.shape),
            self.tally._replace(ranks=np.zeros_like(self.tally.ranks)),
        )


@dataclass(frozen=True)
class _Chunk:
    """A range of the queries, prepared for comparison with all labels."""

    queries: QueryBlock
    directions: np.ndarray
    centre: np.ndarray
    labels: Rows
    cost: Cost
    tile: tuple[int, int]
    in_int8: tuple[QueryBlock, np.ndarray] | None = None  # in place of the first two

    @classmethod
    def prepare(
        cls, queries: Rows, span: slice, labels: Rows, cost: Cost, tile: tuple[int, int]
    ) -> "_Chunk":
        vectors = _read_only(queries[span])
        # Any centre gives the same answers; one among the queries keeps the bounds tight.
        centre = np.nan_to_num(vectors[:: 1 + len(vectors) // 64]).clip(-MAX_NORM, MAX_NORM)
        centre = centre.mean(axis=0, dtype=np.float64)
        radius = np.sqrt(_checked_squared_distances(vectors, centre, "query", span.start))
        directions = np.empty(vectors.shape, np.float32)
        terms, count = _read_only(cost.query_terms[:, span]), len(vectors)
        block = QueryBlock(vectors, radius, np.empty(count), terms, np.ones(count), np.zeros(count))
        kernels.write_directions(block, centre, directions)
        return cls(block, directions, centre, labels, cost, tile)

    def quantised(self) -> "_Chunk":
        _, values, sizes = codes.encode(self.directions, 0 * self.centre, int8.LEFT_LEVELS)
        errors = sizes[:, 2] + 2 * kernels.FLOAT32_ROUNDING  # `directions` are rounded too
        queries = self.queries._replace(
            base=self.queries.radius**2, steps=sizes[:, 0].copy(), errors=errors
        )
        return replace(self, in_int8=(queries, int8.unsigned(values)))

    def label_block(self, span: slice) -> LabelBlock:
        vectors = _read_only(self.labels[span])
        spread = _checked_squared_distances(vectors, self.centre, "label", span.start)
        max_norm = math.sqrt(spread.max()) + math.sqrt(self.centre @ self.centre)
        terms = _read_only(self.cost.label_terms[:, span])
        error = (len(self.centre) + 4) * (kernels.FLOAT32_ROUNDING * max_norm + kernels.UNDERFLOW)
        steps = np.ones(len(vectors))
        return LabelBlock(vectors, spread, max_norm, terms, span.start, steps, max_norm, error)

    def quantised_block(self, labels: LabelBlock) -> tuple[LabelBlock, np.ndarray]:
        _, values, sizes = codes.encode(labels.vectors, self.centre, int8.RIGHT_LEVELS)
        length, error = sizes[:, 1:].max(axis=0) + kernels.UNDERFLOW
        return labels._replace(steps=sizes[:, 0].copy(), reach=length + error, error=error), values

    def rank(self, found: _Results, threads: int) -> None:
        blocks = spans(len(self.labels), self.tile[1])
        for index in np.unique(found.tally.labels // self.tile[1]):
            block = self.label_block(blocks[index])
            kernels.write_answer_costs(self.cost.kind, self.queries, block, found.tally)

        shares = [found] + [found.empty_like() for _ in range(min(threads, len(blocks)) - 1)]
        tasks = [(share, blocks[index :: len(shares)]) for index, share in enumerate(shares)]
        if len(tasks) == 1:
            self.scan(found, blocks)
        else:
            in_parallel(lambda task: self.scan(*task), tasks, threads)
        for share in shares[1:]:
            kernels.merge_heaps(found.best, share.best)
            kernels.merge_heaps(found.nearest, share.nearest)
            found.tally.ranks[:] += share.tally.ranks
        kernels.sort_heaps(found.best)
        kernels.sort_heaps(found.nearest)

    def scan(self, found: _Results, blocks: list[slice]) -> None:
        count = len(self.directions)
        height = math.ceil(count / math.ceil(count / self.tile[0]))
        buffer = np.empty(height * min(self.tile[1], len(self.labels)), np.float32)
        passes = [(self.cost.kind, found.best, found.tally)]
        if found.nearest.costs.size:
            no_answers = found.tally._replace(starts=np.zeros_like(found.tally.starts))
            passes.append((kernels.PLAIN, found.nearest, no_answers))
        # In the first block, about k ln(width / k) labels enter a heap whatever the bounds.
        in_int8, entering = self.in_int8, 4 * sum(heaps.costs.size for _, heaps, _ in passes)
        for number, span in enumerate(blocks, 1):
            labels, doubts = self.label_block(span), 0
            if in_int8:
                (queries, left), (labels, right) = in_int8, self.quantised_block(labels)
            else:
                queries, left = self.queries, self.directions
                right = labels.vectors.astype(np.float32, copy=False)
            for rows in spans(count, min(height, INT8_HEIGHT) if in_int8 else height):
                products = buffer[: len(left[rows]) * len(right)].reshape(-1, len(right))
                if in_int8:
                    int8.product(left[rows], right, products := products.view(np.int32))
                else:
                    np.matmul(left[rows], right.T, out=products)
                for kind, heaps, tally in passes:
                    scratch = Scratch.sized(len(right), heaps.costs.shape[1])
                    doubts += kernels.scan_tile(
                        kind, products, rows.start, queries, labels, heaps, tally, scratch
                    )
            if doubts - entering / number > INT8_MAX_DOUBT * count * len(right):
                in_int8 = None


def _empty_heaps(queries: int, k: int) -> Heaps:
    return Heaps(np.full((queries, k), np.inf), np.full((queries, k), kernels.NO_LABEL))


def _read_only(block: np.ndarray) -> np.ndarray:
    """The block as a contiguous, read-only array, so that the kernels compile for few types."""
    dtype = np.float32 if block.dtype in (np.float16, np.float32) else np.float64
    view = np.require(block, dtype, ["C", "A", "E"]).view()
    view.flags.writeable = False
    return view


def _checked_squared_distances(
    vectors: np.ndarray, centre: np.ndarray, role: str, start: int
) -> np.ndarray:
    spread = np.empty(len(vectors))
    kernels.write_squared_distances(vectors, centre, spread)
    if not spread.max() < MAX_NORM**2:
        row = start + int(np.argmin((np.abs(vectors) < MAX_NORM / len(centre)).all(axis=1)))
        raise InputError(
            f"{role} vector {row} holds NaN, infinity or a number too large for float32, "
            "so it cannot be ranked. Remove or repair it."
        )
    return spread
