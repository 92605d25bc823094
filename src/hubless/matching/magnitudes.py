"""Vectors of any magnitude: models hold float32, so extreme ones are scaled before a fit."""

import math
from dataclasses import replace

import numpy as np

from hubless.arrays import as_float, evenly_spaced
from hubless.errors import InputError
from hubless.mappings.training import Training
from hubless.mappings.transforms import Mapping, Scale

SAMPLE = 2000
ORDINARY = 2.0**40  # and its inverse
WIDEST_RANGE = 1e12
FAINTEST_VARIATION = 4  # in roundings of the values themselves


def in_ordinary_units(training: Training) -> tuple[Training, Mapping | None]:
    """The training, scaled exactly by powers of two if need be, and the mapping that did so."""
    x_scale = _scale("source", training.x, training.sources)
    y_scale = _scale("target", training.y, training.targets)
    if x_scale.factor == y_scale.factor == 1:
        return training, None
    sources, targets = training.source_vocabulary, training.target_vocabulary
    scaled = replace(
        training,
        x=x_scale(training.x),
        y=y_scale(training.y),
        source_vocabulary=None if sources is None else x_scale(sources),
        target_vocabulary=None if targets is None else y_scale(targets),
        part_of=None,
    )
    return scaled, Mapping(x_scale, y_scale)


def _scale(side: str, paired: np.ndarray, vocabulary: np.ndarray) -> Scale:
    parts = [paired, as_float(vocabulary[evenly_spaced(len(vocabulary), SAMPLE)])]
    parts = [part for part in parts if len(part)]
    for part in parts:
        _require_variation(side, part)
    sizes = np.concatenate([np.maximum(part.max(axis=1), -part.min(axis=1)) for part in parts])
    sizes = np.sort(sizes[sizes > 0])
    typical = float(sizes[len(sizes) // 2]) if len(sizes) else 1.0
    if float(sizes.max(initial=0)) / typical > WIDEST_RANGE:
        raise InputError(
            f"a {side} vector holds {sizes.max():.3g} where most hold about {typical:.3g}, "
            "and would drown the others. Remove or repair it."
        )
    if 1 / ORDINARY < typical < ORDINARY:
        return Scale(1.0)
    if typical < max(float(np.finfo(part.dtype).tiny) for part in parts):
        raise InputError(
            f"the {side} vectors are so small (about {typical:.3g}) that they have lost digits. "
            "Make them again in larger units."
        )
    return Scale(math.ldexp(1.0, -math.frexp(typical)[1]))


def _require_variation(side: str, vectors: np.ndarray) -> None:
    highest, lowest = vectors.max(axis=0) / 2, vectors.min(axis=0) / 2
    rounding = np.finfo(vectors.dtype).eps * np.abs(highest)
    if len(vectors) > 1 and (highest - lowest <= FAINTEST_VARIATION * rounding).all():
        raise InputError(
            f"all {side} vectors are the same, so nothing tells them apart. "
            f"Give at least two different {side} vectors."
        )
