"""Why CCA makes hubs: its variates leave the labels as spread as the queries.

Along an axis with the correlation ρ, both sides have variance 1, yet a label y is expected to have
its query at ρy. Scaling the labels' axes by ρ^t puts them there at t = 1, as `ridge-yx` would.
Scaling the queries does what `ridge-xy` would, and scaling both only re-weights the axes.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hubless.arrays import evenly_spaced
from hubless.evaluation.measures import measure
from hubless.evaluation.protocol import score_pairs
from hubless.formats.folds import Fold
from hubless.mappings.transforms import Linear, Mapping
from hubless.matching.model import Model

POWERS = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0)
SCALED = {"labels": (0, 1), "queries": (1, 0), "both": (1, 1)}  # whether queries, whether labels
MAX_PAIRS = 20_000
STEPS = 50


def rescale_axes(
    model: Model, source: np.ndarray, target: np.ndarray, fold: Fold, candidates: str
) -> Iterator[dict[str, Any]]:
    """The fold's measures for each side and power, with ρ taken from its training pairs alone."""
    rows = evenly_spaced(len(fold.train.source), MAX_PAIRS)
    x = model.mapping.queries(source[fold.train.source[rows]])
    y = model.mapping.labels(target[fold.train.target[rows]])
    correlations = (x * y).mean(axis=0).clip(1e-6, 1)
    ranked = np.arange(len(target)) if candidates == "all" else np.unique(fold.test.target)
    for scaled, sides in SCALED.items():
        for power in POWERS:
            queries, labels = (Linear(np.diag(correlations ** (power * side))) for side in sides)
            rescaled = replace(model, mapping=model.mapping.then(Mapping(queries, labels)))
            scores = score_pairs(rescaled, source, target, fold.test, candidates)
            norms = np.linalg.norm(rescaled.mapping.labels(target[ranked]), axis=1)
            firsts = np.bincount(scores.top[:, 0], minlength=len(target))[ranked]
            yield {"scaled": scaled, "power": power, **measure(scores)} | {
                "mean_correlation": float(correlations.mean()),
                "firsts_by_norm": cumulative_share(firsts, norms).tolist(),
            }


def cumulative_share(counts: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """The share of all counts that the shortest 0, 1, ... `STEPS` parts of the labels hold."""
    held = np.append(0, np.cumsum(counts[np.argsort(norms, kind="stable")])) / counts.sum()
    return np.interp(np.linspace(0, 1, STEPS + 1), np.linspace(0, 1, len(held)), held)
