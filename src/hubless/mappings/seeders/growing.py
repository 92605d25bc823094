"""Stochastic self-learning (Artetxe et al., 2018), in stages of ever more items and dimensions.

Dropping candidates at random lets it escape a local optimum, and so recover from a poor start. At
each step, both sides are split into small random blocks and an item is compared only with its own
block, so the dropped scores are never computed. A running mean of an item's best cosine replaces
CSLS's mean over its nearest neighbours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hubless.mappings.seeders.sides import Side

RANK_WEIGHT = 0.3
ANCHOR_WEIGHT = 200  # the anchors count as this many links, beside the 4,000 of a first step
HUBNESS_RATE = 0.3
STEPS_PER_CHECK = 10
MIN_GAIN = 5e-4


class Stage(NamedTuple):
    items: int
    width: int
    blocks: int
    steps: int  # at most


SEARCH = (Stage(2000, 50, 10, 150), Stage(4000, 80, 8, 40))
FINISH = (Stage(4000, 128, 4, 15), Stage(10_000, 128, 10, 5))


class Run(NamedTuple):
    """Each item linked to its best match in its block, and the mean cosine of those links."""

    links: np.ndarray
    objective: float


def rotation(x: np.ndarray, y: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The orthogonal R that brings xR nearest to y over `links`."""
    left, _, right = np.linalg.svd(x[links[:, 0]].T @ y[links[:, 1]], full_matrices=False)
    return left @ right


def weighted(links: np.ndarray, total: int) -> np.ndarray:
    """The links, repeated to count for about `total` if they are fewer."""
    return np.repeat(links, max(1, total // max(1, len(links))), axis=0)


def grow(
    source: Side,
    target: Side,
    links: np.ndarray,
    stages: Sequence[Stage],
    rng: np.random.Generator,
    anchors: np.ndarray,
) -> Run:
    """Self-learn from `links`. The `anchors` are trusted links, which are added at every step."""
    run, anchors = Run(links, 0.0), weighted(anchors, ANCHOR_WEIGHT)
    for stage in stages:
        run = _run_stage(source, target, run.links, stage, rng, anchors)
    return run


def _run_stage(
    source: Side,
    target: Side,
    links: np.ndarray,
    stage: Stage,
    rng: np.random.Generator,
    anchors: np.ndarray,
) -> Run:
    sides = source, target
    picked = [side.pick(stage.items, rng) for side in sides]
    x, y = (side.view(stage.width, own) for side, own in zip(sides, picked, strict=True))
    ranks = [side.rank_features(own, RANK_WEIGHT) for side, own in zip(sides, picked, strict=True)]
    hubness = [np.zeros(len(own), np.float32) for own in picked]
    blocks = min(stage.blocks, *map(len, picked))
    labels, objectives = np.hstack([y[picked[1]], ranks[1]]), []
    for step in range(stage.steps):
        matrix = rotation(x, y, np.vstack([links, anchors]))
        vectors = np.hstack([x[picked[0]] @ matrix, ranks[0]]), labels
        partition = [_random_blocks(len(own), blocks, rng) for own in picked]
        found, best = [], []
        for own, other in ((0, 1), (1, 0)):
            chosen, cosines = best_in_blocks(
                vectors[own], vectors[other], partition[own], partition[other], hubness[other]
            )
            rows = partition[own].ravel()
            rate = max(HUBNESS_RATE, 1 / (step + 1))
            hubness[own][rows] += rate * (cosines - hubness[own][rows])
            pair = picked[own][rows], picked[other][chosen]
            found.append(np.column_stack([pair[own], pair[other]]))
            best.append(cosines.mean())
        links = np.vstack(found)
        objectives.append(float(np.mean(best)))
        if _has_converged(objectives):
            break
    return Run(links, float(np.mean(objectives[-STEPS_PER_CHECK:])))


def _random_blocks(count: int, blocks: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(count)[: count - count % blocks].reshape(blocks, -1)


def best_in_blocks(
    x: np.ndarray, y: np.ndarray, x_blocks: np.ndarray, y_blocks: np.ndarray, hubness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row in `x_blocks`, the j in its block that maximises x·yⱼ − hubⱼ / 2, and x·yⱼ."""
    x = np.column_stack([x, np.ones(len(x), np.float32)])
    y = np.column_stack([y, -hubness / 2])
    chosen, scores = [], []
    for queries, labels in zip(x_blocks, y_blocks, strict=True):
        block = x[queries] @ y[labels].T
        best = block.argmax(axis=1)
        chosen.append(labels[best])
        scores.append(block[np.arange(len(best)), best])
    rows = np.concatenate(chosen)
    return rows, np.concatenate(scores) + hubness[rows] / 2


def _has_converged(objectives: list[float]) -> bool:
    if len(objectives) % STEPS_PER_CHECK or len(objectives) < 4 * STEPS_PER_CHECK:
        return False
    earlier, later = np.reshape(objectives[-4 * STEPS_PER_CHECK :], (2, -1)).mean(axis=1)
    return later - earlier < MIN_GAIN
